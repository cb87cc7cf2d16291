/* A bounded set of worker threads that start on demand. No task may wait on another. */
#ifndef WH_UTIL_POOL_H
#define WH_UTIL_POOL_H

#include "util/error.h"

typedef struct wh_pool wh_pool;

int wh_pool_new(wh_pool **out, size_t workers, whdfs_error *err);
/* Blocks while all workers are busy. If no thread can be had, the caller runs the task. */
void wh_pool_run(wh_pool *pool, void (*task)(void *), void *argument);
/* Waits for all tasks. */
void wh_pool_free(wh_pool *pool);

#endif
