/* Jobs that run side by side on a pool, and are taken back in the order of their start. */
#ifndef WH_UTIL_LINEUP_H
#define WH_UTIL_LINEUP_H

#include "util/pool.h"

#include <stdatomic.h>

/* Of files that are opened before their turn. A larger one would keep a DataNode waiting. */
enum { WH_FILES_AHEAD = 16, WH_FILE_AHEAD_SIZE = 4 << 20 };

/* Embed it as a first member. Lineups may share a pool, but not with plain jobs. */
typedef struct wh_lined_job {
    wh_job job; /* this and the rest are the lineup's own */
    int (*run)(struct wh_lined_job *self);
    const atomic_bool *is_needless;
    struct wh_lined_job *behind;
    bool has_ended;
} wh_lined_job;

/* Starts zeroed. */
typedef struct wh_lineup {
    wh_lined_job *first;
    wh_lined_job *last;
    size_t count;
    atomic_bool is_needless; /* once it is set, the jobs give up */
} wh_lineup;

/* `run` is as for a wh_job. */
void wh_lineup_start(wh_lineup *lineup, wh_pool *pool, wh_lined_job *job,
                     int (*run)(wh_lined_job *self));
/* Waits for the first, which must exist. */
wh_lined_job *wh_lineup_take(wh_lineup *lineup, wh_pool *pool);

#endif
