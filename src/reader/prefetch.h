/*
 * The next few small files of a list, opened on other threads, which hides their round trips.
 * Their bytes wait in the sockets. A failure is dropped: the file meets it again in its turn.
 */
#ifndef WH_READER_PREFETCH_H
#define WH_READER_PREFETCH_H

#include "reader/content.h"
#include "util/lineup.h"

/* Starts zeroed. */
typedef struct wh_prefetch {
    wh_pool *pool;
    wh_lineup files;
} wh_prefetch;

bool wh_prefetch_has_room(const wh_prefetch *prefetch, const whdfs_client *client);
/* `index` grows from call to call. `end` is as for wh_content_open, with which it is read whole. */
void wh_prefetch_add(wh_prefetch *prefetch, whdfs_client *client, const whdfs_status *file,
                     size_t index, int64_t end);
/* Gives that file's source, if it has been opened, to the content. Drops those before it. */
void wh_prefetch_hand_over(wh_prefetch *prefetch, size_t index, wh_content *content);
void wh_prefetch_clear(wh_prefetch *prefetch);

#endif
