/* What is not yet stored: the spool's files, and those of unfinished batches. */
#include "ingest/spool/spool.h"

#include "util/path.h"

#include <stdlib.h>

static void add_files(whdfs_upload_event *lag, const wh_spool *spool, wh_files *files,
                      const char *dir, bool lists_files)
{
    for (const wh_file *file = files->items; file < files->items + files->count; file++) {
        char *path = lists_files ? wh_path_join(dir, file->name) : nullptr;

        lag->files++;
        lag->bytes += file->size;
        if (path)
            spool->options.on_event(
                &(whdfs_upload_event){WHDFS_UPLOAD_WAITING, path, 1, .bytes = file->size},
                spool->options.context);
        free(path);
    }
    wh_files_free(files);
}

int wh_spool_report_lag(wh_spool *spool, bool lists_files, whdfs_error *err)
{
    char *own_dir = wh_path_join(spool->pending, WH_PENDING_STATE);
    whdfs_upload_event lag = {WHDFS_UPLOAD_LAG, .path = own_dir};
    wh_backlog_item *items = nullptr;
    wh_files files = {};
    size_t count = 0;
    int rc = own_dir ? wh_claim_look(&files, spool, err) : wh_no_memory(err);

    if (!rc)
        add_files(&lag, spool, &files, spool->source, lists_files);
    if (!rc)
        rc = wh_pending_survey(&items, &count, spool->pending, true, err);
    for (size_t i = 0; !rc && i < count; i++) {
        wh_pending_path task = wh_pending_name(spool->pending, WH_TASK, items[i].task);

        if (items[i].has_task && items[i].list != WH_LIST_DONE &&
            !wh_files_scan(&files, task.text, nullptr, nullptr))
            add_files(&lag, spool, &files, task.text, lists_files);
    }
    if (!rc)
        spool->options.on_event(&lag, spool->options.context);
    wh_files_free(&files);
    free(items);
    free(own_dir);
    return rc;
}
