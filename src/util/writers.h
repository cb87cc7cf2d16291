/* Whether some process on this host has a local file open for writing. */
#ifndef WH_UTIL_WRITERS_H
#define WH_UTIL_WRITERS_H

#include "util/error.h"

/* Starts zeroed. It may remember what it has found, for a moment. One thread at a time. */
typedef struct wh_writers {
    int64_t fresh_until_ms;
    struct wh_inode *inodes;
    size_t count;
} wh_writers;

/* Fails if the file cannot be opened for reading. */
int wh_writers_check(bool *is_open, wh_writers *writers, const char *path, whdfs_error *err);
void wh_writers_free(wh_writers *writers);

#endif
