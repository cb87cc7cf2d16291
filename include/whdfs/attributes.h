/* Access control lists, extended attributes and access checks. Only clusters have the first two. */
#ifndef WHDFS_ATTRIBUTES_H
#define WHDFS_ATTRIBUTES_H

#include <whdfs/files.h>

/*
 * The whole list, with the entries that the mode stands for, in the form that
 * WHDFS_ACL_SET takes: "user::rwx,user:ann:r-x,group::r-x,mask::r-x,other::---",
 * then any entries that start with "default:". Free it with whdfs_free.
 */
WHDFS_API int whdfs_get_acl(char **out, whdfs_client *client, const char *path, whdfs_error *err);

typedef enum whdfs_acl_change {
    WHDFS_ACL_SET,
    WHDFS_ACL_MODIFY,
    WHDFS_ACL_REMOVE, /* entries have no permissions: "user:ann:" */
    WHDFS_ACL_REMOVE_DEFAULT,
    WHDFS_ACL_REMOVE_ALL
} whdfs_acl_change;

/* The last two changes ignore `entries`. */
WHDFS_API int whdfs_change_acl(whdfs_client *client, const char *path, whdfs_acl_change change,
                               const char *entries, whdfs_error *err);

typedef struct whdfs_xattr {
    const char *name;           /* with its namespace, such as "user.origin" */
    const unsigned char *value; /* when read, a NUL follows it */
    size_t size;
} whdfs_xattr;

/*
 * The attribute `name`, or with NULL all that the user may see. A NULL name ends
 * the array. Free it with whdfs_free, which frees the names and values too.
 */
WHDFS_API int whdfs_get_xattrs(whdfs_xattr **out, whdfs_client *client, const char *path,
                               const char *name, whdfs_error *err);
/* Creates or replaces. */
WHDFS_API int whdfs_set_xattr(whdfs_client *client, const char *path, const whdfs_xattr *xattr,
                              whdfs_error *err);
WHDFS_API int whdfs_remove_xattr(whdfs_client *client, const char *path, const char *name,
                                 whdfs_error *err);

enum { WHDFS_MAY_EXECUTE = 1, WHDFS_MAY_WRITE = 2, WHDFS_MAY_READ = 4 };

/* WHDFS_EACCES unless the user may do all of `access`. */
WHDFS_API int whdfs_check_access(whdfs_client *client, const char *path, unsigned access,
                                 whdfs_error *err);

#endif
