#include "util/lineup.h"

#include "util/clock.h"

static int run_unless_needless(wh_job *self)
{
    wh_lined_job *job = (wh_lined_job *)self;
    const atomic_bool *heeded = wh_heed(job->is_needless);
    int rc = job->run(job);

    wh_heed(heeded);
    return rc;
}

void wh_lineup_start(wh_lineup *lineup, wh_pool *pool, wh_lined_job *job,
                     int (*run)(wh_lined_job *self))
{
    *job = (wh_lined_job){{.run = run_unless_needless}, run, .is_needless = &lineup->is_needless};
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
