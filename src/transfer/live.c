/*
 * A file written in place, as a CREATE and then an APPEND after each flush.
 *
 * (1) A DataNode opens the file when a request's headers arrive, and answers only at its
 *     end. So opening starts the request and watches the file. If that shows no sign of it,
 *     the request is ended empty, for its verdict, and the data goes in another.
 * (2) A later request starts only if the path is still the file that the last one left.
 * (3) Between requests HDFS holds no lease, so this process keeps a list of its writers.
 */
#include "transfer/append.h"
#include "transfer/draft.h"
#include "transfer/split.h"

#include "util/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <whdfs/live.h>

enum { BATCH_SIZE = 128 * 1024, FIRST_LOOK_MS = 2, LOOKS = 7 };

struct whdfs_live {
    wh_place place;
    wh_draft_plan plan; /* has no file system unless the file is ours to create */
    wh_draft draft;
    wh_append append;
    uint64_t id;
    uint64_t attributes; /* of our own file, if it was left empty */
    int64_t stored;      /* the length that the server has confirmed */
    int64_t length;
    wh_buf pending;
    unsigned generation;
    whdfs_error failure; /* the first one is final */
    whdfs_live *next;
    char shown[];
};

static whdfs_live *writers; /* under the process lock */

static void enlist(whdfs_live *live)
{
    wh_process_lock();
    live->next = writers;
    writers = live;
    wh_process_unlock();
}

static bool has_writer_here(const wh_fs *fs, uint64_t id)
{
    unsigned generation = wh_process_generation();
    bool found = false;

    wh_process_lock();
    for (const whdfs_live *live = writers; live && !found; live = live->next)
        found = live->id == id && live->generation == generation && wh_fs_same(live->place.fs, fs);
    wh_process_unlock();
    return found && id && fs->server;
}

/* Drops any request that is left, and with it the lease. */
static void let_go(whdfs_live *live)
{
    wh_process_lock();
    for (whdfs_live **link = &writers; *link; link = &(*link)->next) {
        if (*link == live) {
            *link = live->next;
            break;
        }
    }
    wh_process_unlock();
    wh_append_close(&live->append);
    wh_draft_close(&live->draft);
}

static void live_free(whdfs_live *live)
{
    let_go(live);
    wh_buf_free(&live->pending);
    free(live->place.path);
    free(live);
}

static int look(whdfs_status *status, const whdfs_live *live, whdfs_error *err)
{
    return wh_fs_stat(status, live->place.fs, live->place.path, err);
}

/* Also gives a fingerprint of what can be set on the file. */
static int look_closely(whdfs_status *status, uint64_t *attributes, const whdfs_live *live,
                        whdfs_error *err)
{
    wh_fs *fs = live->place.fs;
    wh_buf names = {};
    int rc = fs->ops->stat(status, &names, fs, live->place.path, err);

    if (!rc)
        *attributes = wh_fingerprint("%s:%s:%o:%u:%" PRIx64, status->owner, status->group,
                                     status->mode, status->replication, (uint64_t)status->flags);
    wh_buf_free(&names);
    return rc;
}

static int start_create(whdfs_live *live, bool is_watched, whdfs_error *err)
{
    wh_retry retry = {.policy = &live->place.fs->client->retry};
    wh_draft_plan plan = live->plan;
    int rc;

    plan.is_watched = is_watched;
    while ((rc = wh_draft_open(&live->draft, &plan, err)) && wh_fs_may_recover(live->place.fs, rc))
        if ((rc = wh_retry_after(&retry, rc, err)))
            break;
    return rc;
}

static int start_append(whdfs_live *live, whdfs_error *err)
{
    wh_fs *fs = live->place.fs;
    bool verify = fs->client->settings.verify && !(live->plan.options.flags & WHDFS_NO_VERIFY);

    return wh_append_open(&live->append, fs, live->place.path, verify, err);
}

/* HDFS lets an open file be renamed. It cannot be verified then, and the server's word must do. */
static bool is_out_of_reach(const whdfs_live *live)
{
    whdfs_status now;
    int rc;

    if (!live->id)
        return false;
    rc = look(&now, live, nullptr);
    return rc == WHDFS_ENOENT || (!rc && now.id != live->id);
}

