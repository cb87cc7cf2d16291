#include "ingest/segment.h"

#include "record/file_id.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Each adds a block, which costs the NameNode memory; a file may have 10,000. */
    MAX_CONCATS = 1000,
    /* From here on, HDFS refuses an append unless it can restore every replica. */
    STRICT_REPLICATION = 3,
    GROWTH_TEST_LIFE_MS = 10 * 60 * 1000
};

typedef struct commit {
    wh_segment *segment;
    wh_fs *fs;
    const char *data;
    size_t size;
    size_t landed;
    wh_draft draft;
    const char *new_path;
    bool is_sent;  /* an APPEND has reached a DataNode */
    bool in_doubt; /* an earlier try at the step in hand may have taken effect */
    wh_retry retry;
    int64_t corruptions;
    whdfs_error error;
} commit;

typedef int step(commit *c);

static void warn(const commit *c, const char *consequence)
{
    const wh_series *series = c->segment->series;
    whdfs_error problem = c->error;

    wh_error_prefix(&problem, "write %s", c->segment->path);
    wh_error_suffix(&problem, "; %s", consequence);
    if (series->on_warning)
        series->on_warning(&problem, series->context);
}

/* The bytes in hand may be the only copy, so even a gateway's 404 or a refused login is outwaited.
 */
static bool may_pass(int rc)
{
    return whdfs_code_is_transient(rc) || rc == WHDFS_EIO || rc == WHDFS_EUNCERTAIN ||
           rc == WHDFS_ECHANGED || rc == WHDFS_ECONFIG || rc == WHDFS_EAUTH;
}

/* WHDFS_OK, after a pause, if it is worth another try. */
static int endure(commit *c, int rc)
{
    if (rc == WHDFS_ECORRUPT ? ++c->corruptions >= c->retry.policy->attempts : !may_pass(rc))
        return rc;
    if (c->segment->series->gives_up)
        return wh_retry_after(&c->retry, rc, &c->error);
    warn(c, "trying again");
    return wh_retry_pause(&c->retry, &c->error);
}

/* Repeats a step through any outage. The failure `verdict` is an answer, and ends it too. */
static int persist(commit *c, step *run, int verdict)
{
    int rc;

    c->in_doubt = false;
    while ((rc = run(c)) && rc != verdict && !(rc = endure(c, rc)))
        continue;
    return rc;
}

/* For a step that takes `source` away. */
static int resolve_doubt(commit *c, int rc, const char *source)
{
    whdfs_status status;
    whdfs_error failure;
    int found;

    c->in_doubt |= rc == WHDFS_EUNCERTAIN;
    if (!rc || rc == WHDFS_EUNCERTAIN || !c->in_doubt ||
        !(found = wh_fs_stat(&status, c->fs, source, &failure)))
        return rc;
    return found == WHDFS_ENOENT ? WHDFS_OK : wh_pass(&c->error, found, &failure);
}

static int open_draft(commit *c, int64_t length, uint64_t flags)
{
    const char *prefix = c->segment->series->draft_prefix;
    wh_draft_plan plan = {
        .fs = c->fs,
        .target = c->segment->path,
        .prefix = prefix ? prefix : WH_PART_PREFIX,
        .length = length,
        .options = {.block_size = c->segment->series->layout.block_size,
                    .flags = flags | WHDFS_MAKE_PARENTS},
    };
    /* Nobody else would sweep the last attempt. */
    int rc = wh_draft_discard(&c->draft, &c->error);

    return rc ? rc : wh_draft_open(&c->draft, &plan, &c->error);
}

static int end_draft(commit *c, const char *data, size_t size)
{
    int rc = size ? wh_draft_write(&c->draft, data, size, &c->error) : WHDFS_OK;

    return rc ? rc : wh_draft_finish(&c->draft, &c->error);
}

static int draft_new_bytes(commit *c)
{
    int rc = open_draft(c, (int64_t)c->size, 0);

    return rc ? rc : end_draft(c, c->data, c->size);
}

static int copy_old_bytes(commit *c, const whdfs_status *status)
{
    wh_range old = {c->fs, c->segment->path, status, 0, c->segment->length, .is_trusted = true};
    char *buffer = malloc(WH_TRANSFER_BUFFER_SIZE);
    whdfs_checksum expected = wh_digest_checksum(&c->segment->digest);
    whdfs_checksum found;
    wh_digest digest;
    size_t count;
    int rc = buffer ? WHDFS_OK : wh_no_memory(&c->error);

    wh_digest_start(&digest, &c->segment->digest.layout);
    while (!rc && !(rc = wh_range_read(&count, &old, buffer, WH_TRANSFER_BUFFER_SIZE, &c->error)) &&
           count) {
        wh_digest_add(&digest, buffer, count);
        rc = wh_draft_write(&c->draft, buffer, count, &c->error);
    }
    wh_range_close(&old);
    free(buffer);
    found = wh_digest_checksum(&digest);
    if (!rc && c->segment->digest.length && !wh_checksum_equal(&found, &expected))
        return wh_fail(&c->error, WHDFS_ECORRUPT,
                       "the file no longer holds what was written to it");
    return rc;
}

