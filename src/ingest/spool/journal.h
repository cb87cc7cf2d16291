/* What a batch must remember across a crash. Stored as the state file "upload", version 1. */
#ifndef WH_INGEST_SPOOL_JOURNAL_H
#define WH_INGEST_SPOOL_JOURNAL_H

#include "ingest/spool/files.h"

/* The numbers are stored. */
typedef enum wh_phase {
    WH_PHASE_CLAIMED = 1,    /* nothing of it is visible in HDFS */
    WH_PHASE_COMMITTING = 2, /* verified in the stage; what has left that is committed */
    WH_PHASE_STORED = 3
} wh_phase;

typedef enum wh_placing {
    WH_PLACE_AS_DIRECTORY = 1, /* one rename to PARENT/<stamp> */
    WH_PLACE_FLAT = 2,         /* file by file into PARENT */
    WH_PLACE_INTO_STAMP = 3    /* file by file into a PARENT/<stamp> that the Java tool began */
} wh_placing;

/* Starts zeroed, and owns all that it points to. */
typedef struct wh_journal {
    wh_phase phase;
    wh_placing placing;
    bool is_inherited; /* the Java tool may have uploaded part of it */
    bool is_verified;
    bool is_postponed; /* its files were found changing, and must settle again */
    int64_t keep_ms;
    int64_t stamp_moves; /* how much later its stamp in HDFS is */
    char *source;        /* with `match`, the job that claimed it */
    char *match;
    char *parent;   /* OUTPUT, with its patterns filled in */
    char *id;       /* in the names of its temporary directories */
    wh_files files; /* from WH_PHASE_COMMITTING on, as they were when uploaded */
} wh_journal;

int wh_journal_load(wh_journal *out, const char *path, whdfs_error *err);
int wh_journal_save(const wh_journal *journal, const char *path, whdfs_error *err);
void wh_journal_free(wh_journal *journal);

#endif