static int finish_create(whdfs_live *live, whdfs_error *err)
{
    wh_draft *draft = &live->draft;
    bool verify = draft->verify && draft->digest.length;
    int rc;

    draft->verify = false;
    rc = wh_draft_finish(draft, err);
    wh_draft_close(draft);
    if (!verify || (rc && rc != WHDFS_ENETWORK))
        return rc;
    /* If only the reply was lost, the file is closed and whole. */
    if (rc)
        return wh_verify_file(live->place.fs, live->place.path, &draft->digest, nullptr) ? rc
                                                                                         : WHDFS_OK;
    rc = wh_verify_file(live->place.fs, live->place.path, &draft->digest, err);
    return rc && is_out_of_reach(live) ? WHDFS_OK : rc;
}

static int finish_append(whdfs_live *live, whdfs_error *err)
{
    int rc = wh_append_finish(&live->append, err);

    return rc && live->append.is_accepted && is_out_of_reach(live) ? WHDFS_OK : rc;
}

static bool has_request(const whdfs_live *live)
{
    return live->draft.flow || live->append.flow;
}

static int finish(whdfs_live *live, whdfs_error *err)
{
    return live->draft.flow ? finish_create(live, err) : finish_append(live, err);
}

static bool is_replaced(whdfs_live *live)
{
    whdfs_status now;

    if (look(&now, live, nullptr) || now.id == live->id)
        return false;
    live->id = now.id;
    return true;
}

static bool is_leased(whdfs_live *live)
{
    return wh_fs_is_open(live->place.fs, live->place.path);
}

/* Invariant 1. `has_begun` is NULL if no sign could be told from another writer's. */
static int await_verdict(whdfs_live *live, bool (*has_begun)(whdfs_live *), whdfs_error *err)
{
    wh_fs *fs = live->place.fs;
    whdfs_status status;
    int rc;

    /* A gateway opens the file only with the first byte. */
    for (int i = 0; has_begun && fs->server && !fs->server->relays_data && i < LOOKS; i++) {
        int64_t pause = WH_MIN(FIRST_LOOK_MS << i, fs->client->retry.delay_ms);

        if ((rc = wh_sleep(pause, &fs->client->canceled, err)) || has_begun(live))
            return rc;
    }
    if ((fs->server && (rc = finish(live, err))) ||
        (rc = look_closely(&status, &live->attributes, live, err)))
        return rc;
    live->id = status.id;
    live->stored = live->length = live->plan.fs ? 0 : status.length;
    return WHDFS_OK;
}

static int open_new(whdfs_live *live, const whdfs_create_options *options, whdfs_error *err)
{
    wh_draft_plan *plan = &live->plan;
    whdfs_status old = {};
    int rc;

    *plan = (wh_draft_plan){.fs = live->place.fs, .target = live->place.path, .length = -1};
    if ((rc = wh_options_copy(&plan->options, sizeof(plan->options), options, err)) ||
        (rc = wh_check_flags(plan->options.flags, WH_CREATE_FLAGS, err)) ||
        ((rc = look(&old, live, err)) && rc != WHDFS_ENOENT))
        return rc;
    if (!rc && old.type == WHDFS_DIRECTORY)
        return wh_fail(err, WHDFS_EISDIR, "Is a directory");
    live->id = rc ? 0 : old.id;
    plan->options.flags |= WHDFS_IN_PLACE;
    rc = start_create(live, true, err);
    return rc ? rc : await_verdict(live, is_replaced, err);
}

static int open_existing(whdfs_live *live, whdfs_error *err)
{
    whdfs_status status;
    bool was_leased;
    int rc = look(&status, live, err);

    if (rc)
        return rc;
    if (has_writer_here(live->place.fs, status.id))
        return wh_fail(err, WHDFS_EBUSY, "this process already has the file open for writing");
    was_leased = is_leased(live);
    if ((rc = start_append(live, err)))
        return rc;
    live->id = status.id;
    live->stored = live->length = live->append.start;
    return await_verdict(live, was_leased ? nullptr : is_leased, err);
}

static int live_open(whdfs_live **out, whdfs_client *client, const char *path, bool append,
                     const whdfs_create_options *options, whdfs_error *err)
{
    whdfs_live *live = calloc(1, sizeof(*live) + strlen(path) + 1);
    int rc;

    *out = nullptr;
    if (!live)
        return wh_no_memory(err);
    live->generation = wh_process_generation();
    memcpy(live->shown, path, strlen(path) + 1);
    if ((rc = wh_place_find(&live->place, client, path, err)) ||
        (rc = append ? open_existing(live, err) : open_new(live, options, err))) {
        wh_place_leave(&live->place, rc, append ? "append to" : "create", path, err);
        live_free(live);
        return rc;
    }
    enlist(live);
    *out = live;
    return WHDFS_OK;
}

