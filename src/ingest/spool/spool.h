/*
 * The uploader's parts, and what holds between them whenever the process dies.
 *
 * (1) A file is in the spool or in one task directory: it moves by rename, or between
 *     disks by a rename into a claim directory, a synced copy, and then removal.
 * (2) A batch's journal is on disk before each step that it could not work out again.
 * (3) Files get into the stage, PARENT/.tmp-ID/<stamp>, only verified, and become
 *     visible only by a rename out of it, after the journal says COMMITTING.
 * (4) The stage is removed only after the journal says STORED. So until then, a file
 *     that has left a stage that still exists is committed, wherever it has gone since.
 * (5) A local file is removed only if it was verified and stored, and has not changed.
 */
#ifndef WH_INGEST_SPOOL_SPOOL_H
#define WH_INGEST_SPOOL_SPOOL_H

#include "fs/fs.h"
#include "ingest/spool/journal.h"
#include "ingest/spool/pending.h"
#include "util/glob.h"

#include <whdfs/upload.h>

typedef struct wh_spool {
    whdfs_client *client;
    whdfs_upload_options options; /* with defaults filled in; `match` may be empty */
    wh_fs *disk;
    char *source; /* absolute */
    char *pending;
    int lock;
    const char *output;
    wh_glob *glob;
    whdfs_error first_failure;
    int64_t next_lag_ms;
} wh_spool;

static inline bool wh_spool_wants_figures(const wh_spool *spool)
{
    return spool->options.on_event && spool->options.flags & WHDFS_UPLOAD_FIGURES;
}

typedef struct wh_batch {
    wh_spool *spool;
    wh_backlog_item item;
    wh_journal journal;
    wh_pending_path task_dir;
    struct wh_batch *later; /* made on demand, for files that must wait */
} wh_batch;

/* upload.c */

void wh_spool_report(wh_spool *spool, whdfs_upload_event_kind kind, const whdfs_error *problem);
void wh_spool_report_waiting(wh_spool *spool, const char *dir, const char *name);

/* lag.c */

/* The event WHDFS_UPLOAD_LAG, and with `lists_files`, one for each file before it. */
int wh_spool_report_lag(wh_spool *spool, bool lists_files, whdfs_error *err);

/* claim.c */

/* The spool's files that are this job's, ready or not. Unreadable directories are left out. */
int wh_claim_look(wh_files *files, wh_spool *spool, whdfs_error *err);
/* Moves the files that are ready into a new batch. `has_tried` tells whether there were any. */
int wh_claim_ready_files(bool *has_tried, wh_spool *spool, whdfs_error *err);
/*
 * Forces the renames from the spool into `dir` to disk, before anything is built on them: one that
 * a power cut undid would have its file uploaded again. The run that renamed may have been killed.
 */
int wh_claim_sync(const wh_batch *batch, const wh_files *files, const char *dir, whdfs_error *err);
/* Brings over the files of a batch that are still on the spool's disk. */
int wh_claim_finish(wh_batch *batch, whdfs_error *err);

/* batch.c */

/* A free stamp and an empty task directory: for the job of `like`, or if that is NULL, this one. */
int wh_batch_new(wh_batch *batch, wh_spool *spool, const wh_journal *like, whdfs_error *err);
/* Whether this job claimed it, and not another that shares PENDING. */
bool wh_batch_is_ours(const wh_batch *batch);
int wh_batch_save(const wh_batch *batch, whdfs_error *err);
/* Sets a file aside, or with no `fault` moves it to a later batch. Call wh_files_compact after. */
int wh_batch_expel(wh_batch *batch, wh_file *file, const whdfs_error *fault, whdfs_error *err);
/* Takes a batch from whatever state it is in to stored, and purges it when that is due. */
int wh_batch_advance(wh_spool *spool, const wh_backlog_item *item, whdfs_error *err);
void wh_batch_free(wh_batch *batch);

/* purge.c */

bool wh_purge_is_due(const wh_spool *spool, wh_stamp stamp, int64_t keep_ms);
/* Does nothing before its time. */
int wh_purge(wh_batch *batch, whdfs_error *err);
/* Removes a batch's directories, list and journal. It must have no file left. */
int wh_purge_traces(wh_batch *batch, whdfs_error *err);

#endif
