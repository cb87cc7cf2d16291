/* From the spool into a task directory. */
#include "ingest/spool/spool.h"

#include "transfer/copy_file.h"
#include "util/path.h"
#include "util/writers.h"

#include <stdlib.h>
#include <string.h>

/* A run waits no longer than this for a fresh file, since the settled ones wait with it. */
enum { LONGEST_WAIT_MS = 10000 };

static bool is_unfinished(const char *name, const char *match)
{
    static const char *const endings[] = {".tmp", ".part"};

    for (size_t i = 0; i < WH_COUNT(endings); i++)
        if (wh_ends_with(name, endings[i]) && !wh_ends_with(match, endings[i]))
            return true;
    return false;
}

static bool wants(const char *name, void *context)
{
    const wh_spool *spool = context;
    const char *match = spool->options.match;

    return !is_unfinished(name, match) &&
           (!spool->glob ||
            wh_glob_matches(spool->glob, strchr(match, '/') ? name : wh_path_name(name)));
}

static void report_failure(const whdfs_error *problem, void *context)
{
    wh_spool_report(context, WHDFS_UPLOAD_FAILED, problem);
}

static void ignore(const whdfs_error *, void *)
{
}

/* A time in the future, from a clock set back or a file server's, never settles by itself. */
static int64_t time_to_settle(const wh_spool *spool, const wh_file *file)
{
    int64_t settle_ms = spool->options.settle_ms;

    return settle_ms - WH_MIN(WH_MAX(wh_file_age_ms(file), 0), settle_ms);
}

/* Leaves the files that are worth waiting for, and says how long that takes. */
static int64_t keep_awaited(wh_files *files, const wh_spool *spool)
{
    int64_t wait_ms = 0;

    for (size_t i = 0; i < files->count; i++) {
        int64_t needed_ms = time_to_settle(spool, &files->items[i]);

        if (needed_ms <= LONGEST_WAIT_MS || wh_file_age_ms(&files->items[i]) < 0)
            wait_ms = WH_MAX(wait_ms, needed_ms);
        else
            wh_files_drop(&files->items[i]);
    }
    wh_files_compact(files);
    return wait_ms;
}

/* A file that cannot be read counts as closed: its batch will set it aside. */
static int check_writers(bool *is_open, wh_writers *writers, const char *dir, const char *name,
                         whdfs_error *err)
{
    char *path = wh_path_join(dir, name);
    int rc = path ? wh_writers_check(is_open, writers, path, nullptr) : WHDFS_ENOMEM;

    free(path);
    return rc == WHDFS_ENOMEM ? wh_no_memory(err) : WHDFS_OK;
}

/* `earlier` is a scan from long enough ago for a file that is the same in both to have settled. */
static int keep_ready(wh_files *files, const wh_files *earlier, wh_spool *spool, whdfs_error *err)
{
    wh_writers writers = {};
    int rc = WHDFS_OK;

    for (size_t i = 0; !rc && i < files->count; i++) {
        wh_file *file = &files->items[i];
        const wh_file *before = wh_files_find(earlier, file->name);
        bool has_rested =
            before && before->size == file->size && before->modified_ns == file->modified_ns;
        bool must_wait = !has_rested && time_to_settle(spool, file);

        if (!must_wait)
            rc = check_writers(&must_wait, &writers, spool->source, file->name, err);
        if (must_wait) {
            wh_spool_report_waiting(spool, spool->source, file->name);
            wh_files_drop(file);
        }
    }
    wh_files_compact(files);
    wh_writers_free(&writers);
    return rc;
}

int wh_claim_look(wh_files *files, wh_spool *spool, whdfs_error *err)
{
    /* Another run's PENDING may lie in this spool, as well as our own. */
    wh_scan how = {wants, ignore, spool, WH_PENDING_LOCK};

    return wh_files_scan(files, spool->source, &how, err);
}

static int find_ready(wh_files *files, wh_spool *spool, whdfs_error *err)
{
    wh_scan how = {wants, report_failure, spool, WH_PENDING_LOCK};
    wh_files earlier;
    int rc = wh_claim_look(&earlier, spool, err);

    if (!rc && !(rc = wh_sleep(keep_awaited(&earlier, spool), &spool->client->canceled, err)) &&
        !(rc = wh_files_scan(files, spool->source, &how, err)))
        rc = keep_ready(files, &earlier, spool, err);
    wh_files_free(&earlier);
    return rc;
}

/* On the spool's own disk, so that a rename can take a file out of other runs' sight. */
static char *claim_dir(const wh_batch *batch)
{
    return wh_format("%s/.whdfs-claim-%s", batch->journal.source, batch->journal.id);
}

/* Exists while the claim directory may hold files, which tells a finished one from an unmounted. */
static char *claim_mark(const wh_batch *batch)
{
    return wh_path_join(batch->task_dir.text, ".claiming");
}

static int begin_claim_dir(const wh_batch *batch, const char *claimed, whdfs_error *err)
{
    char *mark = claim_mark(batch);
    int rc = mark ? wh_os_mkdirs(claimed, 0777, true, err) : wh_no_memory(err);

    if (!rc)
        rc = wh_os_mkdirs(mark, 0777, true, err);
    free(mark);
    return rc;
}

