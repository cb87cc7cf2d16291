/* What both file-system back ends hand out. Each implementation embeds one as its first member. */
#ifndef WH_UTIL_CHANNEL_H
#define WH_UTIL_CHANNEL_H

#include "util/buf.h"

#include <whdfs/files.h>

typedef struct wh_inflow wh_inflow;
struct wh_inflow {
    /* A count of 0 is the end. */
    int (*read)(size_t *count, wh_inflow *self, void *buffer, size_t size, whdfs_error *err);
    void (*close)(wh_inflow *self);
};

typedef struct wh_read_spec {
    int64_t offset;
    int64_t length;   /* -1 for all that is visible, which in an open file may pass its length */
    int64_t expected; /* how many bytes are likely to come; 0 if unknown */
} wh_read_spec;

/* Once one is open, any failure may leave some of the bytes stored. */
typedef struct wh_outflow wh_outflow;
struct wh_outflow {
    int (*write)(wh_outflow *self, const void *data, size_t size, whdfs_error *err);
    /* Gives the verdict. */
    int (*finish)(wh_outflow *self, whdfs_error *err);
    /* Without a finish, this breaks the transfer off so that it cannot pass for complete. */
    void (*close)(wh_outflow *self);
};

/* How an outflow is to be opened. Zero leaves a choice to the server. */
typedef struct wh_write_spec {
    int64_t length; /* -1 if unknown */
    int64_t block_size;
    unsigned replication;
    unsigned mode;
    unsigned umask;
    bool append;
    bool overwrite;
    bool make_parents;
    bool has_parent; /* so a server that would make it unasked need not be held back */
    bool sync;
    bool is_watched; /* no data follows until the server is seen to have made the file */
} wh_write_spec;

typedef struct wh_cursor wh_cursor;
struct wh_cursor {
    /* WHDFS_END after the last. `path` is left unset, and a file lists as itself, with no name. */
    int (*next)(whdfs_status *entry, wh_cursor *self, whdfs_error *err);
    void (*close)(wh_cursor *self);
};

/* Moves the owner and group into `names`, or drops them if that is NULL. Drops the path. */
int wh_status_keep_names(whdfs_status *status, wh_buf *names, whdfs_error *err);

enum {
    /* The source is a temporary of our own, so after a lost reply its absence means done. */
    WH_RENAME_OWN_SOURCE = 1 << 8,
    /* With that: but only if the destination is there, since others may remove the directory. */
    WH_RENAME_NEEDS_PROOF = 1 << 11,
    /* The destination has the source's name, and its parent exists. */
    WH_RENAME_KEEPS_NAME = 1 << 9,
    /* The server checks that the user could delete the whole tree. */
    WH_RENAME_TO_TRASH = 1 << 10,
    /* The path is a temporary of our own: worth one try even after a cancel. */
    WH_DELETE_OWN = 1 << 8
};

#endif
