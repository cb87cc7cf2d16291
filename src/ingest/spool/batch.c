/* One batch's way from claimed to stored. */
#include "ingest/spool/stage.h"

#include "util/path.h"
#include "util/pattern.h"
#include "util/units.h"
#include "util/writers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static wh_pending_path entry_path(const wh_batch *batch, wh_entry entry)
{
    return wh_pending_name(batch->spool->pending, entry, batch->item.stamp);
}

static void attach(wh_batch *batch, wh_spool *spool, wh_backlog_item item)
{
    *batch =
        (wh_batch){spool, item, .task_dir = wh_pending_name(spool->pending, WH_TASK, item.task)};
}

int wh_batch_save(const wh_batch *batch, whdfs_error *err)
{
    return wh_journal_save(&batch->journal, entry_path(batch, WH_JOURNAL).text, err);
}

static int expand_output(char **out, const wh_batch *batch, whdfs_error *err)
{
    struct tm time = wh_stamp_fields(batch->item.stamp);

    return wh_pattern_expand(out, batch->spool->output, &time, nullptr, err);
}

static wh_placing placing_of(const wh_spool *spool)
{
    return spool->options.flags & WHDFS_UPLOAD_FLAT ? WH_PLACE_FLAT : WH_PLACE_AS_DIRECTORY;
}

bool wh_batch_is_ours(const wh_batch *batch)
{
    return strcmp(batch->journal.source, batch->spool->source) == 0 &&
           strcmp(batch->journal.match, batch->spool->options.match) == 0;
}

/* Saves a fresh journal: for the same job and place as `like`, or if that is NULL, for this job. */
static int begin_journal(wh_batch *batch, const wh_journal *like, whdfs_error *err)
{
    const wh_spool *spool = batch->spool;
    bool is_again = like == &batch->journal;
    wh_journal fresh = {
        .phase = WH_PHASE_CLAIMED,
        .placing = like ? like->placing : placing_of(spool),
        .is_inherited = like ? is_again && like->is_inherited : batch->item.list == WH_LIST_COPY,
        .is_postponed = like && !is_again,
        .keep_ms = like ? like->keep_ms : spool->options.keep_ms,
        .source = strdup(like ? like->source : spool->source),
        .match = strdup(like ? like->match : spool->options.match),
        .parent = like ? strdup(like->parent) : nullptr,
        .id = wh_format("%016" PRIx64, wh_os_random()),
    };
    int rc = like ? WHDFS_OK : expand_output(&fresh.parent, batch, err);

    if (fresh.placing == WH_PLACE_INTO_STAMP)
        fresh.placing = WH_PLACE_AS_DIRECTORY;
    wh_journal_free(&batch->journal);
    batch->journal = fresh;
    if (!rc && (!fresh.source || !fresh.match || !fresh.parent || !fresh.id))
        rc = wh_no_memory(err);
    return rc ? rc : wh_batch_save(batch, err);
}

int wh_batch_new(wh_batch *batch, wh_spool *spool, const wh_journal *like, whdfs_error *err)
{
    wh_stamp stamp = wh_stamp_now(spool->options.flags & WHDFS_UPLOAD_LOCAL_TIME);
    int rc = wh_pending_free_stamp(&stamp, spool->pending, err);

    attach(batch, spool, (wh_backlog_item){stamp, stamp, WH_NO_LIST, true, true});
    if (!rc)
        rc = begin_journal(batch, like, err);
    return rc ? rc : wh_os_mkdirs(batch->task_dir.text, 0777, true, err);
}

void wh_batch_free(wh_batch *batch)
{
    if (batch->later)
        wh_batch_free(batch->later);
    free(batch->later);
    wh_journal_free(&batch->journal);
}

static int set_aside(wh_batch *batch, const char *name, const whdfs_error *cause, whdfs_error *err)
{
    wh_pending_path failed = entry_path(batch, WH_FAILED);
    whdfs_error problem = *cause;
    int rc = wh_file_move(name, batch->task_dir.text, failed.text, err);

    wh_error_set(&problem, cause->code, "%s", cause->message + cause->cause_at);
    if (rc)
        wh_error_prefix(&problem, "upload %s/%s", batch->task_dir.text, name);
    else
        wh_error_prefix(&problem, "set aside as %s/%s", failed.text, name);
    wh_spool_report(batch->spool, WHDFS_UPLOAD_FAILED, &problem);
    return rc;
}

static int postpone(wh_batch *batch, const char *name, whdfs_error *err)
{
    int rc = WHDFS_OK;

    if (!batch->later)
        rc = (batch->later = calloc(1, sizeof(*batch)))
                 ? wh_batch_new(batch->later, batch->spool, &batch->journal, err)
                 : wh_no_memory(err);
    if (!rc && !(rc = wh_file_move(name, batch->task_dir.text, batch->later->task_dir.text, err)))
        wh_spool_report_waiting(batch->spool, batch->later->task_dir.text, name);
    return rc;
}

