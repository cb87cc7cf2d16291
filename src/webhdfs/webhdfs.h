/*
 * One cluster's operations. Paths are absolute and folded. Errors hold the cause
 * alone; callers add the operation and the path.
 */
#ifndef WH_WEBHDFS_WEBHDFS_H
#define WH_WEBHDFS_WEBHDFS_H

#include "config/settings.h"
#include "http/http.h"
#include "util/address.h"
#include "util/channel.h"
#include "util/clock.h"
#include "util/errand.h"
#include "util/throttle.h"

#include <whdfs/storage.h>

typedef struct wh_server_defaults {
    int64_t block_size;
    int64_t bytes_per_crc;
    int64_t trash_interval_minutes; /* -1 if the server does not tell */
    bool is_crc32;
} wh_server_defaults;

/* See namenodes.h. */
typedef struct wh_namenodes {
    atomic_size_t current;
    _Atomic int64_t trusted_until_ms;
    atomic_bool is_renewing;
    wh_errand election;
    _Atomic int64_t missed_ms;      /* when a standby was last found, but no active one */
    _Atomic int64_t await_until_ms; /* 0 unless there is an outage */
} wh_namenodes;

/* See datanodes.h. */
typedef struct wh_shunned {
    wh_address address;
    char ip[16]; /* empty if the name does not resolve */
    int64_t until_ms;
} wh_shunned;

/* See shortcuts.h. */
typedef struct wh_shortcut {
    char *address; /* "ORIGIN?PARAMETERS" */
    char *path;    /* that it was given for */
    int64_t until_ms;
    int uses;
    unsigned setbacks; /* the retry policy's count at that time */
} wh_shortcut;

/* Fill the first group, which is borrowed, and zero the rest. Threads may share one. */
typedef struct wh_webhdfs {
    wh_http *http;
    const wh_strings *endpoints;
    struct wh_login *login;
    const wh_settings *settings;
    const wh_retry_policy *retry;
    int64_t give_up_ms; /* no attempt starts this long after the first; time-outs add up */
    int64_t lease_timeout_ms;
    wh_throttle sent, received; /* of files' content */

    wh_namenodes namenodes;
    wh_shunned shunned[16];                 /* under the process lock */
    wh_shortcut shortcuts[16];              /* the same */
    _Atomic uint64_t missing_ops;           /* a bit for each op that the server does not know */
    atomic_bool takes_markup;               /* shown not to escape parameters for HTML */
    atomic_bool is_httpfs;                  /* known from the first upload on */
    _Atomic uint64_t known_directories[32]; /* see httpfs.c */
    atomic_bool has_sent_little;            /* in the last upload that ended */
    atomic_bool relays_data; /* the last upload went to the server itself, not a DataNode */
    bool has_defaults;       /* this and the next are under the process lock */
    wh_server_defaults defaults;
} wh_webhdfs;

/* queries.c */

/* The owner and group are kept in `names`, or are empty if that is NULL. */
int wh_webhdfs_stat(whdfs_status *out, wh_buf *names, wh_webhdfs *server, const char *path,
                    whdfs_error *err);
/* WHDFS_EBUSY while the file is open for writing. */
int wh_webhdfs_checksum(whdfs_checksum *out, wh_webhdfs *server, const char *path,
                        whdfs_error *err);
int wh_webhdfs_summary(whdfs_summary *out, wh_webhdfs *server, const char *path, whdfs_error *err);
/* Asked once. A server that cannot say has Hadoop's stock values. */
int wh_webhdfs_defaults(wh_server_defaults *out, wh_webhdfs *server, whdfs_error *err);
int wh_webhdfs_blocks(whdfs_block **out, size_t *count, wh_webhdfs *server, const char *path,
                      whdfs_error *err);
/* The offset at which each block ends. Free `ends`. */
int wh_webhdfs_block_ends(int64_t **ends, size_t *count, wh_webhdfs *server, const char *path,
                          whdfs_error *err);
int wh_webhdfs_is_open(bool *is_open, wh_webhdfs *server, const char *path, whdfs_error *err);

/* listing.c */

/* With a prefix, gives only longer names that start with it, without reading the rest. */
int wh_webhdfs_list(wh_cursor **out, wh_webhdfs *server, const char *path, const char *prefix,
                    whdfs_error *err);

/* changes.c */

int wh_webhdfs_mkdirs(wh_webhdfs *server, const char *path, unsigned mode, unsigned umask,
                      whdfs_error *err);
int wh_webhdfs_delete(wh_webhdfs *server, const char *path, unsigned flags, whdfs_error *err);
/* Here and below, a status that was `seen` spares a look-up, unless it is NULL or has no id. */
int wh_webhdfs_delete_seen(wh_webhdfs *server, const char *path, const whdfs_status *seen,
                           unsigned flags, whdfs_error *err);
int wh_webhdfs_set_owner(wh_webhdfs *server, const char *path, const char *owner, const char *group,
                         whdfs_error *err);
int wh_webhdfs_set_mode(wh_webhdfs *server, const char *path, unsigned mode, whdfs_error *err);
int wh_webhdfs_set_times(wh_webhdfs *server, const char *path, int64_t modified_ms,
                         int64_t accessed_ms, whdfs_error *err);
int wh_webhdfs_set_replication(wh_webhdfs *server, const char *path, unsigned replication,
                               whdfs_error *err);
int wh_webhdfs_truncate(bool *finished, wh_webhdfs *server, const char *path,
                        const whdfs_status *seen, int64_t length, whdfs_error *err);
/*
 * `seen` has the target, then each source. Without it the sources are temporaries of ours, so
 * after a lost reply their absence means done.
 */
int wh_webhdfs_concat(wh_webhdfs *server, const char *target, const wh_strings *sources,
                      const whdfs_status *const *seen, whdfs_error *err);
/* Waits until the file is closed and its length final. WHDFS_EBUSY after the lease time-out. */
int wh_webhdfs_await_close(wh_webhdfs *server, const char *path, whdfs_error *err);

/* rename.c */

/* Of the directory that holds a file while HttpFS replaces it. */
#define WH_ASIDE_PREFIX ".whdfs-old-"

int wh_webhdfs_rename(wh_webhdfs *server, const char *from, const char *to, unsigned flags,
                      whdfs_error *err);
/* Removes such a directory that a killed run has left, unless it holds the only copy. */
void wh_webhdfs_sweep_aside(wh_webhdfs *server, const char *aside);

/* data.c. Both make one attempt, since only their callers know how to go on. */

int wh_webhdfs_read(wh_inflow **out, wh_webhdfs *server, const char *path, const wh_read_spec *spec,
                    whdfs_error *err);
/* If this fails, nothing has changed. */
int wh_webhdfs_write(wh_outflow **out, wh_webhdfs *server, const char *path,
                     const wh_write_spec *spec, whdfs_error *err);

#endif
