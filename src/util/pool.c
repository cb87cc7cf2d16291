#include "util/pool.h"

#include "util/clock.h"
#include "util/process.h"

#include <stdlib.h>

typedef struct queue {
    wh_job *first;
    wh_job *last;
    size_t count;
} queue;

struct wh_pool {
    unsigned generation;
    bool is_governed;
    const atomic_bool *heeded; /* by its maker */

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t offered;
    pthread_cond_t taken;
    pthread_cond_t returned;
    queue waiting;
    queue ended;
    wh_job slot;          /* stands in the queue for `task` */
    void (*task)(void *); /* the one task that waits for a worker, or NULL */
    void *argument;
    wh_governor governor;
    bool closing;
    size_t running;
    size_t started;
    pthread_t threads[];
};

static void push(queue *q, wh_job *job)
{
    *(q->count++ ? &q->last->next : &q->first) = job;
    q->last = job;
}

static wh_job *pop(queue *q)
{
    wh_job *job = q->count ? q->first : nullptr;

    if (job && --q->count)
        q->first = job->next;
    return job;
}

int wh_pool_new(wh_pool **out, size_t workers, whdfs_error *err)
{
    wh_pool *pool = *out = calloc(1, sizeof(*pool) + workers * sizeof(pthread_t));

    if (!pool)
        return wh_no_memory(err);
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->offered, nullptr);
    pthread_cond_init(&pool->taken, nullptr);
    pthread_cond_init(&pool->returned, nullptr);
    pool->heeded = wh_heeded();
    pool->generation = wh_process_generation();
    pool->governor.limit = pool->governor.most = workers;
    return WHDFS_OK;
}

int wh_pool_new_governed(wh_pool **out, size_t most_workers, whdfs_error *err)
{
    int rc = wh_pool_new(out, most_workers, err);

    if (!rc) {
        (*out)->is_governed = true;
        (*out)->governor = wh_governor_start(most_workers);
    }
    return rc;
}

void wh_pool_note(wh_pool *pool, int64_t started_us, int rc)
{
    int64_t elapsed_us = wh_clock_us() - started_us;

    if (!pool->is_governed)
        return;
    pthread_mutex_lock(&pool->lock);
    wh_governor_note(&pool->governor, elapsed_us, rc);
    pthread_mutex_unlock(&pool->lock);
}

/* The next two are called with the lock, and let go of it while they work. */
static void run_job(wh_pool *pool, wh_job *job)
{
    int64_t started_us = wh_clock_us();

    pthread_mutex_unlock(&pool->lock);
    wh_pool_note(pool, started_us, job->run(job));
    pthread_mutex_lock(&pool->lock);
    push(&pool->ended, job);
    pthread_cond_signal(&pool->returned);
}

static void run_task(wh_pool *pool)
{
    void (*task)(void *) = pool->task;
    void *argument = pool->argument;

    pool->task = nullptr;
    pthread_cond_signal(&pool->taken);
    pthread_mutex_unlock(&pool->lock);
    task(argument);
    pthread_mutex_lock(&pool->lock);
}

static void run_next(wh_pool *pool)
{
    wh_job *job = pop(&pool->waiting);

    pool->running++;
    if (job == &pool->slot)
        run_task(pool);
    else
        run_job(pool, job);
    pool->running--;
}

static void *work(void *shared)
{
    wh_pool *pool = shared;

    wh_heed(pool->heeded);
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        if (pool->waiting.count && pool->running < pool->governor.limit)
            run_next(pool);
        else if (pool->closing)
            break; /* what still waits is left to those that are running */
        else
            pthread_cond_wait(&pool->offered, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

/* Is called with the lock, and gives it up. */
static void offer(wh_pool *pool, wh_job *job, bool wants_thread)
{
    push(&pool->waiting, job);
    if (wants_thread &&
        pool->started < WH_MIN(pool->running + pool->waiting.count, pool->governor.limit) &&
        wh_thread_start(&pool->threads[pool->started], work, pool) == 0)
        pool->started++;
    if (!pool->started)
        run_next(pool);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->offered);
}

void wh_pool_run(wh_pool *pool, void (*task)(void *), void *argument)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->task)
        pthread_cond_wait(&pool->taken, &pool->lock);
    pool->task = task;
    pool->argument = argument;
    offer(pool, &pool->slot, true);
}

bool wh_pool_has_room(wh_pool *pool)
{
    bool has_room;

    pthread_mutex_lock(&pool->lock);
    has_room = pool->running + pool->waiting.count < pool->governor.limit;
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

void wh_pool_start(wh_pool *pool, wh_job *job)
{
    pthread_mutex_lock(&pool->lock);
    offer(pool, job, pool->governor.most > 1);
}

wh_job *wh_pool_collect(wh_pool *pool, bool wait)
{
    wh_job *job;

    pthread_mutex_lock(&pool->lock);
    while (!(job = pop(&pool->ended)) && wait && (pool->running || pool->waiting.count))
        pthread_cond_wait(&pool->returned, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return job;
}

bool wh_pool_is_inherited(const wh_pool *pool)
{
    return pool->generation != wh_process_generation();
}

void wh_pool_free(wh_pool *pool)
{
    if (pool && !wh_pool_is_inherited(pool)) {
        pthread_mutex_lock(&pool->lock);
        pool->closing = true;
        pthread_cond_broadcast(&pool->offered);
        pthread_mutex_unlock(&pool->lock);
        for (size_t i = 0; i < pool->started; i++)
            pthread_join(pool->threads[i], nullptr);
        pthread_cond_destroy(&pool->returned);
        pthread_cond_destroy(&pool->taken);
        pthread_cond_destroy(&pool->offered);
        pthread_mutex_destroy(&pool->lock);
    }
    free(pool);
}
