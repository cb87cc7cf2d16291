/*
 * Hadoop's trash. It is on if the server's fs.trash.interval is above zero, or
 * else the client's.
 */
#ifndef WHDFS_TRASH_H
#define WHDFS_TRASH_H

#include <whdfs/client.h>

/*
 * Moves a file or tree to the user's trash, and gives its URI there; free that
 * with whdfs_free. If the trash is off, or the path is already in it, this
 * changes nothing and succeeds with NULL.
 */
WHDFS_API int whdfs_trash(char **out, whdfs_client *client, const char *path, whdfs_error *err);

enum { WHDFS_EXPUNGE_ALL = 1 << 0 };

/*
 * In each of the user's trash directories on the cluster of `path`, deletes the
 * checkpoints that are older than the interval, and makes a checkpoint of what
 * came since the last. WHDFS_EXPUNGE_ALL deletes all of both.
 */
WHDFS_API int whdfs_expunge(whdfs_client *client, const char *path, unsigned flags,
                            whdfs_error *err);

#endif
