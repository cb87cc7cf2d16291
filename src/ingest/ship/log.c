#include "ingest/ship/log.h"

#include "util/writers.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc64.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Text in UTF-32 may start with three NULs. */
enum { KEY_SPAN = 256, SMALLEST_HOLE = 4 };

static int64_t in_ns(struct statx_timestamp time)
{
    return wh_timespec_ns((struct timespec){time.tv_sec, time.tv_nsec});
}

int wh_look_at(wh_look *out, int fd, const char *path, whdfs_error *err)
{
    struct statx status;

    *out = (wh_look){};
    if (statx(path ? AT_FDCWD : fd, path ? path : "", path ? 0 : AT_EMPTY_PATH,
              STATX_BASIC_STATS | STATX_BTIME, &status))
        return wh_fail_errno(err, "stat");
    if (!S_ISREG(status.stx_mode))
        return wh_fail(err, WHDFS_EISDIR, "not a regular file");
    *out = (wh_look){
        .device = makedev(status.stx_dev_major, status.stx_dev_minor),
        .inode = status.stx_ino,
        .size = (int64_t)status.stx_size,
        .born_ns = status.stx_mask & STATX_BTIME ? in_ns(status.stx_btime) : 0,
        .modified_ns = in_ns(status.stx_mtime),
        .changed_ns = in_ns(status.stx_ctime),
        .is_deleted = !status.stx_nlink,
    };
    return WHDFS_OK;
}

bool wh_look_is_same_file(const wh_look *a, const wh_look *b)
{
    return a->device == b->device && a->inode == b->inode && a->born_ns == b->born_ns;
}

static int changed(whdfs_error *err)
{
    return wh_fail(err, WHDFS_ECHANGED, "the file was truncated or replaced while it was read");
}

int wh_log_read(const wh_log *log, void *buffer, size_t size, int64_t offset, whdfs_error *err)
{
    for (size_t done = 0, count; done < size; done += count) {
        int rc = wh_os_read(&count, log->fd, (char *)buffer + done, size - done,
                            offset + (int64_t)done, err);

        if (rc || !count)
            return rc ? rc : changed(err);
    }
    return WHDFS_OK;
}

static int find_origin(wh_log *log, whdfs_error *err)
{
    int64_t size = log->look.size;
    int64_t at = lseek(log->fd, 0, SEEK_DATA);
    char bytes[WH_MARK_SPAN];

    if (at < 0)
        at = errno == ENXIO ? size : 0;
    for (size_t count = 0, zeros = 0; zeros == count && at < size; at += (int64_t)zeros) {
        int rc;

        count = (size_t)WH_MIN(size - at, WH_MARK_SPAN);
        if ((rc = wh_log_read(log, bytes, count, at, err)))
            return rc;
        for (zeros = 0; zeros < count && !bytes[zeros];)
            zeros++;
    }
    log->head.origin = at < SMALLEST_HOLE && at < size ? 0 : WH_MIN(at, size);
    return WHDFS_OK;
}

static bool is_compressed(const char *start, size_t size)
{
    static const char *const magics[] = {"\x1F\x8B\x08", "\x28\xB5\x2F\xFD", "\xFD\x37zXZ",
                                         "\x04\x22\x4D\x18", "PK\x03\x04"};

    for (size_t i = 0; i < WH_COUNT(magics); i++)
        if (size >= strlen(magics[i]) && memcmp(start, magics[i], strlen(magics[i])) == 0)
            return true;
    return size >= 10 && memcmp(start, "BZh", 3) == 0 && memcmp(start + 4, "1AY&SY", 6) == 0;
}

static int read_head(wh_log *log, whdfs_error *err)
{
    char start[KEY_SPAN];
    const char *line_end;
    size_t size;
    int rc = find_origin(log, err);

    size = (size_t)WH_MIN(log->look.size - log->head.origin, KEY_SPAN);
    if (rc || (rc = wh_log_read(log, start, size, log->head.origin, err)))
        return rc;
    log->head.is_compressed = is_compressed(start, size);
    if ((line_end = memchr(start, '\n', size)))
        size = (size_t)(line_end - start);
    if (line_end || size == KEY_SPAN)
        log->head.key = (uint32_t)crc64_ecma_refl(0, (const unsigned char *)start, size) | 1;
    return WHDFS_OK;
}

int wh_log_open(wh_log *log, int fd, const char *path, whdfs_error *err)
{
    int rc = WHDFS_OK;

    *log = (wh_log){};
    /* Without O_NONBLOCK, a pipe that has just taken the name would hang us. */
    if (fd < 0)
        rc = wh_os_open(&log->fd, path, O_RDONLY | O_NONBLOCK, 0, err);
    else if ((log->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) < 0)
        rc = wh_fail_errno(err, "open %s", path);
    if (rc || (rc = wh_look_at(&log->look, log->fd, nullptr, err)))
        return rc;
    return read_head(log, err);
}

int wh_log_open_charset(wh_charset *out, const wh_log *log, const wh_head *head, int64_t known,
                        const char *name, whdfs_error *err)
{
    char start[WH_CHARSET_MAX_UNIT];
    size_t size = head->origin ? 0 : (size_t)WH_MIN(known, WH_CHARSET_MAX_UNIT);
    int rc = wh_log_read(log, start, size, 0, err);

    return rc ? rc : wh_charset_open(out, name, start, size, err);
}

int wh_log_mark(wh_mark *out, const wh_log *log, int64_t offset, whdfs_error *err)
{
    size_t span = (size_t)WH_MIN(WH_MAX(offset - log->head.origin, 0), WH_MARK_SPAN);
    unsigned char bytes[2 * WH_MARK_SPAN];
    int rc;

    *out = (wh_mark){};
    if (!span || (rc = wh_log_read(log, bytes, span, log->head.origin, err)) ||
        (rc = wh_log_read(log, bytes + span, span, offset - (int64_t)span, err)))
        return span ? rc : WHDFS_OK;
    *out = (wh_mark){offset, crc64_ecma_refl(0, bytes, 2 * span)};
    return WHDFS_OK;
}

int wh_log_check(const wh_log *log, wh_mark mark, whdfs_error *err)
{
    wh_mark found;
    int rc = wh_log_mark(&found, log, mark.offset, err);

    return rc || (found.offset == mark.offset && found.hash == mark.hash) ? rc : changed(err);
}

bool wh_log_has_writer(int fd, const char *path)
{
    wh_writers writers = {};
    bool is_open;
    char held[64];

    snprintf(held, sizeof(held), "/proc/self/fd/%d", fd);
    wh_writers_check(&is_open, &writers, fd < 0 ? path : held, nullptr);
    wh_writers_free(&writers);
    return is_open;
}

void wh_log_close(wh_log *log)
{
    wh_os_close(log->fd);
    log->fd = -1;
}
