/* Filling a whdfs_error. State the cause where it is found; callers add context. */
#ifndef WH_UTIL_ERROR_H
#define WH_UTIL_ERROR_H

#include <whdfs/common.h>

#define WH_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define WH_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WH_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WH_MAX(a, b) ((a) > (b) ? (a) : (b))

void wh_error_set(whdfs_error *err, int code, const char *format, ...) WH_PRINTF(3);
int wh_error_set_errno(whdfs_error *err, const char *format, ...) WH_PRINTF(2);
void wh_error_prefix(whdfs_error *err, const char *format, ...) WH_PRINTF(2);
void wh_error_suffix(whdfs_error *err, const char *format, ...) WH_PRINTF(2);

/* These yield the code, as macros so that the static analyser sees it. `err` may be NULL. */
#define wh_fail(err, code, ...) (wh_error_set(err, code, __VA_ARGS__), (code))
#define wh_no_memory(err) wh_fail(err, WHDFS_ENOMEM, "out of memory")
#define wh_canceled(err) wh_fail(err, WHDFS_ECANCELED, "canceled")

/* "context: strerror(errno)", with the code that fits errno, which it leaves alone. */
#define wh_fail_errno(err, ...) wh_as_failure(wh_error_set_errno(err, __VA_ARGS__))

/* Puts "context: " before the message if `rc`, a variable, is a failure. */
#define wh_wrap(err, rc, ...) ((rc) > WHDFS_END ? wh_error_prefix(err, __VA_ARGS__) : (void)0, (rc))

static inline int wh_as_failure(int code)
{
    return code > WHDFS_END ? code : WHDFS_EIO;
}

/* Keeps the message and changes the code. */
static inline int wh_recode(whdfs_error *err, int code)
{
    if (err)
        err->code = code;
    return code;
}

/* Hands on a failure that was caught in `from`, if `rc` is one. */
static inline int wh_pass(whdfs_error *err, int rc, const whdfs_error *from)
{
    if (err && rc > WHDFS_END)
        *err = *from;
    return rc;
}

/* Copies a caller's options over a zeroed struct of our own size. `given` may be NULL. */
int wh_options_copy(void *ours, size_t our_size, const void *given, whdfs_error *err);

/* A flag that this version lacks might be one that keeps data safe, so it is not ignored. */
int wh_check_flags(uint64_t flags, uint64_t known, whdfs_error *err);

/* A duration from an options struct: 0 is the default and WHDFS_NO_TIME is zero. */
static inline int64_t wh_duration_or(int64_t given, int64_t otherwise)
{
    return given ? WH_MAX(given, 0) : otherwise;
}

#endif
