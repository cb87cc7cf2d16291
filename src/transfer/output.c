/* The public output stream: a draft or an append, behind a buffer for small writes. */
#include "transfer/append.h"
#include "transfer/draft.h"

#include "util/path.h"
#include "util/process.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_WRITE_SIZE = 32768 };

struct whdfs_output {
    wh_place place;
    unsigned generation;
    bool is_append;
    wh_append append;
    wh_draft draft;
    wh_buf pending;
    whdfs_error failure; /* the first one is final */
    char shown[];
};

static int output_new(whdfs_output **out, whdfs_client *client, const char *path, whdfs_error *err)
{
    if (!(*out = calloc(1, sizeof(**out) + strlen(path) + 1)))
        return wh_no_memory(err);
    (*out)->generation = wh_process_generation();
    memcpy((*out)->shown, path, strlen(path));
    return wh_place_find(&(*out)->place, client, path, err);
}

static int end_opening(whdfs_output **out, int rc, const char *operation, whdfs_error *err)
{
    if (rc && *out) {
        wh_place_leave(&(*out)->place, rc, operation, (*out)->shown, err);
        whdfs_output_abort(*out);
        *out = NULL;
    }
    return rc;
}

static int start_draft(whdfs_output *output, const whdfs_create_options *options, whdfs_error *err)
{
    wh_fs *fs = output->place.fs;
    wh_draft_plan plan = {.fs = fs, .target = output->place.path, .length = -1};
    wh_retry retry = {.policy = &fs->client->retry};
    char *dir;
    int rc;

    if ((rc = wh_options_copy(&plan.options, sizeof(plan.options), options, err)) ||
        (rc = wh_check_flags(plan.options.flags, WH_CREATE_FLAGS, err)) ||
        (rc = wh_draft_check_target(fs, plan.target, plan.options.flags, err)))
        return rc;
    if (!(plan.options.flags & WHDFS_IN_PLACE) && (dir = wh_path_parent(plan.target))) {
        wh_draft_sweep(fs, dir);
        free(dir);
    }
    while ((rc = wh_draft_open(&output->draft, &plan, err)) && wh_fs_may_recover(fs, rc))
        if ((rc = wh_retry_after(&retry, rc, err)))
            break;
    return rc;
}

int whdfs_create(whdfs_output **out, whdfs_client *client, const char *path,
                 const whdfs_create_options *options, whdfs_error *err)
{
    int rc = output_new(out, client, path, err);

    if (!rc)
        rc = start_draft(*out, options, err);
    return end_opening(out, rc, "create", err);
}

int whdfs_append(whdfs_output **out, whdfs_client *client, const char *path, unsigned flags,
                 whdfs_error *err)
{
    int rc = output_new(out, client, path, err);

    if (!rc && !(rc = wh_check_flags(flags, WHDFS_NO_VERIFY, err))) {
        (*out)->is_append = true;
        rc = wh_append_open(&(*out)->append, (*out)->place.fs, (*out)->place.path,
                            client->settings.verify && !(flags & WHDFS_NO_VERIFY), err);
    }
    return end_opening(out, rc, "append to", err);
}

/* A child must neither finish its parent's file nor remove it. */
static int earlier_failure(whdfs_output *output)
{
    if (output->generation == wh_process_generation())
        return output->failure.code;
    free(output->draft.path);
    output->draft.path = NULL;
    return wh_fail(&output->failure, WHDFS_EINVAL,
                   "write %s: the stream belongs to the parent process", output->shown);
}

static int pass_on(whdfs_output *output, const void *data, size_t size)
{
    if (!size)
        return WHDFS_OK;
    return output->is_append ? wh_append_write(&output->append, data, size, &output->failure)
                             : wh_draft_write(&output->draft, data, size, &output->failure);
}

static int flush_pending(whdfs_output *output)
{
    int rc = pass_on(output, output->pending.data, output->pending.length);

    wh_buf_truncate(&output->pending, 0);
    return rc;
}

static int conclude(whdfs_output *output, int rc, whdfs_error *err)
{
    output->failure.code = wh_wrap(&output->failure, rc, "%s %s",
                                   output->is_append ? "append to" : "write", output->shown);
    return wh_pass(err, rc, &output->failure);
}

int whdfs_write(whdfs_output *output, const void *data, size_t size, whdfs_error *err)
{
    int rc = earlier_failure(output);

    if (rc)
        return wh_pass(err, rc, &output->failure);
    if (size >= SMALL_WRITE_SIZE || output->pending.length >= WH_TRANSFER_BUFFER_SIZE / 2)
        rc = flush_pending(output);
    if (!rc && size >= SMALL_WRITE_SIZE) {
        rc = pass_on(output, data, size);
    } else if (!rc) {
        wh_buf_add(&output->pending, data, size);
        rc = wh_buf_check(&output->pending, &output->failure);
    }
    return conclude(output, rc, err);
}

static int finish(whdfs_output *output)
{
    int rc = flush_pending(output);

    if (rc || output->is_append)
        return rc ? rc : wh_append_finish(&output->append, &output->failure);
    rc = wh_draft_finish(&output->draft, &output->failure);
    return rc ? rc : wh_draft_publish(&output->draft, &output->failure);
}

int whdfs_output_close(whdfs_output *output, whdfs_error *err)
{
    int rc;

    if (!output)
        return WHDFS_OK;
    if ((rc = earlier_failure(output)))
        wh_pass(err, rc, &output->failure);
    else
        rc = conclude(output, finish(output), err);
    whdfs_output_abort(output);
    return rc;
}

void whdfs_output_abort(whdfs_output *output)
{
    if (!output)
        return;
    earlier_failure(output);
    wh_append_close(&output->append);
    wh_draft_close(&output->draft);
    wh_buf_free(&output->pending);
    free(output->place.path);
    free(output);
}