static int draft_replacement(commit *c)
{
    whdfs_status status;
    int rc;

    if ((rc = wh_fs_stat(&status, c->fs, c->segment->path, &c->error)) ||
        (rc = open_draft(c, c->segment->length + (int64_t)c->size, WHDFS_OVERWRITE)))
        return rc;
    /* An abandoned file may be unreadable until somebody starts the recovery of its lease. */
    if ((rc = copy_old_bytes(c, &status)) == WHDFS_EIO)
        wh_webhdfs_await_close(c->fs->server, c->segment->path, nullptr);
    return rc ? rc : end_draft(c, c->data, c->size);
}

static int publish_draft(commit *c)
{
    int rc = wh_draft_publish(&c->draft, &c->error);

    return rc ? resolve_doubt(c, rc, c->draft.path) : WHDFS_OK;
}

static int concat_draft(commit *c)
{
    wh_strings sources = {&c->draft.path, 1};
    int rc = wh_webhdfs_concat(c->fs->server, c->segment->path, &sources, nullptr, &c->error);

    if (!(rc = resolve_doubt(c, rc, c->draft.path))) {
        free(c->draft.path);
        c->draft.path = nullptr;
    }
    return rc;
}

static int store_draft(commit *c, step *make, step *place)
{
    int rc = persist(c, make, WHDFS_OK);

    return rc ? rc : persist(c, place, WHDFS_OK);
}

static int rename_file(commit *c)
{
    const char *path = c->segment->path;
    int rc = c->fs->ops->rename(c->fs, path, c->new_path, WH_RENAME_OWN_SOURCE, &c->error);

    return resolve_doubt(c, rc, path);
}

/* Takes `path`, which may be NULL. */
static int move_to(commit *c, char *path)
{
    int rc;

    c->new_path = path;
    rc = path ? persist(c, rename_file, WHDFS_OK) : wh_no_memory(&c->error);
    free(rc ? path : c->segment->path);
    if (!rc)
        c->segment->path = path;
    return rc;
}

static int append_once(commit *c, const char *path, const char *data, size_t size, bool *is_sent)
{
    wh_write_spec spec = {.length = (int64_t)size, .append = true};
    wh_outflow *flow;
    int rc = c->fs->ops->write(&flow, c->fs, path, &spec, &c->error);

    if (!(*is_sent = !rc))
        return rc;
    if (!(rc = flow->write(flow, data, size, &c->error)))
        rc = flow->finish(flow, &c->error);
    flow->close(flow);
    return rc;
}

/* A refused APPEND leaves its file locked for a minute, so the first one goes to a scratch file. */
static int test_growth(commit *c)
{
    wh_series *series = c->segment->series;
    bool is_sent;
    int rc;

    if (!(rc = open_draft(c, 1, WHDFS_NO_VERIFY)) && !(rc = end_draft(c, "a", 1)))
        rc = append_once(c, c->draft.path, "b", 1, &is_sent);
    if (rc && rc != WHDFS_ENOTSUP)
        return rc;
    series->tested_growth = rc ? WH_GROWTH_BY_CONCAT : WH_GROWTH_BY_APPEND;
    series->tested_ms = wh_clock_ms();
    return WHDFS_OK;
}

static int choose_growth(commit *c)
{
    wh_segment *segment = c->segment;
    const wh_series *series = segment->series;
    bool is_tested =
        series->tested_growth && wh_clock_ms() - series->tested_ms < GROWTH_TEST_LIFE_MS;
    whdfs_status status;
    int rc = wh_fs_stat(&status, c->fs, segment->path, &c->error);

    if (rc)
        return rc;
    if (!is_tested && status.flags & WHDFS_ERASURE_CODED)
        segment->growth = WH_GROWTH_BY_CONCAT;
    else if (!is_tested && status.replication < STRICT_REPLICATION)
        segment->growth = WH_GROWTH_BY_APPEND;
    else if (is_tested || !(rc = test_growth(c)))
        segment->growth = series->tested_growth;
    return rc;
}

