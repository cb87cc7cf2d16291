/*
 * A directory read a slice at a time, so that its size does not matter. The small
 * subdirectories that come next are listed ahead on a pool, which hides the round trips.
 */
#ifndef WH_TRANSFER_SLICES_H
#define WH_TRANSFER_SLICES_H

#include "fs/fs.h"
#include "util/lineup.h"

enum { WH_LISTINGS_AHEAD = 32 };

/* Fill the first group, which is borrowed, and zero the rest. One thread uses it and the pool. */
typedef struct wh_slices {
    const wh_place *dir;
    const char *shown;
    wh_pool *pool;
    bool (*filter)(const whdfs_status *entry, void *context); /* or NULL */
    void *context;

    whdfs_list *entries;
    bool is_last;
    wh_cursor *cursor;
    wh_lineup early; /* in the order of `entries` */
    size_t scanned;
} wh_slices;

/* Reads the first slice. The directory is the entry that `parent`, unless NULL, has just given. */
int wh_slices_open(wh_slices *slices, wh_slices *parent, whdfs_error *err);
int wh_slices_read_next(wh_slices *slices, whdfs_error *err);
/* Take the entries of a slice in order. Each is borrowed until the next call. */
const whdfs_status *wh_slices_get(wh_slices *slices, size_t index);
/* Also after a failure. */
void wh_slices_close(wh_slices *slices);

#endif
