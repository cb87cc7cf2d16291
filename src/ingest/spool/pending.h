/*
 * The names in PENDING. The first two are those of the Java tool that this replaces.
 *
 *     task_<stamp>/                       a batch's files
 *     willDoing_<stamp>[__COPY|__DONE]    their paths; __LOST if they are gone
 *     failed_<stamp>/                     files that were set aside
 *     .whdfs/journal_<stamp>, .whdfs/lock
 */
#ifndef WH_INGEST_SPOOL_PENDING_H
#define WH_INGEST_SPOOL_PENDING_H

#include "ingest/spool/files.h"

#include <limits.h>
#include <time.h>

#define WH_PENDING_STATE ".whdfs"
#define WH_PENDING_LOCK WH_PENDING_STATE "/lock"

/* yyyyMMddHHmmss, as the seconds that those digits would mean in UTC. */
typedef int64_t wh_stamp;

typedef struct wh_stamp_text {
    char text[16];
} wh_stamp_text;

wh_stamp wh_stamp_now(bool is_local);
struct tm wh_stamp_fields(wh_stamp stamp);
wh_stamp_text wh_stamp_format(wh_stamp stamp);
/* Reads 14 digits, and says where they end. NULL if there are none. */
const char *wh_stamp_parse(wh_stamp *out, const char *text);

typedef enum wh_entry {
    WH_NO_LIST,
    WH_LIST_NEW,
    WH_LIST_COPY,
    WH_LIST_DONE,
    WH_LIST_LOST,
    WH_TASK,
    WH_FAILED,
    WH_JOURNAL
} wh_entry;

typedef struct wh_pending_path {
    char text[PATH_MAX];
} wh_pending_path;

wh_pending_path wh_pending_name(const char *pending, wh_entry entry, wh_stamp stamp);

/* The parts of one batch that exist. */
typedef struct wh_backlog_item {
    wh_stamp stamp;
    wh_stamp task; /* the Java tool may stamp a list later than its directory */
    wh_entry list;
    bool has_task;
    bool has_journal;
} wh_backlog_item;

/* Makes the directory and locks it. `out` is its absolute path. */
int wh_pending_open(char **out, int *lock, const char *path, whdfs_error *err);
/*
 * All batches, oldest first. Free `items`. Without the lock, `only_looks` is a must: it renames
 * nothing, and bears with what a running uploader changes meanwhile.
 */
int wh_pending_survey(wh_backlog_item **items, size_t *count, const char *pending, bool only_looks,
                      whdfs_error *err);
/* The first stamp from `stamp` on that nothing in PENDING has. */
int wh_pending_free_stamp(wh_stamp *stamp, const char *pending, whdfs_error *err);

/* Writes the list of a batch that has none, or replaces it. */
int wh_pending_write_list(const char *pending, wh_backlog_item *item, const wh_files *files,
                          whdfs_error *err);
/* The names in a batch's list, relative to its task directory. */
int wh_pending_read_list(wh_strings *names, const char *pending, const wh_backlog_item *item,
                         whdfs_error *err);
/* Renames the list; WH_NO_LIST removes it. */
int wh_pending_mark(const char *pending, wh_backlog_item *item, wh_entry list, whdfs_error *err);

#endif
