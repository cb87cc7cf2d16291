/* A file read from its start to its end, and verified before that end is reported. */
#ifndef WH_TRANSFER_SOURCE_H
#define WH_TRANSFER_SOURCE_H

#include "transfer/verify.h"

typedef struct wh_source {
    wh_range range;
    wh_check check;
    bool wants_check; /* and has not begun it */
} wh_source;

/* Sends nothing yet. The arguments are borrowed. */
void wh_source_open(wh_source *source, wh_fs *fs, const char *path, const whdfs_status *status,
                    bool verify);
int wh_source_read(size_t *count, wh_source *source, void *buffer, size_t size, whdfs_error *err);
/* Gives up the check, which needs every byte. */
void wh_source_seek(wh_source *source, int64_t offset);
void wh_source_close(wh_source *source);

#endif
