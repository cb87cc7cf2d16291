#include "util/pool.h"

#include "util/process.h"

#include <stdlib.h>

struct wh_pool {
    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t offered;
    pthread_cond_t taken;
    void (*task)(void *); /* the one task that waits for a worker, or NULL */
    void *argument;
    bool closing;
    size_t idle;
    size_t started;
    size_t limit;
    pthread_t threads[];
};

int wh_pool_new(wh_pool **out, size_t workers, whdfs_error *err)
{
    wh_pool *pool = *out = calloc(1, sizeof(*pool) + workers * sizeof(pthread_t));

    if (!pool)
        return wh_no_memory(err);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->offered, NULL);
    pthread_cond_init(&pool->taken, NULL);
    pool->limit = workers;
    return WHDFS_OK;
}

static void *work(void *shared)
{
    wh_pool *pool = shared;

    pthread_mutex_lock(&pool->lock);
    while (pool->task || !pool->closing) {
        void (*task)(void *) = pool->task;
        void *argument = pool->argument;

        if (!task) {
            pool->idle++;
            pthread_cond_wait(&pool->offered, &pool->lock);
            pool->idle--;
            continue;
        }
        pool->task = NULL;
        pthread_cond_signal(&pool->taken);
        pthread_mutex_unlock(&pool->lock);
        task(argument);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void wh_pool_run(wh_pool *pool, void (*task)(void *), void *argument)
{
    bool has_workers;

    pthread_mutex_lock(&pool->lock);
    while (pool->task)
        pthread_cond_wait(&pool->taken, &pool->lock);
    if (!pool->idle && pool->started < pool->limit &&
        wh_thread_start(&pool->threads[pool->started], work, pool) == 0)
        pool->started++;
    if ((has_workers = pool->started > 0)) {
        pool->task = task;
        pool->argument = argument;
        pthread_cond_signal(&pool->offered);
    }
    pthread_mutex_unlock(&pool->lock);
    if (!has_workers)
        task(argument);
}

void wh_pool_free(wh_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->offered);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->taken);
    pthread_cond_destroy(&pool->offered);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
