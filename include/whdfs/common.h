/* Results, errors and the conventions of option structs. */
#ifndef WHDFS_COMMON_H
#define WHDFS_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WHDFS_API extern "C" __attribute__((visibility("default")))
#else
#define WHDFS_API __attribute__((visibility("default")))
#endif

#define WHDFS_VERSION "0.3.0"

/*
 * An options struct starts with its own size, which its _INIT macro sets, and
 * grows only at the end. A zero field means "the configured default". Where a
 * duration of zero or of no end makes sense, write one of these.
 */
#define WHDFS_NO_TIME INT64_C(-1)
#define WHDFS_FOREVER INT64_MAX

typedef enum whdfs_code {
    WHDFS_OK = 0,
    WHDFS_END, /* not a failure: an iterator has no more to give */
    WHDFS_ENOMEM,
    WHDFS_EINVAL,  /* a bad argument, name or setting */
    WHDFS_ECONFIG, /* a config file is unreadable, or names no cluster */
    WHDFS_ENOENT,
    WHDFS_EEXIST,
    WHDFS_ENOTDIR,
    WHDFS_EISDIR,
    WHDFS_ENOTEMPTY,
    WHDFS_EACCES,
    WHDFS_EAUTH,   /* the server does not accept who we say we are */
    WHDFS_ENOSPC,  /* a full disk or quota */
    WHDFS_ENOTSUP, /* this server or file cannot do that */
    WHDFS_EBUSY,   /* another writer holds the lease or lock */
    WHDFS_ESAFEMODE,
    WHDFS_EAGAIN,     /* the server asks for patience; nothing was changed */
    WHDFS_ENETWORK,   /* no connection, a broken one, or a time-out */
    WHDFS_EPROTOCOL,  /* the reply is not WebHDFS */
    WHDFS_ECORRUPT,   /* the data does not match its checksum, length or format */
    WHDFS_ECHANGED,   /* the file was replaced or rewritten while in use */
    WHDFS_EUNCERTAIN, /* a change may or may not have been made; do not repeat it blindly */
    WHDFS_ELIMIT,     /* input past a stated limit */
    WHDFS_ECANCELED,
    WHDFS_EIO /* any other failure of the server or the local disk */
} whdfs_code;

typedef struct whdfs_error {
    int code;
    unsigned cause_at;  /* message + cause_at is the cause without operation and path */
    char exception[64]; /* the server's name for the failure, or empty */
    char message[2048]; /* "operation path: cause"; may hold control characters from names */
} whdfs_error;

/* The version of the library in use. */
WHDFS_API const char *whdfs_version(void);

/* "ENOENT" for WHDFS_ENOENT, and so on. */
WHDFS_API const char *whdfs_code_name(int code);

/* Whether the cause may pass by itself, such as an outage or safe mode. */
WHDFS_API bool whdfs_code_is_transient(int code);

/* Frees a string that the library returned. */
WHDFS_API void whdfs_free(void *memory);

#endif
