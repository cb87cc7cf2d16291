#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = sizeof(((whdfs_error *)0)->message), CONTEXT_SIZE = 640 };

static const char *const code_names[] = {
    [WHDFS_OK] = "OK",
    [WHDFS_END] = "END",
    [WHDFS_ENOMEM] = "ENOMEM",
    [WHDFS_EINVAL] = "EINVAL",
    [WHDFS_ECONFIG] = "ECONFIG",
    [WHDFS_ENOENT] = "ENOENT",
    [WHDFS_EEXIST] = "EEXIST",
    [WHDFS_ENOTDIR] = "ENOTDIR",
    [WHDFS_EISDIR] = "EISDIR",
    [WHDFS_ENOTEMPTY] = "ENOTEMPTY",
    [WHDFS_EACCES] = "EACCES",
    [WHDFS_EAUTH] = "EAUTH",
    [WHDFS_ENOSPC] = "ENOSPC",
    [WHDFS_ENOTSUP] = "ENOTSUP",
    [WHDFS_EBUSY] = "EBUSY",
    [WHDFS_ESAFEMODE] = "ESAFEMODE",
    [WHDFS_EAGAIN] = "EAGAIN",
    [WHDFS_ENETWORK] = "ENETWORK",
    [WHDFS_EPROTOCOL] = "EPROTOCOL",
    [WHDFS_ECORRUPT] = "ECORRUPT",
    [WHDFS_ECHANGED] = "ECHANGED",
    [WHDFS_EUNCERTAIN] = "EUNCERTAIN",
    [WHDFS_ELIMIT] = "ELIMIT",
    [WHDFS_ECANCELED] = "ECANCELED",
    [WHDFS_EIO] = "EIO",
};

const char *whdfs_version(void)
{
    return WHDFS_VERSION;
}

const char *whdfs_code_name(int code)
{
    return code >= 0 && (size_t)code < WH_COUNT(code_names) ? code_names[code] : "unknown";
}

bool whdfs_code_is_transient(int code)
{
    return code == WHDFS_EBUSY || code == WHDFS_ESAFEMODE || code == WHDFS_EAGAIN ||
           code == WHDFS_ENETWORK || code == WHDFS_EPROTOCOL;
}

void whdfs_free(void *memory)
{
    free(memory);
}

static int code_of_errno(int number)
{
    switch (number) {
    case ENOMEM:
        return WHDFS_ENOMEM;
    case EINVAL:
    case ENAMETOOLONG:
        return WHDFS_EINVAL;
    case ENOENT:
        return WHDFS_ENOENT;
    case EEXIST:
        return WHDFS_EEXIST;
    case ENOTDIR:
        return WHDFS_ENOTDIR;
    case EISDIR:
        return WHDFS_EISDIR;
    case ENOTEMPTY:
        return WHDFS_ENOTEMPTY;
    case EACCES:
    case EPERM:
    case EROFS:
        return WHDFS_EACCES;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return WHDFS_ENOSPC;
    case ENOTSUP:
    case EXDEV:
        return WHDFS_ENOTSUP;
    case EWOULDBLOCK:
        return WHDFS_EBUSY;
    default:
        return WHDFS_EIO;
    }
}

void wh_error_set(whdfs_error *err, int code, const char *format, ...)
{
    char message[MESSAGE_SIZE]; /* an argument may be the old message */
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    memcpy(err->message, message, strlen(message) + 1);
    err->code = code;
    err->cause_at = 0;
    err->exception[0] = '\0';
}

/* A long context is cut short, and outer contexts are dropped, so that the cause survives. */
static void add_prefix(whdfs_error *err, const char *format, va_list args)
{
    char context[CONTEXT_SIZE];
    size_t old_length = strlen(err->message);
    size_t length;

    if (vsnprintf(context, sizeof(context), format, args) >= CONTEXT_SIZE)
        memcpy(context + CONTEXT_SIZE - sizeof("..."), "...", sizeof("..."));
    length = strlen(context) + 2;
    if (length + old_length >= MESSAGE_SIZE) {
        if (err->cause_at)
            return;
        old_length = MESSAGE_SIZE - 1 - length;
    }
    memmove(err->message + length, err->message, old_length);
    err->message[length + old_length] = '\0';
    memcpy(err->message, context, length - 2);
    err->message[length - 2] = ':';
    err->message[length - 1] = ' ';
    err->cause_at += (unsigned)length;
}

void wh_error_prefix(whdfs_error *err, const char *format, ...)
{
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    add_prefix(err, format, args);
    va_end(args);
}

void wh_error_suffix(whdfs_error *err, const char *format, ...)
{
    va_list args;
    size_t length;

    if (!err)
        return;
    length = strlen(err->message);
    va_start(args, format);
    vsnprintf(err->message + length, MESSAGE_SIZE - length, format, args);
    va_end(args);
}

int wh_error_set_errno(whdfs_error *err, const char *format, ...)
{
    int number = errno;
    va_list args;

    if (err) {
        wh_error_set(err, code_of_errno(number), "%s", strerror(number));
        va_start(args, format);
        add_prefix(err, format, args);
        va_end(args);
    }
    errno = number;
    return code_of_errno(number);
}

int wh_options_copy(void *ours, size_t our_size, const void *given, whdfs_error *err)
{
    size_t size;

    memset(ours, 0, our_size);
    if (!given)
        return WHDFS_OK;
    memcpy(&size, given, sizeof(size));
    if (size < sizeof(size))
        return wh_fail(err, WHDFS_EINVAL, "the options have no size; start from their _INIT macro");
    for (size_t i = our_size; i < size; i++)
        if (((const char *)given)[i])
            return wh_fail(err, WHDFS_EINVAL, "the options use a field that whdfs %s lacks",
                           WHDFS_VERSION);
    memcpy(ours, given, WH_MIN(size, our_size));
    return WHDFS_OK;
}

int wh_check_flags(uint64_t flags, uint64_t known, whdfs_error *err)
{
    if (flags & ~known)
        return wh_fail(err, WHDFS_EINVAL, "this call has no flag 0x%llx in whdfs %s",
                       (unsigned long long)(flags & ~known), WHDFS_VERSION);
    return WHDFS_OK;
}
