/*
 * A new file on its way to its name. Everything that stores a whole file uses this.
 *
 * (1) Its bytes go to a hidden name that no other attempt uses, so a request that
 *     arrives late cannot touch a later attempt's file.
 * (2) It gets its name by one rename, and only after it has been verified.
 * (3) Nobody else removes a recent draft, so after a lost reply to that rename,
 *     the draft's absence means that it was published. A daemon, whose consumers may
 *     take the file at once, relies on that alone; others also look for the target.
 */
#ifndef WH_TRANSFER_DRAFT_H
#define WH_TRANSFER_DRAFT_H

#include "transfer/verify.h"

#include <whdfs/stream.h>

/* Drafts with this prefix are swept by age. A daemon's own have another. */
#define WH_DRAFT_PREFIX ".whdfs-tmp-"
/* After the prefix, this marks what a later run may go on with, and gives the format's version. */
#define WH_RESUME_MARK "v1-"

enum {
    WH_CREATE_FLAGS =
        WHDFS_OVERWRITE | WHDFS_MAKE_PARENTS | WHDFS_NO_VERIFY | WHDFS_SYNC | WHDFS_IN_PLACE
};

typedef struct wh_draft_plan {
    wh_fs *fs;
    const char *target;
    const char *dir;    /* for the hidden name; default: the target's own */
    const char *prefix; /* default: WH_DRAFT_PREFIX */
    int64_t length;     /* -1 if unknown */
    whdfs_create_options options;
    bool has_parent;  /* the caller has just seen the directory */
    bool is_patient;  /* the caller has no retries of its own, so opening makes them */
    const char *path; /* a whole hidden name, for one attempt; default: a random one */
    bool is_watched;  /* see wh_write_spec */
} wh_draft_plan;

/* Starts zeroed, and may be closed in any state. */
typedef struct wh_draft {
    wh_draft_plan plan; /* its strings are borrowed */
    char *path;         /* NULL once there is nothing to remove */
    wh_outflow *flow;
    bool verify;
    wh_digest digest;
} wh_draft;

/* One attempt. If it fails, nothing was created. */
int wh_draft_open(wh_draft *draft, const wh_draft_plan *plan, whdfs_error *err);
int wh_draft_write(wh_draft *draft, const void *data, size_t size, whdfs_error *err);
/* Ends the data and verifies it. */
int wh_draft_finish(wh_draft *draft, whdfs_error *err);
/* May be called again after a failure. */
int wh_draft_publish(wh_draft *draft, whdfs_error *err);
/* In place of that: leaves the file under a name in a hidden directory of the caller's. */
int wh_draft_stage(wh_draft *draft, const char *staged, whdfs_error *err);
/* In place of that: leaves the file where it is, and hands over its path. */
char *wh_draft_keep(wh_draft *draft);
/* Removes the file unless it was published. May be called again after a failure. */
int wh_draft_discard(wh_draft *draft, whdfs_error *err);
/* The same, but gives up after a failure. */
void wh_draft_close(wh_draft *draft);

/* The hidden name with this mark and number, or NULL when memory runs out. */
char *wh_draft_path(const wh_draft_plan *plan, const char *mark, uint64_t number);
/* How the file will be made. */
wh_write_spec wh_draft_spec(const wh_draft_plan *plan);

/* Opens a flow, and tries again after each failure that may pass, since none changes anything. */
int wh_write_patiently(wh_outflow **out, wh_fs *fs, const char *path, const wh_write_spec *spec,
                       whdfs_error *err);

/* Whether a new draft might succeed where one failed with this code. */
bool wh_draft_may_recover(const wh_fs *fs, int code);

/* Refuses early a target that the publishing would refuse after all the work. */
int wh_draft_check_target(wh_fs *fs, const char *target, uint64_t flags, whdfs_error *err);

/* Removes what killed runs left in `dir` longer ago than whdfs.temp.max-age. Best effort. */
void wh_draft_sweep(wh_fs *fs, const char *dir);
bool wh_draft_needs_sweep(wh_fs *fs, const char *dir);

/* The block size and CRCs that a new file will have, if it is made with that block size. */
int wh_layout_of_new_file(wh_layout *out, wh_fs *fs, int64_t block_size, whdfs_error *err);

#endif
