/* The operations behind <whdfs/storage.h>, snapshots and the trash, on the terms of webhdfs.h. */
#ifndef WH_WEBHDFS_STORAGE_H
#define WH_WEBHDFS_STORAGE_H

#include "webhdfs/webhdfs.h"

/* storage.c */

int wh_webhdfs_capacity(whdfs_capacity *out, wh_webhdfs *server, const char *path,
                        whdfs_error *err);
int wh_webhdfs_in_safe_mode(bool *out, wh_webhdfs *server, whdfs_error *err);
int wh_webhdfs_quotas(whdfs_quotas *out, wh_webhdfs *server, const char *path, whdfs_error *err);
int wh_webhdfs_ec_policy(char **out, wh_webhdfs *server, const char *path, whdfs_error *err);

/* retention.c */

int wh_webhdfs_create_snapshot(char **out, wh_webhdfs *server, const char *dir, const char *name,
                               whdfs_error *err);
int wh_webhdfs_rename_snapshot(wh_webhdfs *server, const char *dir, const char *from,
                               const char *to, whdfs_error *err);
int wh_webhdfs_delete_snapshot(wh_webhdfs *server, const char *dir, const char *name,
                               whdfs_error *err);

/* These three give WHDFS_ENOTSUP if the server cannot tell. */
int wh_webhdfs_trash_interval(int64_t *minutes, wh_webhdfs *server, whdfs_error *err);
int wh_webhdfs_trash_root(char **out, wh_webhdfs *server, const char *path, whdfs_error *err);
int wh_webhdfs_trash_roots(wh_strings *out, wh_webhdfs *server, whdfs_error *err);

#endif
