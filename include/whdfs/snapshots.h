/* Snapshots of a directory where an administrator has allowed them. */
#ifndef WHDFS_SNAPSHOTS_H
#define WHDFS_SNAPSHOTS_H

#include <whdfs/client.h>

/*
 * With `name` NULL the server names it after the time. `out` gets its absolute
 * path, "DIR/.snapshot/NAME"; free that with whdfs_free.
 */
WHDFS_API int whdfs_create_snapshot(char **out, whdfs_client *client, const char *dir,
                                    const char *name, whdfs_error *err);
WHDFS_API int whdfs_rename_snapshot(whdfs_client *client, const char *dir, const char *from,
                                    const char *to, whdfs_error *err);
WHDFS_API int whdfs_delete_snapshot(whdfs_client *client, const char *dir, const char *name,
                                    whdfs_error *err);

#endif
