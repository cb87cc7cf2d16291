/* The operations behind <whdfs/attributes.h>, on the terms of webhdfs.h. */
#ifndef WH_WEBHDFS_ATTRIBUTES_H
#define WH_WEBHDFS_ATTRIBUTES_H

#include "webhdfs/webhdfs.h"

#include <whdfs/attributes.h>

int wh_webhdfs_get_acl(char **out, wh_webhdfs *server, const char *path, whdfs_error *err);
int wh_webhdfs_change_acl(wh_webhdfs *server, const char *path, whdfs_acl_change change,
                          const char *entries, whdfs_error *err);
int wh_webhdfs_get_xattrs(whdfs_xattr **out, wh_webhdfs *server, const char *path, const char *name,
                          whdfs_error *err);
int wh_webhdfs_set_xattr(wh_webhdfs *server, const char *path, const whdfs_xattr *xattr,
                         whdfs_error *err);
int wh_webhdfs_remove_xattr(wh_webhdfs *server, const char *path, const char *name,
                            whdfs_error *err);
int wh_webhdfs_check_access(wh_webhdfs *server, const char *path, unsigned access,
                            whdfs_error *err);

#endif
