/* A file read from its start to its end, and verified before that end is reported. */
#ifndef WH_TRANSFER_SOURCE_H
#define WH_TRANSFER_SOURCE_H

#include "transfer/verify.h"

typedef struct wh_source {
    wh_range range;
    wh_check check;
    bool wants_check;    /* and has not begun it */
    bool is_one_of_many; /* may be set: its checksum is then not worth a thread */
    size_t lanes;        /* to start at the next read */
    struct wh_ahead *ahead;
} wh_source;

/* Sends nothing yet. The arguments are borrowed. */
void wh_source_open(wh_source *source, wh_fs *fs, const char *path, const whdfs_status *status,
                    bool verify);
/*
 * For a caller that will read it all, and has no status yet. Asks for that, the checksum and the
 * data at once, and reads ahead if the link is long. Close the source after a failure too.
 */
int wh_source_open_eagerly(wh_source *source, whdfs_status **status, const wh_place *place,
                           const char *shown, bool verify, whdfs_error *err);
/* Makes the requests that the first read would. */
int wh_source_ask(wh_source *source, whdfs_error *err);
int wh_source_read(size_t *count, wh_source *source, void *buffer, size_t size, whdfs_error *err);
/* Fills the buffer unless the file ends first. Not for a source that was opened eagerly. */
int wh_source_fill(size_t *count, wh_source *source, void *buffer, size_t size, whdfs_error *err);
/* Gives up the check, which needs every byte. */
void wh_source_seek(wh_source *source, int64_t offset);
void wh_source_close(wh_source *source);

#endif
