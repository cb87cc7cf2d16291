/* A batch's side in HDFS: uploading into its stage, and committing out of it. */
#ifndef WH_INGEST_SPOOL_STAGE_H
#define WH_INGEST_SPOOL_STAGE_H

#include "ingest/spool/spool.h"

typedef struct wh_stage {
    wh_batch *batch;
    wh_fs *fs;
    char *parent;
    char *root;     /* PARENT/.tmp-ID, which also holds the drafts */
    char *dir;      /* ROOT/<stamp> */
    wh_stamp stamp; /* moves on while it is taken in PARENT */
} wh_stage;

/* stage.c */

/* Sends nothing. `stage` must be freed after a failure too. */
int wh_stage_open(wh_stage *stage, wh_batch *batch, whdfs_error *err);
int wh_stage_restamp(wh_stage *stage, wh_stamp stamp, whdfs_error *err);
/* The files below `dir` that are not hidden. WHDFS_ENOENT if it is missing. */
int wh_stage_list(wh_files *out, const wh_stage *stage, const char *dir, whdfs_error *err);
int wh_stage_remove(const wh_stage *stage, whdfs_error *err);
void wh_stage_free(wh_stage *stage);

typedef enum wh_likeness { WH_ABSENT, WH_DIFFERENT, WH_SHORT, WH_EQUAL } wh_likeness;

/* How the file with this name in the HDFS directory `dir` compares with the batch's own. */
int wh_stage_compare(wh_likeness *out, const wh_stage *stage, const char *dir, const wh_file *file,
                     whdfs_error *err);

/*
 * Runs `task` for each file on the workers, until one fails; that is the result.
 * Tasks share `context`, and must not report events.
 */
typedef int wh_file_task(const wh_stage *stage, const wh_file *file, size_t index, void *context,
                         whdfs_error *err);
int wh_stage_each(const wh_stage *stage, const wh_files *files, wh_file_task *task, void *context,
                  whdfs_error *err);

/* Makes `dir`, and those of its subdirectories that the files need. */
int wh_stage_make_dirs(const wh_stage *stage, const char *dir, const wh_files *files,
                       whdfs_error *err);

/* fill.c */

/* Makes the stage hold just the files that are to be committed, and expels those that cannot be. */
int wh_stage_fill(wh_stage *stage, whdfs_error *err);

/* commit.c */

/*
 * Makes the staged files visible. WHDFS_END if a resumed commit finds the stage
 * gone, and the files not where they belong.
 */
int wh_stage_commit(wh_stage *stage, bool is_resumed, whdfs_error *err);
/* The directory that gets the files, or NULL if memory runs out. */
char *wh_stage_destination(const wh_stage *stage);

#endif
