/*
 * Bytes may wait minutes for their file in HDFS, or for the end of an outage, and a rotation
 * may destroy the log meanwhile. So they are copied to STATE/reserve/ID: a sparse file with
 * each byte at its own offset, and with those that the stream's marks cover. It is forced to
 * disk as it grows, or a power cut could leave NULs in it.
 */
#include "ingest/ship/ship.h"

#include "record/charset.h"
#include "util/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { KEEP_FREE = 64 << 20, COPY_SIZE = 64 * 1024 };

char *wh_reserve_path(const wh_ship *ship, const wh_stream *stream)
{
    return wh_format("%s/reserve/%016" PRIx64, ship->state_dir, stream->id);
}

void wh_reserve_drop(const wh_ship *ship, wh_stream *stream)
{
    char *path = stream->reserved ? wh_reserve_path(ship, stream) : nullptr;

    if (path)
        wh_os_remove(path, nullptr);
    free(path);
    stream->reserved = 0;
}

static wh_stream *owner_of(const wh_ship *ship, uint64_t id, size_t *at)
{
    while (*at < ship->stream_count && ship->streams[*at]->id < id)
        ++*at;
    return *at < ship->stream_count && ship->streams[*at]->id == id ? ship->streams[*at] : nullptr;
}

void wh_reserves_adopt(wh_ship *ship)
{
    char *dir = wh_path_join(ship->state_dir, "reserve");
    wh_strings names = {};
    size_t at = 0;

    if (dir && !wh_os_mkdirs(dir, 0700, false, nullptr))
        wh_os_list(&names, dir, nullptr);
    for (size_t i = 0; i < names.count; i++) {
        wh_stream *stream = owner_of(ship, strtoull(names.items[i], nullptr, 16), &at);
        char *path = wh_path_join(dir, names.items[i]);
        wh_look look;

        /* What was copied after the last save was perhaps not yet checked. */
        if (path && stream && !wh_look_at(&look, -1, path, nullptr))
            stream->reserved = WH_MIN(look.size, stream->seen.offset);
        else if (path)
            wh_os_remove(path, nullptr);
        free(path);
    }
    wh_strings_free(&names);
    free(dir);
}

static int copy(int fd, const wh_log *log, int64_t from, int64_t to)
{
    char bytes[COPY_SIZE];
    int rc = lseek(fd, from, SEEK_SET) < 0 ? WHDFS_EIO : WHDFS_OK;

    for (; from < to && !rc; from += COPY_SIZE) {
        size_t size = (size_t)WH_MIN(to - from, COPY_SIZE);

        if (!(rc = wh_log_read(log, bytes, size, from, nullptr)))
            rc = wh_os_write(fd, bytes, size, nullptr);
    }
    return rc;
}

static void extend(const wh_ship *ship, wh_stream *stream, int64_t end)
{
    int64_t origin = stream->head.origin;
    int64_t from = WH_MAX(stream->reserved, WH_MAX(wh_stream_start(stream) - WH_MARK_SPAN, origin));
    char *path = wh_reserve_path(ship, stream);
    wh_log log = {.fd = -1};
    int fd = -1;

    if (path && !wh_stream_open(&log, ship, stream, nullptr) &&
        !wh_os_open(&fd, path, O_WRONLY | O_CREAT | O_NOFOLLOW, 0600, nullptr)) {
        if ((stream->reserved || !copy(fd, &log, origin, WH_MIN(origin + WH_MARK_SPAN, from))) &&
            !copy(fd, &log, from, end) && !wh_log_check(&log, stream->seen, nullptr) &&
            !fdatasync(fd))
            stream->reserved = end;
        if (!stream->reserved || ftruncate(fd, stream->reserved))
            wh_os_remove(path, nullptr);
    }
    wh_os_close(fd);
    wh_log_close(&log);
    free(path);
}

int64_t wh_reserve_usable(const wh_ship *ship, const wh_stream *stream, const wh_log *log)
{
    int64_t end = stream->done.offset;
    wh_charset charset = {};
    char bytes[COPY_SIZE];
    int rc;

    if (stream->reserved >= stream->seen.offset)
        return stream->reserved;
    rc = wh_log_open_charset(&charset, log, &stream->head, stream->reserved, ship->options.charset,
                             nullptr);
    /* A hole at the log's start has no line end. */
    for (int64_t at = WH_MAX(end, stream->head.origin - stream->head.origin % WH_CHARSET_MAX_UNIT);
         !rc && at < stream->reserved; at += COPY_SIZE) {
        size_t size = (size_t)WH_MIN(stream->reserved - at, COPY_SIZE);

        rc = wh_log_read(log, bytes, size, at, nullptr);
        for (size_t used = 0, line;
             !rc && (line = wh_charset_line(&charset, bytes + used, size - used));)
            end = at + (int64_t)(used += line);
    }
    wh_charset_close(&charset);
    return end;
}

/* What has been shipped since it was copied need not take up the disk. */
static void trim(const wh_ship *ship, wh_stream *stream)
{
    int64_t from = stream->head.origin + WH_MARK_SPAN;
    int64_t to = stream->done.offset - WH_MARK_SPAN;
    char *path;
    int fd;

    if (stream->reserved <= stream->done.offset) {
        wh_reserve_drop(ship, stream);
    } else if (from < to && stream->trimmed < to && (path = wh_reserve_path(ship, stream))) {
        if (!wh_os_open(&fd, path, O_WRONLY | O_NOFOLLOW, 0, nullptr))
            fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, from, to - from);
        stream->trimmed = to;
        wh_os_close(fd);
        free(path);
    }
}

void wh_reserves_update(wh_ship *ship)
{
    int64_t room = ship->client->settings.ship.reserve;
    struct statvfs disk;

    for (size_t i = 0; i < ship->stream_count; i++) {
        wh_stream *stream = ship->streams[i];

        if (stream->reserved)
            trim(ship, stream);
        room -= WH_MAX(stream->reserved - wh_stream_start(stream), 0);
    }
    if (wh_ship_is_once(ship) || statvfs(ship->state_dir, &disk))
        return;
    room = WH_MIN(room, (int64_t)(disk.f_bavail * disk.f_frsize) - KEEP_FREE);
    for (size_t i = 0; i < ship->stream_count && room > 0 && !ship->client->canceled; i++) {
        wh_stream *stream = ship->streams[i];
        int64_t from = WH_MAX(stream->reserved, wh_stream_start(stream));
        int64_t size = WH_MIN(stream->seen.offset - from, room);

        /* A backlog that is being worked off is not waiting. */
        if (size <= 0 || !wh_stream_lag(stream) || wh_stream_has_ended(stream) ||
            (ship->is_settled && wh_stream_lag(stream) >= ship->options.roll_size))
            continue;
        extend(ship, stream, from + size);
        room -= size;
    }
}
