#include "util/clock.h"

#include "util/os.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>
#include <time.h>

#define TRIED " (tried "

static thread_local const atomic_bool *heeded;

static int64_t read_clock_us(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t wh_wall_ms(void)
{
    return read_clock_us(CLOCK_REALTIME) / 1000;
}

int64_t wh_clock_ms(void)
{
    return wh_clock_us() / 1000;
}

int64_t wh_clock_us(void)
{
    return read_clock_us(CLOCK_MONOTONIC);
}

int64_t wh_deadline(int64_t from_ms, int64_t duration_ms)
{
    int64_t sum;

    return ckd_add(&sum, from_ms, duration_ms) || duration_ms == WHDFS_FOREVER ? WHDFS_FOREVER
                                                                               : sum;
}

const atomic_bool *wh_heed(const atomic_bool *is_needless)
{
    const atomic_bool *before = heeded;

    heeded = is_needless;
    return before;
}

const atomic_bool *wh_heeded(void)
{
    return heeded;
}

bool wh_is_needless(void)
{
    return heeded && *heeded;
}

int wh_sleep(int64_t duration_ms, const atomic_bool *canceled, whdfs_error *err)
{
    int64_t end = wh_deadline(wh_clock_ms(), duration_ms);

    while (!*canceled && !wh_is_needless()) {
        int64_t left = end - wh_clock_ms();

        if (left <= 0)
            return WHDFS_OK;
        nanosleep(&(struct timespec){.tv_nsec = WH_MIN(left, WH_CANCEL_POLL_MS) * 1000000},
                  nullptr);
    }
    return wh_canceled(err);
}

int wh_retry_pause(wh_retry *retry, whdfs_error *err)
{
    const wh_retry_policy *policy = retry->policy;
    int64_t delay = WH_MIN(policy->delay_ms, policy->max_delay_ms);

    for (int64_t i = WH_MIN(retry->failures, 62); i > 0; i--)
        delay = delay > policy->max_delay_ms / 2 ? policy->max_delay_ms : delay * 2;
    retry->failures++;
    ++*policy->setbacks;
    /* Thousands of hosts lose one NameNode in the same moment; they must not return together. */
    delay -= (int64_t)(wh_os_random() % (uint64_t)(delay / 2 + 1));
    return wh_sleep(delay, policy->canceled, err);
}

int wh_retry_after(wh_retry *retry, int failure, whdfs_error *err)
{
    if (retry->failures + 1 < retry->policy->attempts)
        return wh_retry_pause(retry, err);
    if (retry->failures && err && !strstr(err->message, TRIED))
        wh_error_suffix(err, TRIED "%" PRId64 " times)", retry->failures + 1);
    return failure;
}