static int grow_by_concat(commit *c)
{
    wh_segment *segment = c->segment;
    int rc;

    if (segment->concats++ == MAX_CONCATS)
        return WHDFS_END;
    rc = store_draft(c, draft_new_bytes, concat_draft);
    if (rc != WHDFS_ENOTSUP && rc != WHDFS_EINVAL)
        return rc;
    warn(c, "as the cluster refuses appends too, each flush makes a file");
    segment->series->tested_growth = WH_GROWTH_NONE;
    segment->series->tested_ms = wh_clock_ms();
    return WHDFS_END;
}

/* A replica that missed the append can still answer for the checksum, though not for a read. */
static int confirm_mismatch(commit *c, const wh_digest *digest)
{
    whdfs_status status;
    int rc = wh_fs_stat(&status, c->fs, c->segment->path, &c->error);

    if (!rc)
        rc = status.length == digest->length
                 ? wh_verify_by_reading(c->fs, c->segment->path, 0, digest, &c->error)
                 : WHDFS_ECORRUPT;
    return rc == WHDFS_ENOENT ? WHDFS_ECORRUPT : rc; /* taken away, with the doubt still on it */
}

static int verify_appended(commit *c)
{
    wh_segment *segment = c->segment;
    wh_digest digest = segment->digest;
    int rc = WHDFS_ENOTSUP;

    if (!c->fs->client->settings.verify)
        return WHDFS_OK;
    if (!segment->is_read_back) {
        wh_digest_add(&digest, c->data, c->size);
        rc = wh_verify_by_checksum(c->fs, segment->path, &digest, &c->error);
    }
    if (rc == WHDFS_ECORRUPT)
        return confirm_mismatch(c, &digest);
    if (rc != WHDFS_ENOTSUP)
        return rc;
    segment->is_read_back = true;
    wh_digest_start(&digest, &(wh_layout){});
    wh_digest_add(&digest, c->data, c->size);
    return wh_verify_by_reading(c->fs, segment->path, segment->length, &digest, &c->error);
}

static int await_close(commit *c)
{
    return wh_webhdfs_await_close(c->fs->server, c->segment->path, &c->error);
}

static int count_landed(commit *c)
{
    whdfs_status status;
    int rc = wh_fs_stat(&status, c->fs, c->segment->path, &c->error);

    if (rc)
        return rc;
    c->landed = (size_t)(status.length - c->segment->length);
    /* Cutting back could destroy what is not ours. */
    if (status.length < c->segment->length || c->landed > c->size)
        return wh_fail(&c->error, WHDFS_EINVAL,
                       "somebody else has changed the file: it has %" PRId64 " bytes",
                       status.length);
    return WHDFS_OK;
}

static int cut_back(commit *c)
{
    c->landed = 0;
    return c->fs->ops->truncate(nullptr, c->fs, c->segment->path, c->segment->length, &c->error);
}

/* Requests that are still on their way then find nothing. */
static int rename_on(commit *c)
{
    const char *path = c->segment->path;
    wh_file_name name;

    wh_file_name_parse(&name, path);
    return move_to(c, wh_file_name_with(path, &name, name.renames + 1));
}

/* Invariant 3. WHDFS_EBUSY if the file stays open. */
static int fence(commit *c, bool may_close)
{
    int rc = rename_on(c);

    if (rc)
        return rc;
    rc = may_close ? persist(c, await_close, WHDFS_EBUSY) : WHDFS_EBUSY;
    return rc ? rc : persist(c, count_landed, WHDFS_OK);
}

/* Invariant 4. */
static int replace(commit *c, bool *is_stored, const whdfs_error *cause)
{
    c->error = *cause;
    warn(c, "the file stays locked, so a copy replaces it");
    c->segment->growth = c->segment->series->tested_growth = WH_GROWTH_UNKNOWN;
    *is_stored = true;
    return store_draft(c, draft_replacement, publish_draft);
}

/* WHDFS_OK if the append can go on from c->landed, or has been made up for. */
static int recover(commit *c, bool *is_stored, int failure)
{
    whdfs_error cause = c->error;
    bool is_refused = failure == WHDFS_ENOTSUP;
    int rc = fence(c, !is_refused);

    if (rc == WHDFS_EBUSY && failure != WHDFS_ENOSPC && failure != WHDFS_EACCES)
        return replace(c, is_stored, &cause);
    if (rc && rc != WHDFS_EBUSY)
        return rc;
    c->error = cause;
    if ((rc = endure(c, failure)) && c->landed)
        c->fs->ops->truncate(nullptr, c->fs, c->segment->path, c->segment->length, nullptr);
    return rc;
}

