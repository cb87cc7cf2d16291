/*
 * One interface to a cluster and to the local disk. Errors here hold the cause
 * alone: the public function adds the operation and the caller's own path.
 */
#ifndef WH_FS_FS_H
#define WH_FS_FS_H

#include "config/cluster.h"
#include "config/settings.h"
#include "webhdfs/webhdfs.h"

#include <whdfs/listing.h>

typedef struct wh_fs wh_fs;

/* Each is as its namesake in webhdfs.h. */
typedef struct wh_fs_ops {
    int (*stat)(whdfs_status *out, wh_buf *names, wh_fs *fs, const char *path, whdfs_error *err);
    int (*list)(wh_cursor **out, wh_fs *fs, const char *path, const char *prefix, whdfs_error *err);
    int (*summary)(whdfs_summary *out, wh_fs *fs, const char *path, whdfs_error *err);
    int (*mkdirs)(wh_fs *fs, const char *path, unsigned mode, whdfs_error *err);
    int (*rename)(wh_fs *fs, const char *from, const char *to, unsigned flags, whdfs_error *err);
    int (*remove)(wh_fs *fs, const char *path, unsigned flags, whdfs_error *err);
    int (*set_owner)(wh_fs *fs, const char *path, const char *owner, const char *group,
                     whdfs_error *err);
    int (*set_mode)(wh_fs *fs, const char *path, unsigned mode, whdfs_error *err);
    int (*set_times)(wh_fs *fs, const char *path, int64_t modified_ms, int64_t accessed_ms,
                     whdfs_error *err);
    int (*truncate)(bool *finished, wh_fs *fs, const char *path, int64_t length, whdfs_error *err);
    int (*read)(wh_inflow **out, wh_fs *fs, const char *path, const wh_read_spec *spec,
                whdfs_error *err);
    int (*write)(wh_outflow **out, wh_fs *fs, const char *path, const wh_write_spec *spec,
                 whdfs_error *err);
} wh_fs_ops;

extern const wh_fs_ops wh_local_ops;
extern const wh_fs_ops wh_remote_ops;

/* Lives as long as its client. */
struct wh_fs {
    const wh_fs_ops *ops;
    whdfs_client *client;
    wh_cluster cluster;
    wh_webhdfs *server; /* NULL for the local disk, and for a view */
    bool is_mounted;    /* named by a mount table, so never a view itself */
    wh_fs *next;

    /* A view has one for each link and then the fallback: a shallow copy of what is mounted. */
    wh_fs *mounted;
    /* These are set in such a copy. */
    const wh_fs *view;
    const wh_mount *mount;
};

struct whdfs_client {
    whdfs_config *config;
    wh_settings settings;
    char *default_cluster; /* NULL for fs.defaultFS */
    char *user;
    char *proxy_user; /* whom `user` acts as, or NULL */
    atomic_bool canceled;
    atomic_uint setbacks;
    wh_retry_policy retry;
    wh_http_options http_options;

    /* Made on first use, under the process lock. */
    wh_http *http;
    wh_fs *default_fs;
    wh_fs *file_systems;
};

/* Where a caller's path leads. */
typedef struct wh_place {
    wh_fs *fs;
    char *path;
} wh_place;

/* The file system that a URI names, which may be a view unless it `is_mounted` in one. */
int wh_fs_find(wh_fs **out, whdfs_client *client, const wh_uri *uri, bool is_mounted,
               whdfs_error *err);

/* The place is on a cluster or the local disk, never on a view. */
int wh_place_find(wh_place *out, whdfs_client *client, const char *path, whdfs_error *err);
/* The same for an operation that only HDFS has; the local disk is WHDFS_ENOTSUP. */
int wh_place_find_hdfs(wh_place *out, whdfs_client *client, const char *path, whdfs_error *err);
/* The same for what is to be deleted or renamed; a mount point is WHDFS_EACCES. */
int wh_place_find_removable(wh_place *out, whdfs_client *client, const char *path,
                            whdfs_error *err);
/* The same for a caller that uses only stat, list and summary, which a view has too. */
int wh_place_find_listable(wh_place *out, whdfs_client *client, const char *path, whdfs_error *err);
/* Stops short of any mount, as for a pattern. */
int wh_place_find_named(wh_place *out, whdfs_client *client, const char *path, whdfs_error *err);
bool wh_place_is_mount_point(const wh_place *place);
/* For a caller that reaches all below a place through its `fs`, and would miss another mount. */
int wh_place_check_whole(const wh_place *place, whdfs_error *err);
/* Ends a public function: frees the place, and names the operation and path in a failure. */
int wh_place_leave(wh_place *place, int rc, const char *operation, const char *path,
                   whdfs_error *err);

/* "scheme://authority" as the caller named it, which may be a view. */
const char *wh_fs_uri(const wh_fs *fs);
/* `origin`, then what the caller would call `path`. NULL without memory. */
char *wh_fs_spell(const wh_fs *fs, const char *origin, const char *path);
/* Whether both are one file system, even under two names. */
bool wh_fs_same(const wh_fs *a, const wh_fs *b);
/* Whether a failure of this file system is worth another attempt at a transfer. */
bool wh_fs_may_recover(const wh_fs *fs, int code);
/* Whether a writer has the file open, as far as can be told. */
bool wh_fs_is_open(wh_fs *fs, const char *path);

/* The strings in the status are empty. */
static inline int wh_fs_stat(whdfs_status *out, wh_fs *fs, const char *path, whdfs_error *err)
{
    return fs->ops->stat(out, nullptr, fs, path, err);
}

#endif
