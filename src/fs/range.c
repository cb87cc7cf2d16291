#include "fs/range.h"

#include <inttypes.h>

/* Reading this much in vain is quicker than the four round trips of a new request. */
enum { NEAR_SIZE = 1 << 20 };

int wh_check_same_file(const whdfs_status *before, const whdfs_status *now, whdfs_error *err)
{
    if (now->id != before->id)
        return wh_fail(err, WHDFS_ECHANGED, "the file was replaced while it was being read");
    if (before->type == WHDFS_FILE &&
        (now->length < before->length ||
         (now->length == before->length && before->modified_ms != WH_ANY_TIME &&
          now->modified_ms != before->modified_ms)))
        return wh_fail(err, WHDFS_ECHANGED, "the file was changed while it was being read");
    return WHDFS_OK;
}

void wh_range_close(wh_range *range)
{
    if (range->flow)
        range->flow->close(range->flow);
    range->flow = nullptr;
}

static bool is_near(const wh_range *range, int64_t position)
{
    return range->flow && position >= range->position &&
           position - range->position + range->surplus <= (range->fs->server ? NEAR_SIZE : 0);
}

void wh_range_seek(wh_range *range, int64_t position)
{
    if (is_near(range, position))
        range->surplus += position - range->position;
    else
        wh_range_close(range);
    range->position = position;
}

static int request(wh_range *range, whdfs_error *err)
{
    wh_read_spec spec = {.offset = range->position};

    /* The NameNode refuses an offset past the length it knows, though an open file has more. */
    if (range->fs->server)
        spec.offset = WH_MIN(spec.offset, WH_MAX(range->status->length - 1, 0));
    range->surplus = range->position - spec.offset;
    spec.length = range->end < 0 ? -1 : range->end - spec.offset;
    spec.expected = range->end < 0 ? range->status->length - spec.offset : spec.length;
    return range->fs->ops->read(&range->flow, range->fs, range->path, &spec, err);
}

/* Nothing pins a file between requests. Asking after the request has begun leaves no gap. */
static int confirm_identity(wh_range *range, whdfs_error *err)
{
    whdfs_status now;
    int rc;

    if (range->is_trusted)
        return WHDFS_OK;
    rc = wh_fs_stat(&now, range->fs, range->path, err);
    return rc ? rc : wh_check_same_file(range->status, &now, err);
}

int wh_range_ask(wh_range *range, whdfs_error *err)
{
    int rc = range->flow ? WHDFS_OK : request(range, err);

    if (!rc && (rc = confirm_identity(range, err)))
        wh_range_close(range);
    return wh_fs_may_recover(range->fs, rc) ? WHDFS_OK : rc;
}

/* Not in the caller's buffer, which may hold one byte. A short body shows in the next read. */
[[gnu::noinline]] static int drop_surplus(wh_range *range, whdfs_error *err)
{
    char scrap[16384];
    size_t count = 1;
    int rc = WHDFS_OK;

    for (; !rc && count && range->surplus; range->surplus -= (int64_t)count)
        rc = range->flow->read(&count, range->flow, scrap,
                               (size_t)WH_MIN((int64_t)sizeof(scrap), range->surplus), err);
    return rc;
}

static bool is_far_past_end(const wh_range *range)
{
    return range->position - WH_MAX(range->status->length, range->grown_length) >
           WH_MAX(range->status->block_size, NEAR_SIZE);
}

/* An open file's length lacks its last block at most. Without this, a body might fill the disk. */
static int confirm_growth(wh_range *range, whdfs_error *err)
{
    whdfs_status now;
    int rc;

    if (!range->fs->server || range->end >= 0 || !is_far_past_end(range))
        return WHDFS_OK;
    if ((rc = wh_fs_stat(&now, range->fs, range->path, err)))
        return rc;
    range->grown_length = now.length;
    return is_far_past_end(range)
               ? wh_fail(err, WHDFS_ECHANGED, "the server sends more data than the file has")
               : WHDFS_OK;
}

static int receive(size_t *count, wh_range *range, void *buffer, size_t size, whdfs_error *err)
{
    int64_t due = range->end < 0 ? range->status->length : range->end;
    int rc = range->surplus ? drop_surplus(range, err) : WHDFS_OK;

    *count = 0;
    if (!rc && !range->surplus && !(rc = confirm_growth(range, err)))
        rc = range->flow->read(count, range->flow, buffer, size, err);
    if (rc || *count || range->position >= due || (!range->fs->server && range->end < 0))
        return rc;
    /* After a failure of its own, HttpFS ends the body as if it were whole. */
    return wh_fail(err, range->fs->server ? WHDFS_ENETWORK : WHDFS_ECHANGED,
                   "the data ended after %" PRId64 " of %" PRId64 " bytes", range->position, due);
}

int wh_range_read(size_t *count, wh_range *range, void *buffer, size_t size, whdfs_error *err)
{
    wh_retry retry = {.policy = &range->fs->client->retry};
    int rc = WHDFS_OK;

    *count = 0;
    size = WH_MIN(size, INT32_MAX);
    if (range->end >= 0)
        size = (size_t)WH_MIN((int64_t)size, WH_MAX(range->end - range->position, 0));
    while (size) {
        if (range->fs->client->canceled)
            return wh_canceled(err);
        if (!range->flow && !(rc = request(range, err)) && (rc = confirm_identity(range, err)))
            break;
        if (!rc && !(rc = receive(count, range, buffer, size, err))) {
            range->position += (int64_t)*count;
            range->is_trusted = false;
            return WHDFS_OK;
        }
        wh_range_close(range);
        if (!wh_fs_may_recover(range->fs, rc) || (rc = wh_retry_after(&retry, rc, err)))
            break;
    }
    *count = 0;
    wh_range_close(range);
    return rc;
}

int wh_range_fill(size_t *count, wh_range *range, void *buffer, size_t size, whdfs_error *err)
{
    size_t got = 1;
    int rc = WHDFS_OK;

    for (*count = 0; !rc && got && *count < size; *count += got)
        rc = wh_range_read(&got, range, (char *)buffer + *count, size - *count, err);
    return rc;
}