static int claim(wh_batch *batch, const wh_files *files, whdfs_error *err)
{
    wh_spool *spool = batch->spool;
    char *claimed = claim_dir(batch);
    int rc = claimed ? WHDFS_OK : wh_no_memory(err);

    for (size_t i = 0; !rc && i < files->count; i++) {
        const char *name = files->items[i].name;
        whdfs_error problem;
        int moved = wh_file_move(name, spool->source, batch->task_dir.text, &problem);

        if (moved == WHDFS_ENOTSUP && !(moved = begin_claim_dir(batch, claimed, &problem)))
            moved = wh_file_move(name, spool->source, claimed, &problem);
        /* A missing file was taken by another run. */
        if (moved && moved != WHDFS_ENOENT)
            wh_spool_report(spool, WHDFS_UPLOAD_FAILED, &problem);
    }
    free(claimed);
    return rc;
}

int wh_claim_ready_files(bool *has_tried, wh_spool *spool, whdfs_error *err)
{
    wh_batch batch = {};
    wh_files files = {};
    int rc = find_ready(&files, spool, err);

    *has_tried = files.count || spool->first_failure.code;
    if (!rc && files.count && !(rc = wh_batch_new(&batch, spool, nullptr, err)))
        rc = claim(&batch, &files, err);
    wh_batch_free(&batch);
    wh_files_free(&files);
    return rc;
}

int wh_claim_sync(const wh_batch *batch, const wh_files *files, const char *dir, whdfs_error *err)
{
    int rc = wh_files_sync_dirs(files, dir, err);

    return rc ? rc : wh_files_sync_dirs(files, batch->journal.source, err);
}

/* By way of one hidden name, so that a kill leaves neither a short file nor growing litter. */
static int copy_over(wh_batch *batch, const wh_place *from, const char *to, bool *has_dir,
                     whdfs_error *err)
{
    wh_fs *disk = batch->spool->disk;
    char *draft = wh_path_join(batch->task_dir.text, ".incoming");
    wh_file_copy copy = {.from = *from, .to = {.fs = disk, .target = draft}};
    char *dir = wh_path_parent(to);
    int rc = dir && draft ? WHDFS_OK : wh_no_memory(err);

    if (!rc && !*has_dir)
        *has_dir = !(rc = wh_os_mkdirs(dir, 0777, true, err));
    if (!rc && !(rc = wh_fs_stat(&copy.status, disk, from->path, err))) {
        copy.to.options.flags = WHDFS_OVERWRITE | WHDFS_SYNC | WHDFS_IN_PLACE;
        copy.to.options.mode = copy.status.mode | 0600;
        if ((rc = wh_copy_file(&copy, err)) || (rc = wh_os_rename(draft, to, true, err)))
            wh_os_remove(draft, nullptr);
    }
    free(draft);
    free(dir);
    return rc ? rc : wh_os_sync_parent(to, err);
}

/* A file that cannot be brought over goes back into the spool. */
static int bring_over(wh_batch *batch, const char *claimed, const wh_file *file, bool *has_dir,
                      whdfs_error *err)
{
    wh_spool *spool = batch->spool;
    wh_place from = {spool->disk, wh_path_join(claimed, file->name)};
    char *to = wh_path_join(batch->task_dir.text, file->name);
    wh_writers writers = {};
    whdfs_error problem;
    int rc = from.path && to ? WHDFS_OK : wh_no_memory(err);
    int failure = rc ? WHDFS_OK : copy_over(batch, &from, to, has_dir, &problem);

    if (!rc && !failure && !(failure = wh_file_check_at_rest(file, claimed, &writers, &problem)))
        failure = wh_os_remove(from.path, &problem);
    if (failure && (!wh_os_may_exist(to) ||
                    (!(rc = wh_os_remove(to, err)) && !(rc = wh_os_sync_parent(to, err)))))
        rc = wh_file_move(file->name, claimed, batch->journal.source, err);
    if (failure == WHDFS_ECHANGED)
        wh_spool_report_waiting(spool, batch->journal.source, file->name);
    else if (failure == WHDFS_ECANCELED)
        rc = wh_canceled(err);
    else if (wh_wrap(&problem, failure, "move %s/%s to %s", batch->journal.source, file->name,
                     spool->pending))
        wh_spool_report(spool, WHDFS_UPLOAD_FAILED, &problem);
    wh_writers_free(&writers);
    free(from.path);
    free(to);
    return rc;
}

static int empty_claim_dir(wh_batch *batch, const char *claimed, const char *mark, whdfs_error *err)
{
    bool has_dir = false; /* made and synced for an earlier file */
    wh_files files;
    int rc = wh_files_scan(&files, claimed, nullptr, err);

    if (rc == WHDFS_ENOENT)
        wh_error_set(err, rc, "some of its files are in %s, which is missing; is it mounted?",
                     claimed);
    if (!rc)
        rc = wh_claim_sync(batch, &files, claimed, err);
    for (size_t i = 0; !rc && i < files.count; i++) {
        has_dir &= !wh_files_new_dir(&files, i);
        rc = bring_over(batch, claimed, &files.items[i], &has_dir, err);
    }
    if (!rc && !(rc = wh_files_sync_dirs(&files, claimed, err)) && !(rc = wh_os_remove(mark, err)))
        rc = wh_os_sync_parent(mark, err);
    wh_files_free(&files);
    return rc;
}

int wh_claim_finish(wh_batch *batch, whdfs_error *err)
{
    char *claimed = claim_dir(batch);
    char *mark = claim_mark(batch);
    int rc = claimed && mark ? WHDFS_OK : wh_no_memory(err);

    if (!rc && wh_os_may_exist(mark))
        rc = empty_claim_dir(batch, claimed, mark, err);
    if (!rc && wh_os_may_exist(claimed) && !(rc = wh_remove_empty_dirs(claimed, err)))
        rc = wh_os_sync_parent(claimed, err);
    free(claimed);
    free(mark);
    return rc;
}
