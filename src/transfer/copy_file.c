#include "transfer/copy_file.h"

#include "transfer/source.h"

#include <stdlib.h>

/* Below this, sending a file in vain costs less than asking first. */
enum { WORTH_ASKING_SIZE = 1 << 20 };

typedef struct attempt {
    wh_file_copy *copy;
    wh_source source;
    wh_draft draft;
    char *buffer;
    size_t count;
    int64_t length; /* -1 if it shows only at the end */
    bool has_begun;
} attempt;

static void advance(wh_file_copy *copy, int64_t bytes)
{
    copy->copied += bytes;
    if (copy->on_progress && bytes)
        copy->on_progress(bytes, copy->context);
}

static int fill(attempt *try, whdfs_error *err)
{
    size_t got = 1;
    int rc = WHDFS_OK;

    for (try->count = 0; !rc && got && try->count < WH_TRANSFER_BUFFER_SIZE; try->count += got)
        rc = wh_source_read(&got, &try->source, try->buffer + try->count,
                            WH_TRANSFER_BUFFER_SIZE - try->count, err);
    try->copy->is_source_at_fault = rc != WHDFS_OK;
    return rc;
}

/* Files in /proc and /sys, pipes, and open files in HDFS do not have the length that they claim. */
static void fix_length(attempt *try)
{
    wh_range *range = &try->source.range;
    const whdfs_status *status = range->status;

    if (try->count < WH_TRANSFER_BUFFER_SIZE)
        range->end = range->position;
    else if (!range->fs->server && status->type == WHDFS_FILE && status->length >= range->position)
        range->end = status->length;
    try->length = range->end;
}

/* No checksum guards a local source, so a rewrite under our feet would tear the copy unseen. */
static int check_local_source(wh_file_copy *copy, whdfs_error *err)
{
    whdfs_status now;
    int rc;

    if (copy->from.fs->server || !copy->status.length ||
        wh_fs_stat(&now, copy->from.fs, copy->from.path, NULL) || now.id != copy->status.id)
        return WHDFS_OK;
    rc = wh_check_same_file(&copy->status, &now, err);
    copy->is_source_at_fault = rc != WHDFS_OK;
    return rc;
}

static int transfer(attempt *try, whdfs_error *err)
{
    wh_draft_plan plan = try->copy->to;
    int rc = fill(try, err);

    if (rc)
        return rc;
    fix_length(try);
    plan.length = try->length;
    if ((rc = wh_draft_open(&try->draft, &plan, err)))
        return rc;
    try->has_begun = true;
    while (try->count) {
        if ((rc = wh_draft_write(&try->draft, try->buffer, try->count, err)))
            return rc;
        advance(try->copy, (int64_t)try->count);
        if ((rc = fill(try, err)))
            return rc;
    }
    rc = check_local_source(try->copy, err);
    return rc ? rc : wh_draft_finish(&try->draft, err);
}

static bool may_try_again(const attempt *try, int rc)
{
    const wh_file_copy *copy = try->copy;

    /* A pipe gives its bytes once. In place, a late request could overwrite the next attempt. */
    if (copy->status.type != WHDFS_FILE ||
        (try->has_begun && copy->to.options.flags & WHDFS_IN_PLACE))
        return false;
    /* A source has already done its own resuming. */
    return copy->is_source_at_fault ? rc == WHDFS_ECORRUPT || rc == WHDFS_ECHANGED
                                    : wh_draft_may_recover(copy->to.fs, rc);
}

static int refresh_status(wh_file_copy *copy, whdfs_error *err)
{
    whdfs_status now;
    int rc = wh_fs_stat(&now, copy->from.fs, copy->from.path, err);

    if ((copy->is_source_at_fault = rc != WHDFS_OK))
        return rc;
    now.path = copy->status.path;
    now.name = copy->status.name;
    now.owner = copy->status.owner;
    now.group = copy->status.group;
    copy->status = now;
    return WHDFS_OK;
}

static int copy_with(char *buffer, wh_file_copy *copy, whdfs_error *err)
{
    whdfs_client *client = copy->from.fs->client;
    bool verify = client->settings.verify && !(copy->to.options.flags & WHDFS_NO_VERIFY);
    wh_retry retry = {.policy = &client->retry};

    for (;;) {
        attempt try = {.copy = copy, .buffer = buffer};
        bool is_final;
        int rc;

        wh_source_open(&try.source, copy->from.fs, copy->from.path, &copy->status, verify);
        /* A status from a listing may be minutes old, and a local file has no checksum to tell. */
        try.source.range.is_trusted = copy->from.fs->server;
        rc = !copy->from.fs->server || copy->is_source_at_fault ? refresh_status(copy, err)
                                                                : WHDFS_OK;
        if (!rc)
            rc = transfer(&try, err);
        is_final = !rc || !may_try_again(&try, rc);
        wh_source_close(&try.source);
        if (!rc && (rc = wh_draft_publish(&try.draft, err)))
            copy->is_name_at_fault = rc == WHDFS_EINVAL;
        wh_draft_close(&try.draft);
        if (rc)
            advance(copy, -copy->copied);
        if (is_final || (rc = wh_retry_after(&retry, rc, err)))
            return rc;
    }
}

int wh_copy_file(wh_file_copy *copy, whdfs_error *err)
{
    const wh_draft_plan *to = &copy->to;
    bool is_cheap = to->fs->server && !(to->options.flags & WHDFS_IN_PLACE) &&
                    copy->status.type == WHDFS_FILE && copy->status.length < WORTH_ASKING_SIZE;
    char *buffer = malloc(WH_TRANSFER_BUFFER_SIZE);
    int rc = buffer ? WHDFS_OK : wh_no_memory(err);

    if (!rc && !is_cheap)
        rc = wh_draft_check_target(to->fs, to->target, to->options.flags, err);
    if (!rc)
        rc = copy_with(buffer, copy, err);
    free(buffer);
    return rc;
}
