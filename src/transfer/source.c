#include "transfer/source.h"

#include "fs/status.h"
#include "transfer/ahead.h"
#include "transfer/split.h"
#include "util/pool.h"
#include "webhdfs/shortcuts.h"

/* A checksum that is asked for on another thread. */
typedef struct question {
    wh_fs *fs;
    const char *path;
    wh_checksum_answer answer;
} question;

/* The same for the first of the data. */
typedef struct request {
    wh_range *range;
    whdfs_error failure;
} request;

void wh_source_open(wh_source *source, wh_fs *fs, const char *path, const whdfs_status *status,
                    bool verify)
{
    *source = (wh_source){{fs, path, status, 0, -1, .is_trusted = true}, .wants_check = verify};
}

static void ask_checksum(void *argument)
{
    question *q = argument;

    wh_checksum_ask(&q->answer, q->fs, q->path);
}

static void ask_data(void *argument)
{
    request *data = argument;

    data->failure.code = wh_range_ask(data->range, &data->failure);
}

static int adopt_check(wh_source *source, const wh_checksum_answer *answer, whdfs_error *err)
{
    wh_range *range = &source->range;
    int rc =
        wh_check_begin_with(&source->check, range->fs, range->path, range->status, answer, err);

    source->wants_check = rc != WHDFS_OK;
    if (source->check.method)
        range->end = range->status->length;
    return rc;
}

static int begin_check(wh_source *source, whdfs_error *err)
{
    wh_range *range = &source->range;
    question q = {.fs = range->fs, .path = range->path};
    wh_pool *pool;
    int rc;

    if (source->is_one_of_many || !range->fs->server || !wh_has_useful_checksum(range->status) ||
        wh_pool_new(&pool, 1, nullptr))
        return adopt_check(source, nullptr, err);
    wh_pool_run(pool, ask_checksum, &q);
    rc = wh_range_ask(range, err);
    wh_pool_free(pool);
    return rc ? rc : adopt_check(source, &q.answer, err);
}

int wh_source_ask(wh_source *source, whdfs_error *err)
{
    int rc = source->wants_check ? begin_check(source, err) : WHDFS_OK;

    return rc ? rc : wh_range_ask(&source->range, err);
}

static void plan_lanes(wh_source *source, int64_t request_ms)
{
    wh_range *range = &source->range;
    const whdfs_client *client = range->fs->client;
    size_t lanes = wh_streams_for(client, request_ms);

    /* Nearby, one connection is as quick, and the server prefers it. */
    if (lanes > (client->settings.streams ? 1 : WH_NEAR_STREAMS) &&
        range->status->length > client->settings.part_size) {
        source->lanes = lanes;
        wh_range_close(range);
    }
}

static int stat_and_time(int64_t *request_ms, whdfs_status **status, const wh_place *place,
                         const char *shown, whdfs_error *err)
{
    int64_t started_ms = wh_clock_ms();
    int rc = wh_place_stat(status, place, shown, err);

    *request_ms = (wh_clock_ms() - started_ms) / 2; /* it may have had to connect first */
    return rc;
}

int wh_source_open_eagerly(wh_source *source, whdfs_status **status, const wh_place *place,
                           const char *shown, bool verify, whdfs_error *err)
{
    static const whdfs_status unknown;
    question q = {.fs = place->fs, .path = place->path};
    request data = {.range = &source->range};
    /* Only a file that is known to be small takes one, and that wins the round trip back. */
    bool stats_first = wh_shortcuts_exist(place->fs->server, place->path);
    wh_pool *pool = nullptr;
    int64_t request_ms = 0;
    int rc = stats_first ? stat_and_time(&request_ms, status, place, shown, err) : WHDFS_OK;

    wh_source_open(source, place->fs, place->path, stats_first && !rc ? *status : &unknown, false);
    if (!rc && verify && !(rc = wh_pool_new(&pool, 2, err))) {
        wh_pool_run(pool, ask_data, &data);
        wh_pool_run(pool, ask_checksum, &q);
    }
    if (!rc && !stats_first)
        rc = stat_and_time(&request_ms, status, place, shown, err);
    wh_pool_free(pool);
    if (rc || (*status)->type == WHDFS_DIRECTORY)
        return rc;
    source->range.status = *status;
    if (verify && ((rc = wh_pass(err, data.failure.code, &data.failure)) ||
                   (rc = adopt_check(source, &q.answer, err))))
        return rc;
    /* Only a check can show that the data is of the file that the status describes. */
    if (!source->check.method)
        wh_range_close(&source->range);
    plan_lanes(source, request_ms);
    return WHDFS_OK;
}

static void stop_lanes(wh_source *source)
{
    wh_ahead_free(source->ahead);
    source->ahead = nullptr;
    source->lanes = 0;
}

/* The lanes go as far as the status's length. What an open file has beyond, the range reads. */
static int read_ahead(size_t *count, wh_source *source, void *buffer, size_t size, whdfs_error *err)
{
    wh_range *range = &source->range;
    int rc = WHDFS_END;

    if (!source->ahead) {
        wh_range known = *range;

        known.end = range->status->length;
        source->ahead = wh_ahead_start(&known, source->lanes);
    }
    if (source->ahead && !(rc = wh_ahead_read(count, source->ahead, buffer, size, err))) {
        range->position += (int64_t)*count;
        range->is_trusted = false;
        return WHDFS_OK;
    }
    stop_lanes(source);
    return rc == WHDFS_END ? wh_range_read(count, range, buffer, size, err) : rc;
}

static int account_for(wh_source *source, const void *data, size_t count, bool is_end,
                       whdfs_error *err)
{
    wh_range *range = &source->range;
    wh_check *check = &source->check;
    int rc;

    if (check->method)
        wh_digest_add(&check->digest, data, count);
    if (!is_end)
        return WHDFS_OK;
    range->end = range->position;
    wh_range_close(range);
    if (!(rc = wh_check_end(check, range->fs, range->path, range->status, err)))
        wh_check_free(check);
    return rc;
}

int wh_source_read(size_t *count, wh_source *source, void *buffer, size_t size, whdfs_error *err)
{
    int rc = source->wants_check ? begin_check(source, err) : WHDFS_OK;

    *count = 0;
    if (rc || !size)
        return rc;
    rc = source->lanes ? read_ahead(count, source, buffer, size, err)
                       : wh_range_read(count, &source->range, buffer, size, err);
    return rc ? rc : account_for(source, buffer, *count, !*count, err);
}

int wh_source_fill(size_t *count, wh_source *source, void *buffer, size_t size, whdfs_error *err)
{
    int rc = source->wants_check ? begin_check(source, err) : WHDFS_OK;

    *count = 0;
    if (rc || (rc = wh_range_fill(count, &source->range, buffer, size, err)))
        return rc;
    return account_for(source, buffer, *count, *count < size, err);
}

void wh_source_seek(wh_source *source, int64_t offset)
{
    if (offset == source->range.position)
        return;
    stop_lanes(source);
    wh_check_free(&source->check);
    source->wants_check = source->range.is_trusted = false;
    wh_range_seek(&source->range, offset);
    source->range.end = -1;
}

void wh_source_close(wh_source *source)
{
    stop_lanes(source);
    wh_range_close(&source->range);
    wh_check_free(&source->check);
}
