/*
 * One file that grows by verified commits.
 *
 * (1) A commit ends with all of its bytes stored once, or the writer fails.
 * (2) A byte keeps its offset for good, so readers can hold on to theirs.
 * (3) An APPEND whose fate is unknown may still arrive. The file is renamed, so that it
 *     finds nothing, and closed, so that its length is final, before more is sent. It is
 *     renamed after a TRUNCATE too.
 * (4) If the file cannot be closed or cut, a verified copy with the new bytes replaces it.
 */
#ifndef WH_INGEST_SEGMENT_H
#define WH_INGEST_SEGMENT_H

#include "transfer/draft.h"

/* Not the prefix that others sweep: after an outage of any length, absence must mean committed. */
#define WH_PART_PREFIX ".whdfs-part-"

typedef enum wh_growth {
    WH_GROWTH_UNKNOWN,
    WH_GROWTH_BY_APPEND,
    WH_GROWTH_BY_CONCAT, /* where appends are refused */
    WH_GROWTH_NONE
} wh_growth;

/* What the files of one writer share. Fill the first group and zero the rest. */
typedef struct wh_series {
    wh_fs *fs;
    wh_layout layout;
    void (*on_warning)(const whdfs_error *problem, void *context);
    void *context;
    const char *draft_prefix; /* default: WH_PART_PREFIX */
    bool
        gives_up; /* after the client's number of attempts, as the owner can send the bytes again */

    wh_growth tested_growth;
    int64_t tested_ms;
} wh_series;

/* Start as {.series, .path}. The path is owned, and holds a file id. */
typedef struct wh_segment {
    wh_series *series;
    char *path;
    int64_t length;
    wh_digest digest;
    wh_growth growth;
    unsigned concats;
    bool is_read_back; /* its checksum cannot be compared */
    bool is_missing;   /* somebody has moved or deleted it */
} wh_segment;

/*
 * Commits the bytes, waiting out any outage; the first commit makes the file.
 * WHDFS_END if this file can take no more, and they belong in another.
 */
int wh_segment_add(wh_segment *segment, const char *data, size_t size, whdfs_error *err);
/*
 * Invariants 3 and 4, for a commit that failed, or whose process died. `length` is that from
 * before the commit, and the digest may be zeroed. Any part of the commit may follow in the file.
 */
int wh_segment_fence(wh_segment *segment, whdfs_error *err);
int wh_segment_rename(wh_segment *segment, const char *path, whdfs_error *err);
void wh_segment_free(wh_segment *segment);

#endif
