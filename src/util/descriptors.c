#include "util/descriptors.h"

#include "util/error.h"

#include <sys/resource.h>

/* A worker has a file and up to three curl handles, each with a socket and a pair to wake it. */
enum { BASE = 24, PER_WORKER = 10 };

int64_t wh_workers_that_fit(int64_t wanted)
{
    return WH_MAX(WH_MIN(wanted, wh_spare_descriptors(0) / PER_WORKER), 1);
}

int64_t wh_spare_descriptors(int64_t workers)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};

    getrlimit(RLIMIT_NOFILE, &limit);
    return WH_MAX((int64_t)WH_MIN(limit.rlim_cur, INT32_MAX) - BASE - workers * PER_WORKER, 0);
}
