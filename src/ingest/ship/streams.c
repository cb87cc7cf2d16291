/* The table of streams. */
#include "ingest/ship/ship.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBER_MS = 7 * 24 * 3600 * 1000, MAX_REMEMBERED = 10000 };

int wh_stream_get(wh_stream **out, wh_ship *ship, uint64_t id, whdfs_error *err)
{
    size_t low = 0;
    wh_stream **grown;

    for (size_t high = ship->stream_count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if ((*out = ship->streams[middle])->id == id)
            return WHDFS_OK;
        if ((*out)->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    *out = nullptr;
    if ((grown = wh_array_grow(ship->streams, ship->stream_count, sizeof(wh_stream *))))
        ship->streams = grown;
    if (!grown || !(*out = malloc(sizeof(**out))))
        return wh_no_memory(err);
    **out = (wh_stream){.id = id, .phase = WH_RECALLED, .fd = -1};
    memmove(grown + low + 1, grown + low, (ship->stream_count++ - low) * sizeof(wh_stream *));
    grown[low] = *out;
    ship->is_dirty = true;
    return WHDFS_OK;
}

void wh_stream_advance(wh_stream *stream, wh_mark mark)
{
    if (mark.offset > stream->done.offset)
        stream->done = mark;
    /* A file is known by what was seen of it, even if that is a copy which ends earlier. */
    if (mark.offset > stream->seen.offset && stream->phase >= WH_GONE)
        stream->seen = mark;
}

int64_t wh_stream_start(const wh_stream *stream)
{
    return WH_MAX(stream->done.offset, stream->head.origin);
}

int64_t wh_stream_lag(const wh_stream *stream)
{
    return stream->head.is_compressed ? 0
                                      : WH_MAX(stream->seen.offset - wh_stream_start(stream), 0);
}

bool wh_stream_has_ended(const wh_stream *stream)
{
    return stream->phase == WH_GONE || stream->phase == WH_TRUNCATED;
}

int wh_stream_open(wh_log *log, const wh_ship *ship, const wh_stream *stream, whdfs_error *err)
{
    int rc;

    if (wh_stream_has_ended(stream)) {
        char *path = wh_reserve_path(ship, stream);

        log->fd = -1;
        rc = path ? wh_log_open(log, -1, path, err) : wh_no_memory(err);
        free(path);
        return rc;
    }
    rc = wh_log_open(log, stream->fd, stream->path, err);
    if (rc == WHDFS_ENOENT || (!rc && !wh_look_is_same_file(&log->look, &stream->look)))
        return wh_fail(err, WHDFS_ECHANGED, "the file was moved while it was read");
    return rc;
}

void wh_stream_let_go(wh_ship *ship, wh_stream *stream)
{
    ship->spare_fds += stream->fd >= 0;
    wh_os_close(stream->fd);
    stream->fd = -1;
}

void wh_intent_clear(wh_intent *intent)
{
    free(intent->draft);
    free(intent->target);
    free(intent->checksum);
    *intent = (wh_intent){};
}

int wh_stream_begin_growing(wh_stream *stream, const char *path, int64_t length, whdfs_error *err)
{
    wh_growing *file = calloc(1, sizeof(*file));

    if (!file || !(file->segment.path = strdup(path))) {
        free(file);
        return wh_no_memory(err);
    }
    file->segment.series = &file->series;
    file->segment.length = length;
    wh_stream_end_growing(stream);
    stream->growing = file;
    return WHDFS_OK;
}

void wh_stream_end_growing(wh_stream *stream)
{
    if (stream->growing)
        wh_segment_free(&stream->growing->segment);
    free(stream->growing);
    stream->growing = nullptr;
}

void wh_stream_report_gap(wh_ship *ship, const wh_stream *stream, int64_t kept, const char *cause)
{
    int64_t from = WH_MAX(WH_MAX(kept, stream->intent.next.offset), wh_stream_start(stream));
    whdfs_ship_event gap = {WHDFS_SHIP_GAP, stream->path, .offset = from,
                            .bytes = WH_MAX(stream->seen.offset - from, 0)};
    whdfs_error problem;

    if (stream->head.is_compressed || !stream->path)
        return;
    if (gap.bytes)
        wh_error_set(&problem, WHDFS_ECHANGED,
                     "gap in %s: it was %s, and at least %" PRId64 " bytes after offset %" PRId64
                     " are lost",
                     stream->path, cause, gap.bytes, from);
    else
        wh_error_set(&problem, WHDFS_ECHANGED,
                     "possible gap in %s: it was %s, and whatever it had after offset %" PRId64
                     " may be lost",
                     stream->path, cause, from);
    if (gap.bytes && !ship->first_failure.code)
        ship->first_failure = problem;
    gap.problem = &problem;
    wh_ship_emit(ship, &gap);
}

bool wh_stream_has_writer(const wh_stream *stream)
{
    return !wh_stream_has_ended(stream) && wh_log_has_writer(stream->fd, stream->path);
}

static void free_stream(wh_ship *ship, wh_stream *stream)
{
    wh_stream_let_go(ship, stream);
    wh_intent_clear(&stream->intent);
    wh_stream_end_growing(stream);
    free(stream->name);
    free(stream->path);
    free(stream);
}

static bool is_spent(const wh_stream *stream)
{
    return wh_stream_has_ended(stream) && !wh_stream_lag(stream) && !stream->intent.next.offset &&
           !stream->growing;
}

void wh_streams_expire(wh_ship *ship, void (*will_forget)(wh_ship *, const wh_stream *))
{
    int64_t now_ms = wh_wall_ms();
    size_t remembered = 0;
    size_t kept = 0;

    for (size_t i = 0; i < ship->stream_count; i++)
        remembered += is_spent(ship->streams[i]);
    for (size_t i = 0; i < ship->stream_count; i++) {
        wh_stream *stream = ship->streams[i];

        if (!is_spent(stream) || (stream->done.offset && remembered <= MAX_REMEMBERED &&
                                  now_ms - stream->active_ms < REMEMBER_MS)) {
            ship->streams[kept++] = stream;
            continue;
        }
        if (will_forget && stream->done.offset)
            will_forget(ship, stream);
        wh_reserve_drop(ship, stream);
        free_stream(ship, stream);
        remembered--;
        ship->is_dirty = true;
    }
    ship->stream_count = kept;
}

void wh_streams_free(wh_ship *ship)
{
    for (size_t i = 0; i < ship->stream_count; i++)
        free_stream(ship, ship->streams[i]);
    free(ship->streams);
    ship->streams = nullptr;
    ship->stream_count = 0;
}
