/*
 * The copier's insides. The caller's thread walks the source; workers do all that touches the
 * target. A directory is made by the first worker that needs it, and finished by the last.
 */
#ifndef WH_TRANSFER_COPIER_H
#define WH_TRANSFER_COPIER_H

#include "transfer/copy_file.h"
#include "util/pool.h"
#include "util/writers.h"

#include <pthread.h>
#include <whdfs/copy.h>

/* A file or directory to copy. It keeps its parent alive. */
typedef struct wh_item {
    whdfs_copier *copier;
    whdfs_status *status;
    wh_place from;
    wh_place to;
    char *to_shown;
    struct wh_item *parent;
    bool is_behind_link; /* removing it would reach outside the source */
    bool sweeps;         /* it sees to the directory that holds its target */
    bool is_first;       /* the copier had nothing before it */

    /* Of a file. */
    int64_t copied;
    size_t memory;
    wh_pool *sweeper; /* only looks, since the item's own draft could pass for an old one */
    bool needs_sweep;
    struct wh_item *next_staged;

    /* Of a directory. */
    atomic_size_t holders; /* its children, and the walk while it is inside */
    pthread_mutex_t making;
    _Atomic enum { WH_UNMADE, WH_MADE, WH_UNMAKEABLE } state;
    bool is_new;
    bool is_cut_short; /* its listing failed, which has been reported */
    bool wants_stage;
    struct wh_staging *staging;
} wh_item;

struct whdfs_copier {
    whdfs_client *client;
    whdfs_copy_options options;
    wh_pool *pool;
    wh_pool *listers;
    bool is_governed; /* no number of workers was asked for */
    wh_place last_swept;

    pthread_mutex_t lock; /* guards all below, and the callbacks */
    pthread_cond_t memory_freed;
    size_t memory; /* that the files in hand may take */
    whdfs_error first_failure;
    whdfs_error outage;
    unsigned failures_in_a_row;
    wh_writers writers;
};

/* copy_item.c */

void wh_copier_report(whdfs_copier *copier, whdfs_copy_result result, int rc, whdfs_error *err);
/* Fails once so many files have that the cluster counts as gone. */
int wh_copier_check_outage(whdfs_copier *copier, whdfs_error *err);

void wh_item_report(const wh_item *it, int rc, whdfs_error *err);
/* Leaves the parent alone. */
void wh_item_free(wh_item *it);
/* Sweeps the directory that holds the item's target. Takes an item, and suits a pool. */
void wh_item_sweep_beside(void *item);
/* Takes over a file, which holds its parent. Waits while the workers are busy. */
void wh_item_start(wh_item *file);
/* Ends the walk's hold on a directory. */
void wh_item_leave(wh_item *dir);

/* staging.c: a new directory is filled under a hidden name, and appears by one rename. */

typedef struct wh_staging wh_staging;

/* Whether a directory with just these entries gains by that. */
bool wh_staging_suits(const wh_item *dir, whdfs_list *entries);
/* NULL if it cannot be had. */
wh_staging *wh_staging_open(const wh_item *dir, unsigned mode);
/* Where the drafts of later attempts go. Borrowed. */
const char *wh_staging_root(const wh_staging *staging);
/* Where a file waits, or NULL when memory runs out. */
char *wh_staging_path(const wh_staging *staging, const wh_item *file);
/* Takes over a file that is verified. */
void wh_staging_add(wh_staging *staging, wh_item *file);
/* Notes that a file has failed, and that a late request may yet put a bad one in its place. */
void wh_staging_taint(wh_staging *staging);
/* Makes the directory, reports each file, and frees them and the staging. */
int wh_staging_publish(wh_staging *staging, const wh_item *dir, whdfs_error *err);

#endif
