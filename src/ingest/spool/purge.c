/* Removing the local files of a stored batch. */
#include "ingest/spool/spool.h"

#include "util/path.h"
#include "util/writers.h"

#include <stdlib.h>

/* The journal was last written when the batch was stored. */
bool wh_purge_is_due(const wh_spool *spool, wh_stamp stamp)
{
    struct stat journal;

    return !spool->options.keep_ms ||
           (!wh_os_stat(&journal, wh_pending_name(spool->pending, WH_JOURNAL, stamp).text, NULL) &&
            wh_wall_ms() >= wh_deadline(wh_timespec_ms(journal.st_mtim), spool->options.keep_ms));
}

int wh_purge_traces(wh_batch *batch, whdfs_error *err)
{
    const char *pending = batch->spool->pending;
    int rc = WHDFS_OK;

    if (batch->item.has_task)
        wh_remove_empty_dirs(batch->task_dir.text);
    if (batch->item.list != WH_LIST_LOST)
        rc = wh_pending_mark(pending, &batch->item, WH_NO_LIST, err);
    /* A list that came back without its journal would pass for the Java tool's. */
    if (!rc && !(rc = wh_os_sync(pending, err)))
        rc = wh_os_remove(wh_pending_name(pending, WH_JOURNAL, batch->item.stamp).text, err);
    return rc;
}

/* Sets `must_wait` if it is open, and may yet change. */
static int purge_file(bool *must_wait, wh_batch *batch, wh_file *file, wh_writers *writers,
                      whdfs_error *err)
{
    const wh_file *stored = wh_files_find(&batch->journal.files, file->name);
    char *path = wh_path_join(batch->task_dir.text, file->name);
    whdfs_error problem;
    bool is_open = false;
    struct stat now;
    int rc = path ? wh_writers_check(&is_open, writers, path, err) : wh_no_memory(err);

    *must_wait |= is_open;
    if (!rc && !is_open && !(rc = wh_os_lstat(&now, path, err))) {
        if (stored && wh_file_is_unchanged(stored, &now)) {
            rc = wh_os_remove(path, err);
        } else {
            wh_error_set(&problem, WHDFS_ECHANGED,
                         "%s changed after its upload, so it goes into a new batch", path);
            wh_spool_report(batch->spool, WHDFS_UPLOAD_WARNING, &problem);
            rc = wh_batch_expel(batch, file, NULL, err);
        }
    }
    free(path);
    return rc;
}

int wh_purge(wh_batch *batch, whdfs_error *err)
{
    wh_writers writers = {0};
    wh_files files = {0};
    bool must_wait = false;
    int rc = WHDFS_OK;

    if (!batch->journal.is_verified)
        return WHDFS_OK;
    if (batch->item.has_task)
        rc = wh_files_scan(&files, batch->task_dir.text, NULL, err);
    for (size_t i = 0; !rc && i < files.count; i++)
        rc = purge_file(&must_wait, batch, &files.items[i], &writers, err);
    /* A file that a power cut brought back without its journal would be uploaded again. */
    if (!rc && !must_wait &&
        (!batch->item.has_task ||
         !(rc = wh_files_sync_dirs(&batch->journal.files, batch->task_dir.text, err))))
        rc = wh_purge_traces(batch, err);
    wh_writers_free(&writers);
    wh_files_free(&files);
    return rc;
}