int wh_batch_expel(wh_batch *batch, wh_file *file, const whdfs_error *fault, whdfs_error *err)
{
    int rc = fault ? set_aside(batch, file->name, fault, err) : postpone(batch, file->name, err);

    wh_files_drop(file);
    return rc == WHDFS_ENOENT ? WHDFS_OK : rc;
}

static int examine(bool *is_open, const wh_batch *batch, const wh_file *file, wh_writers *writers,
                   whdfs_error *fault)
{
    const char *problem = strpbrk(file->name, "\r\n")
                              ? "a name with a line end cannot go into the list"
                              : wh_path_hdfs_problem(file->name);
    char *path = wh_path_join(batch->task_dir.text, file->name);
    int rc = path ? wh_writers_check(is_open, writers, path, fault) : wh_no_memory(fault);
    int64_t age_ms = wh_file_age_ms(file);

    *is_open |=
        batch->journal.is_postponed && age_ms >= 0 && age_ms < batch->spool->options.settle_ms;
    free(path);
    return !rc && problem ? wh_fail(fault, WHDFS_EINVAL, "%s", problem) : rc;
}

/* Leaves the files that can be uploaded now. WHDFS_END if all that are left must wait. */
static int screen(wh_batch *batch, whdfs_error *err)
{
    wh_files *files = &batch->journal.files;
    bool *is_open = calloc(files->count + 1, sizeof(bool));
    bool has_closed = false;
    wh_writers writers = {};
    whdfs_error fault;
    int rc = is_open ? WHDFS_OK : wh_no_memory(err);

    for (size_t i = 0; !rc && i < files->count; i++) {
        if (!(rc = examine(&is_open[i], batch, &files->items[i], &writers, &fault)))
            has_closed |= !is_open[i];
        else
            rc = rc == WHDFS_ENOMEM ? wh_no_memory(err)
                                    : wh_batch_expel(batch, &files->items[i], &fault, err);
    }
    for (size_t i = 0; !rc && i < files->count; i++) {
        if (files->items[i].name && is_open[i] && has_closed)
            rc = wh_batch_expel(batch, &files->items[i], nullptr, err);
        else if (files->items[i].name && is_open[i])
            wh_spool_report_waiting(batch->spool, batch->task_dir.text, files->items[i].name);
    }
    wh_files_compact(files);
    wh_writers_free(&writers);
    free(is_open);
    return !rc && files->count && !has_closed ? WHDFS_END : rc;
}

/* Tells of files that somebody has taken out of a list that is not ours. */
static int report_missing(bool *is_missing, wh_batch *batch, whdfs_error *err)
{
    whdfs_error problem;
    wh_strings names;
    int rc = wh_pending_read_list(&names, batch->spool->pending, &batch->item, err);

    for (size_t i = 0; i < names.count; i++) {
        char *name = names.items[i];

        if (wh_files_find(&batch->journal.files, name) ||
            wh_files_find(&batch->journal.files, wh_trim(name)) || *wh_path_name(name) == '.')
            continue;
        *is_missing = true;
        wh_error_set(&problem, WHDFS_ENOENT, "%s lists %s, which is gone",
                     entry_path(batch, batch->item.list).text, name);
        wh_spool_report(batch->spool, WHDFS_UPLOAD_FAILED, &problem);
    }
    wh_strings_free(&names);
    return rc;
}

/* The job that claimed a batch may have had its OUTPUT corrected since. Another job's is kept. */
static int retarget(wh_stage *stage, whdfs_error *err)
{
    wh_batch *batch = stage->batch;
    wh_journal *journal = &batch->journal;
    const wh_spool *spool = batch->spool;
    char *parent;
    int rc;

    if (!wh_batch_is_ours(batch))
        return wh_stage_open(stage, batch, err);
    journal->placing = placing_of(spool);
    journal->keep_ms = spool->options.keep_ms;
    if ((rc = expand_output(&parent, batch, err)))
        return rc;
    if (strcmp(parent, journal->parent) == 0) {
        free(parent);
        return wh_stage_open(stage, batch, err);
    }
    /* The old place may be out of reach, which may be why it was changed. */
    if (batch->item.list == WH_LIST_COPY && !wh_stage_open(stage, batch, nullptr))
        wh_stage_remove(stage, nullptr);
    wh_stage_free(stage);
    free(journal->parent);
    journal->parent = parent;
    rc = wh_batch_save(batch, err);
    return rc ? rc : wh_stage_open(stage, batch, err);
}

/* WHDFS_END if the batch must wait, or has come to nothing. */
static int gather(wh_batch *batch, whdfs_error *err)
{
    wh_files *files = &batch->journal.files;
    bool is_missing = false;
    int rc = wh_claim_finish(batch, err);

    if (!rc && wh_os_may_exist(batch->task_dir.text) && batch->item.has_task &&
        !(rc = wh_files_scan(files, batch->task_dir.text, nullptr, err)))
        rc = wh_claim_sync(batch, files, batch->task_dir.text, err);
    if (!rc && batch->item.list && (!batch->item.has_journal || !batch->item.has_task))
        rc = report_missing(&is_missing, batch, err);
    if (!rc && is_missing && !files->count)
        rc = wh_pending_mark(batch->spool->pending, &batch->item, WH_LIST_LOST, err);
    return rc ? rc : screen(batch, err);
}

