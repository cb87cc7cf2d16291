#include "util/lineup.h"

void wh_lineup_start(wh_lineup *lineup, wh_pool *pool, wh_lined_job *job)
{
    job->behind = nullptr;
    job->has_ended = false;
    *(lineup->count++ ? &lineup->last->behind : &lineup->first) = job;
    lineup->last = job;
    wh_pool_start(pool, &job->job);
}

wh_lined_job *wh_lineup_take(wh_lineup *lineup, wh_pool *pool)
{
    wh_lined_job *job = lineup->first;

    while (!job->has_ended)
        ((wh_lined_job *)wh_pool_collect(pool, true))->has_ended = true;
    lineup->first = job->behind;
    lineup->count--;
    return job;
}