int whdfs_live_create(whdfs_live **out, whdfs_client *client, const char *path,
                      const whdfs_create_options *options, whdfs_error *err)
{
    return live_open(out, client, path, false, options, err);
}

int whdfs_live_append(whdfs_live **out, whdfs_client *client, const char *path, whdfs_error *err)
{
    return live_open(out, client, path, true, nullptr, err);
}

/* Invariant 2. */
static int resume(whdfs_live *live, whdfs_error *err)
{
    whdfs_status now;
    uint64_t attributes;
    int rc = look_closely(&now, &attributes, live, err);

    if (rc)
        return rc;
    if (now.id != live->id || now.length != live->stored)
        return wh_fail(err, WHDFS_ECHANGED, "another writer has replaced or changed the file");
    /* Only an append keeps an owner, mode or ACL that was set after opening. */
    if (!live->plan.fs || live->stored ||
        (attributes != live->attributes && !(now.flags & WHDFS_ERASURE_CODED)))
        return start_append(live, err);
    /* Many clusters and files take no APPEND, so our own empty file is made again. */
    live->plan.options.flags |= WHDFS_OVERWRITE;
    live->plan.options.mode = now.mode;
    live->id = 0;
    return start_create(live, false, err);
}

static int pass_on(whdfs_live *live, const void *data, size_t size, whdfs_error *err)
{
    int rc;

    if (!size)
        return WHDFS_OK;
    if (!has_request(live) && (rc = resume(live, err)))
        return rc;
    return live->draft.flow ? wh_draft_write(&live->draft, data, size, err)
                            : wh_append_write(&live->append, data, size, err);
}

static int pass_on_pending(whdfs_live *live, whdfs_error *err)
{
    int rc = pass_on(live, live->pending.data, live->pending.length, err);

    wh_buf_truncate(&live->pending, 0);
    return rc;
}

static int earlier_failure(whdfs_live *live)
{
    if (live->generation == wh_process_generation())
        return live->failure.code;
    return wh_fail(&live->failure, WHDFS_EINVAL,
                   "write %s: the stream belongs to the parent process", live->shown);
}

static int conclude(whdfs_live *live, int rc, whdfs_error *err)
{
    live->failure.code = wh_wrap(&live->failure, rc, "write %s", live->shown);
    return wh_pass(err, rc, &live->failure);
}

int whdfs_live_write(whdfs_live *live, const void *data, size_t size, whdfs_error *err)
{
    int rc = earlier_failure(live);

    if (rc)
        return wh_pass(err, rc, &live->failure);
    if (live->pending.length + size > BATCH_SIZE)
        rc = pass_on_pending(live, &live->failure);
    if (!rc && size >= BATCH_SIZE) {
        rc = pass_on(live, data, size, &live->failure);
    } else if (!rc) {
        wh_buf_add(&live->pending, data, size);
        rc = wh_buf_check(&live->pending, &live->failure);
    }
    live->length += rc ? 0 : (int64_t)size;
    return conclude(live, rc, err);
}

static int end_request(whdfs_live *live, whdfs_error *err)
{
    int rc = pass_on_pending(live, err);

    if (!rc && has_request(live) && !(rc = finish(live, err)))
        live->stored = live->length;
    return rc;
}

int whdfs_live_flush(whdfs_live *live, whdfs_error *err)
{
    int rc = earlier_failure(live);

    if (rc)
        return wh_pass(err, rc, &live->failure);
    if (live->length > live->stored && !(rc = end_request(live, &live->failure)) && !live->id)
        is_replaced(live);
    return conclude(live, rc, err);
}

int whdfs_live_release(whdfs_live *live, whdfs_error *err)
{
    int rc = whdfs_live_flush(live, err);
    whdfs_status status;

    /* A request that is still open has carried no data. */
    if (!rc && has_request(live) && !(rc = conclude(live, finish(live, &live->failure), err)))
        look_closely(&status, &live->attributes, live, nullptr);
    let_go(live);
    return rc;
}

int64_t whdfs_live_tell(const whdfs_live *live)
{
    return live->length;
}

int whdfs_live_close(whdfs_live *live, whdfs_error *err)
{
    int rc;

    if (!live)
        return WHDFS_OK;
    if ((rc = earlier_failure(live)))
        wh_pass(err, rc, &live->failure);
    else
        rc = conclude(live, end_request(live, &live->failure), err);
    live_free(live);
    return rc;
}
