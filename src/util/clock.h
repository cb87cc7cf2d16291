/* Time, waiting and backing off. */
#ifndef WH_UTIL_CLOCK_H
#define WH_UTIL_CLOCK_H

#include "util/error.h"

#include <stdatomic.h>

/* How often a wait looks at its cancel flag. */
enum { WH_CANCEL_POLL_MS = 50 };

int64_t wh_wall_ms(void);
/* Never goes back. */
int64_t wh_clock_ms(void);
int64_t wh_clock_us(void);
/* On the clock of wh_clock_ms; WHDFS_FOREVER stays itself. */
int64_t wh_deadline(int64_t from_ms, int64_t duration_ms);

/*
 * Once this flag is set, the calling thread's sleeps and requests end as if canceled, as do those
 * of a pool that it has made since. Gives the flag that it heeded before, to be put back.
 */
const atomic_bool *wh_heed(const atomic_bool *is_needless);
/* Or NULL. */
const atomic_bool *wh_heeded(void);
bool wh_is_needless(void);

int wh_sleep(int64_t duration_ms, const atomic_bool *canceled, whdfs_error *err);

typedef struct wh_retry_policy {
    int64_t attempts;
    int64_t delay_ms;
    int64_t max_delay_ms;
    const atomic_bool *canceled;
    atomic_uint *setbacks; /* counts pauses and failed transfers, of all who share the policy */
} wh_retry_policy;

/* Start as {.policy = policy}. */
typedef struct wh_retry {
    const wh_retry_policy *policy;
    int64_t failures;
} wh_retry;

/* Sleeps for a doubling, capped, jittered time. */
int wh_retry_pause(wh_retry *retry, whdfs_error *err);
/* Pauses and gives WHDFS_OK if another attempt is allowed; else gives `failure` back. */
int wh_retry_after(wh_retry *retry, int failure, whdfs_error *err);

#endif