static int upload_claimed(wh_stage *stage, wh_batch *batch, whdfs_error *err)
{
    const char *pending = batch->spool->pending;
    wh_journal *journal = &batch->journal;
    bool was_begun = batch->item.list == WH_LIST_COPY;
    size_t listed;
    int rc;

    stage->batch = batch;
    if ((rc = gather(batch, err)) || (rc = retarget(stage, err)))
        return rc;
    if ((listed = journal->files.count) &&
        ((rc = wh_pending_write_list(pending, &batch->item, &journal->files, err)) ||
         (rc = wh_pending_mark(pending, &batch->item, WH_LIST_COPY, err)) ||
         (rc = wh_stage_fill(stage, err))))
        return rc;
    if (!journal->files.count) {
        if (!(rc = listed || was_begun ? wh_stage_remove(stage, err) : WHDFS_OK))
            rc = wh_purge_traces(batch, err);
        return rc ? rc : WHDFS_END;
    }
    if (journal->files.count != listed &&
        (rc = wh_pending_write_list(pending, &batch->item, &journal->files, err)))
        return rc;
    journal->phase = WH_PHASE_COMMITTING;
    journal->is_verified = batch->spool->client->settings.verify;
    return wh_batch_save(batch, err);
}

static void report_stored(const wh_stage *stage)
{
    const whdfs_upload_options *options = &stage->batch->spool->options;
    const wh_files *files = &stage->batch->journal.files;
    char *dir = options->on_event ? wh_stage_destination(stage) : nullptr;
    char *shown = dir ? wh_fs_spell(stage->fs, "", dir) : nullptr;
    whdfs_upload_event event = {WHDFS_UPLOAD_STORED, shown, .files = (int64_t)files->count};

    for (size_t i = 0; i < files->count; i++)
        event.bytes += files->items[i].size;
    if (shown)
        options->on_event(&event, options->context);
    free(shown);
    free(dir);
}

/* Twice is better than never. */
static int start_over(wh_stage *stage, whdfs_error *err)
{
    wh_batch *batch = stage->batch;
    whdfs_error problem;
    int rc = wh_stage_remove(stage, err);

    wh_error_set(&problem, WHDFS_EUNCERTAIN,
                 "somebody has removed or changed %s, which would have shown whether batch %s was "
                 "stored; it is uploaded again",
                 stage->root, wh_stamp_format(batch->item.stamp).text);
    wh_spool_report(batch->spool, WHDFS_UPLOAD_WARNING, &problem);
    wh_stage_free(stage);
    return rc ? rc : begin_journal(batch, &batch->journal, err);
}

static int store(wh_stage *stage, wh_batch *batch, whdfs_error *err)
{
    wh_journal *journal = &batch->journal;
    bool was_stored = journal->phase == WH_PHASE_STORED;
    int rc = journal->phase == WH_PHASE_CLAIMED ? WHDFS_OK : wh_stage_open(stage, batch, err);

    if (!rc && journal->phase == WH_PHASE_COMMITTING &&
        (rc = wh_stage_commit(stage, true, err)) == WHDFS_END)
        rc = start_over(stage, err);
    if (!rc && journal->phase == WH_PHASE_CLAIMED && !(rc = upload_claimed(stage, batch, err)))
        rc = wh_stage_commit(stage, false, err);
    if (!rc && !was_stored) {
        journal->phase = WH_PHASE_STORED;
        if (!(rc = wh_batch_save(batch, err)))
            report_stored(stage);
    }
    if (!rc && !(rc = wh_stage_remove(stage, err)))
        rc = wh_pending_mark(batch->spool->pending, &batch->item, WH_LIST_DONE, err);
    return rc;
}

int wh_batch_advance(wh_spool *spool, const wh_backlog_item *item, whdfs_error *err)
{
    wh_stage stage = {};
    wh_batch batch;
    int rc;

    /* What the Java tool finished is not ours to purge: nobody verified it. */
    if (item->list == WH_LIST_DONE &&
        (!item->has_journal || !wh_purge_is_due(spool, item->stamp, spool->options.keep_ms)))
        return WHDFS_OK;
    attach(&batch, spool, *item);
    rc = item->has_journal
             ? wh_journal_load(&batch.journal, entry_path(&batch, WH_JOURNAL).text, err)
             : begin_journal(&batch, nullptr, err);
    /* A stored batch without a list was being purged. */
    if (!rc &&
        (batch.journal.phase != WH_PHASE_STORED || (item->list && item->list != WH_LIST_DONE)))
        rc = store(&stage, &batch, err);
    if (!rc)
        rc = wh_purge(&batch, err);
    rc = wh_wrap(err, rc, "upload %s to %s", batch.task_dir.text,
                 batch.journal.parent ? batch.journal.parent : spool->output);
    wh_stage_free(&stage);
    wh_batch_free(&batch);
    return rc == WHDFS_END ? WHDFS_OK : rc;
}