/* WHDFS_OK if all is well, or the bad bytes are gone and the append can start over. */
static int confirm(commit *c, bool *is_stored)
{
    whdfs_error cause;
    int rc = persist(c, verify_appended, WHDFS_ECORRUPT);
    int cut;

    /* The server has accepted the bytes, so they went with the file. */
    c->segment->is_missing = rc == WHDFS_ENOENT;
    if ((*is_stored = !rc || rc == WHDFS_ENOENT))
        return WHDFS_OK;
    cause = c->error;
    if (rc != WHDFS_ECORRUPT || (rc = persist(c, count_landed, WHDFS_OK)))
        return rc;
    /* HDFS never finishes cutting a block whose replicas differ in length. */
    cut = persist(c, cut_back, WHDFS_EBUSY);
    if ((rc = cut && cut != WHDFS_EBUSY ? cut : rename_on(c)))
        return rc;
    if (cut)
        return replace(c, is_stored, &cause);
    c->error = cause;
    return endure(c, WHDFS_ECORRUPT);
}

static int grow_by_append(commit *c)
{
    bool is_stored = false;
    int rc = WHDFS_OK;

    while (!rc && !is_stored) {
        bool is_sent = false;

        if (c->landed < c->size)
            rc = append_once(c, c->segment->path, c->data + c->landed, c->size - c->landed,
                             &is_sent);
        c->is_sent |= is_sent;
        if (!rc)
            rc = confirm(c, &is_stored);
        else if (is_sent && rc != WHDFS_ENOENT)
            rc = recover(c, &is_stored, rc);
        else
            rc = endure(c, rc);
    }
    return rc;
}

static int grow_as_chosen(commit *c)
{
    wh_segment *segment = c->segment;

    if (segment->growth == WH_GROWTH_BY_APPEND) {
        int rc = grow_by_append(c);

        if (rc != WHDFS_ENOTSUP || c->is_sent)
            return rc;
        segment->growth = WH_GROWTH_BY_CONCAT; /* the server has no APPEND at all */
    }
    return segment->growth == WH_GROWTH_BY_CONCAT ? grow_by_concat(c) : WHDFS_END;
}

static int grow(commit *c)
{
    wh_segment *segment = c->segment;
    int rc = segment->is_missing ? WHDFS_END : WHDFS_OK;

    if (!rc && (segment->growth || !(rc = persist(c, choose_growth, WHDFS_OK))))
        rc = grow_as_chosen(c);
    if (rc != WHDFS_ENOENT)
        return rc;
    if (c->is_sent)
        warn(c, "it was taken away during an append, so the next file may repeat its last records");
    segment->is_missing = true;
    return WHDFS_END;
}

static int create(commit *c)
{
    int rc;

    wh_digest_start(&c->segment->digest, &c->segment->series->layout);
    /* A consumer may take the whole directory away, and the draft with it. */
    for (int64_t tries = 1; (rc = store_draft(c, draft_new_bytes, publish_draft)) == WHDFS_ENOENT;
         tries++)
        if (tries >= c->retry.policy->attempts)
            break;
    return rc;
}

static commit begin(wh_segment *segment)
{
    wh_fs *fs = segment->series->fs;

    return (commit){.segment = segment, .fs = fs, .retry = {.policy = &fs->client->retry}};
}

int wh_segment_add(wh_segment *segment, const char *data, size_t size, whdfs_error *err)
{
    commit c = begin(segment);
    int rc;

    c.data = data;
    c.size = size;
    rc = segment->length ? grow(&c) : create(&c);
    if (rc > WHDFS_END && (segment->length || c.in_doubt))
        wh_error_suffix(&c.error, "; %s has %" PRId64 " verified bytes, and may have more",
                        segment->path, segment->length);
    wh_draft_close(&c.draft);
    if (!rc) {
        wh_digest_add(&segment->digest, data, size);
        segment->length += (int64_t)size;
    }
    return wh_pass(err, rc, &c.error);
}

int wh_segment_fence(wh_segment *segment, whdfs_error *err)
{
    commit c = begin(segment);
    int rc = rename_on(&c);

    if (!rc && (rc = persist(&c, await_close, WHDFS_EBUSY)) == WHDFS_EBUSY)
        rc = store_draft(&c, draft_replacement, publish_draft);
    else if (rc == WHDFS_ENOTSUP)
        rc = WHDFS_OK; /* erasure-coded, so it was never appended to */
    wh_draft_close(&c.draft);
    return wh_pass(err, rc, &c.error);
}

int wh_segment_rename(wh_segment *segment, const char *path, whdfs_error *err)
{
    commit c = begin(segment);
    int rc = move_to(&c, strdup(path));

    return wh_pass(err, rc, &c.error);
}

void wh_segment_free(wh_segment *segment)
{
    free(segment->path);
    *segment = (wh_segment){};
}
