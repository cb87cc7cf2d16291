/* Which files a reader's paths stand for, and where a renamed one has gone. */
#ifndef WH_READER_DISCOVER_H
#define WH_READER_DISCOVER_H

#include "fs/status.h"

/*
 * The files that a path or pattern names or holds, in order. Hidden and "_" names are
 * left out unless the pattern spells out their first character. WHDFS_ENOENT if it
 * matches nothing.
 */
int wh_discover_files(whdfs_list **out, whdfs_client *client, const char *pattern,
                      whdfs_error *err);

/* Stats a file, and if a rolling writer has renamed it, changes the place to its new name. */
int wh_discover_current(whdfs_status *out, wh_place *place, whdfs_error *err);

/* What identifies a file across renames within its directory. NULL if memory runs out. */
char *wh_discover_key(const char *path, const whdfs_status *status);

#endif
