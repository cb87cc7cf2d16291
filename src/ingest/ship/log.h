/* An open log file, and the marks by which its content is known again under any name. */
#ifndef WH_INGEST_SHIP_LOG_H
#define WH_INGEST_SHIP_LOG_H

#include "record/charset.h"
#include "util/os.h"

/* How much of a file's head, and of the bytes before an offset, a mark covers. */
enum { WH_MARK_SPAN = 4096 };

typedef struct wh_mark {
    int64_t offset;
    uint64_t hash;
} wh_mark;

/* What the kernel says of a file. */
typedef struct wh_look {
    uint64_t device;
    uint64_t inode;
    int64_t size;
    int64_t born_ns; /* 0 where the file system does not tell */
    int64_t modified_ns;
    int64_t changed_ns;
    bool is_deleted;
} wh_look;

/* What a file's first bytes say. */
typedef struct wh_head {
    int64_t origin; /* after the hole of NULs that copytruncate can leave */
    uint32_t key;   /* a hash of the first line; 0 while that is unfinished */
    bool is_compressed;
} wh_head;

typedef struct wh_log {
    int fd;
    wh_look look;
    wh_head head;
} wh_log;

/* Looks at `fd` if `path` is NULL. WHDFS_EISDIR for all but a regular file. */
int wh_look_at(wh_look *out, int fd, const char *path, whdfs_error *err);
bool wh_look_is_same_file(const wh_look *a, const wh_look *b);

/* Opens `path`, or if `fd` is not -1, a duplicate of that. Close it after a failure too. */
int wh_log_open(wh_log *log, int fd, const char *path, whdfs_error *err);
/* WHDFS_ECHANGED if the file has become too short, here and below. */
int wh_log_read(const wh_log *log, void *buffer, size_t size, int64_t offset, whdfs_error *err);
/* By the byte-order mark, if the first `known` bytes have one. */
int wh_log_open_charset(wh_charset *out, const wh_log *log, const wh_head *head, int64_t known,
                        const char *name, whdfs_error *err);
int wh_log_mark(wh_mark *out, const wh_log *log, int64_t offset, whdfs_error *err);
/* WHDFS_ECHANGED unless the file holds what the mark was made of. */
int wh_log_check(const wh_log *log, wh_mark mark, whdfs_error *err);
/* Whether a process has the file open for writing, as far as can be told. `fd` is as above. */
bool wh_log_has_writer(int fd, const char *path);
void wh_log_close(wh_log *log);

#endif
