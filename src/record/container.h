/* File formats that hold records, each of which prints as a line. */
#ifndef WH_RECORD_CONTAINER_H
#define WH_RECORD_CONTAINER_H

#include "record/feed.h"

typedef struct wh_container {
    const char *name;
    const char *magic;
    size_t state_size; /* the state starts zeroed */
    /* Reads the rest of the header, after the magic. */
    int (*open)(void *state, wh_feed *in, whdfs_error *err);
    /* Adds one record, with no line end, or gives WHDFS_END. May leave part of one on failure. */
    int (*next)(void *state, wh_buf *text, wh_feed *in, whdfs_error *err);
    /* Also after `open` failed. */
    void (*close)(void *state);
} wh_container;

extern const wh_container wh_sequence_file, wh_avro_file;

#endif
