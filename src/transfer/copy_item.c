/* What the copier's workers do with each file and directory. */
#include "transfer/copier.h"

#include "util/path.h"
#include "webhdfs/attributes.h"

#include <stdlib.h>

enum {
    /* After this many files in a row have run out of retries, the cluster counts as gone. */
    OUTAGE_FAILURES = 8,
    /* Up to this size a file's time is round trips, from which the pool's governor learns. */
    SMALL_FILE_SIZE = 256 * 1024,
    /* For all files in hand. Each has a thread and connections, and fills up to three buffers. */
    MEMORY_BUDGET = 8 << 20,
    MEMORY_PER_FILE = 80 * 1024,
    MEMORY_FOR_TLS = 128 * 1024,
    BUFFERS_PER_FILE = 3
};

void wh_item_free(wh_item *it)
{
    if (!it)
        return;
    whdfs_status_free(it->status);
    free(it->from.path);
    free(it->to.path);
    free(it->to_shown);
    free(it);
}

void wh_copier_report(whdfs_copier *copier, whdfs_copy_result result, int rc, whdfs_error *err)
{
    pthread_mutex_lock(&copier->lock);
    if (rc != WHDFS_ENETWORK)
        copier->failures_in_a_row = 0;
    else if (++copier->failures_in_a_row == OUTAGE_FAILURES)
        copier->outage = *err;
    if (wh_wrap(err, rc, "copy %s to %s", result.from, result.to)) {
        err->code = rc;
        result.error = err;
        if (!copier->first_failure.code)
            copier->first_failure = *err;
    }
    if (copier->options.on_result)
        copier->options.on_result(&result, copier->options.context);
    pthread_mutex_unlock(&copier->lock);
}

void wh_item_report(const wh_item *it, int rc, whdfs_error *err)
{
    whdfs_copy_result result = {it->status->path, it->to_shown, rc ? 0 : it->copied,
                                it->status->type == WHDFS_DIRECTORY, nullptr};

    wh_copier_report(it->copier, result, rc, err);
}

static void report_progress(int64_t more_bytes, void *context)
{
    whdfs_copier *copier = ((wh_item *)context)->copier;

    pthread_mutex_lock(&copier->lock);
    copier->options.on_progress(more_bytes, copier->options.context);
    pthread_mutex_unlock(&copier->lock);
}

int wh_copier_check_outage(whdfs_copier *copier, whdfs_error *err)
{
    int rc;

    pthread_mutex_lock(&copier->lock);
    rc = wh_pass(err, copier->outage.code, &copier->outage);
    pthread_mutex_unlock(&copier->lock);
    return rc;
}

static int keep_acl(const wh_item *it, const char *path, whdfs_error *err)
{
    char *acl = nullptr;
    int rc = wh_webhdfs_get_acl(&acl, it->from.fs->server, it->from.path, err);

    if (!rc)
        rc = wh_webhdfs_change_acl(it->to.fs->server, path, WHDFS_ACL_SET, acl, err);
    free(acl);
    return rc;
}

static int keep_xattrs(const wh_item *it, const char *path, whdfs_error *err)
{
    whdfs_xattr *xattrs = nullptr;
    int rc = wh_webhdfs_get_xattrs(&xattrs, it->from.fs->server, it->from.path, nullptr, err);

    for (const whdfs_xattr *xattr = xattrs; !rc && xattr->name; xattr++)
        rc = it->to.fs->server
                 ? wh_webhdfs_set_xattr(it->to.fs->server, path, xattr, err)
                 : wh_fail(err, WHDFS_ENOTSUP, "the local disk cannot keep its attributes");
    free(xattrs);
    return rc;
}

/* After publishing, since an old time would make a draft look abandoned. */
static int keep_attributes(const wh_item *it, const char *path, const whdfs_status *status,
                           whdfs_error *err)
{
    uint64_t flags = it->copier->options.flags;
    wh_fs *fs = it->to.fs;
    int rc = WHDFS_OK;

    if (flags & WHDFS_KEEP_XATTRS && it->from.fs->server)
        rc = keep_xattrs(it, path, err); /* first, while we may still write to it */
    if (!rc && flags & WHDFS_KEEP_TIMES)
        rc = fs->ops->set_times(fs, path, status->modified_ms, status->accessed_ms, err);
    if (!rc && flags & WHDFS_KEEP_OWNER)
        rc = fs->ops->set_owner(fs, path, status->owner, status->group, err);
    if (!rc && flags & WHDFS_KEEP_MODE)
        rc = fs->ops->set_mode(fs, path, status->mode, err);
    if (!rc && flags & WHDFS_KEEP_ACL && status->flags & WHDFS_HAS_ACL)
        rc = fs->server ? keep_acl(it, path, err)
                        : wh_fail(err, WHDFS_ENOTSUP, "the local disk cannot keep its ACL");
    return rc;
}

static bool removes_source(const wh_item *it)
{
    return it->copier->options.flags & WHDFS_REMOVE_SOURCE && !it->is_behind_link;
}

/* What its writer adds after the removal would be lost. */
static bool has_writer(whdfs_copier *copier, const wh_place *file)
{
    bool is_open = false;

    if (file->fs->server)
        return wh_fs_is_open(file->fs, file->path);
    pthread_mutex_lock(&copier->lock);
    wh_writers_check(&is_open, &copier->writers, file->path, nullptr);
    pthread_mutex_unlock(&copier->lock);
    return is_open;
}

static int remove_source(whdfs_copier *copier, const wh_file_copy *copy, whdfs_error *err)
{
    const wh_place *from = &copy->from;
    whdfs_status now;
    int rc = wh_fs_stat(&now, copy->to.fs, copy->to.target, err);

    if (rc || now.length != copy->copied)
        return wh_fail(err, WHDFS_EUNCERTAIN,
                       "the copy cannot be confirmed, so the source is kept");
    if ((rc = wh_fs_stat(&now, from->fs, from->path, err)) || now.type != WHDFS_FILE)
        return rc;
    if (now.length != copy->copied || wh_check_same_file(&copy->status, &now, nullptr) ||
        has_writer(copier, from))
        return wh_fail(err, WHDFS_ECHANGED, "the source has changed since its copy, so it is kept");
    return from->fs->ops->remove(from->fs, from->path, 0, err);
}

void wh_item_sweep_beside(void *item)
{
    const wh_item *it = item;
    char *dir = wh_path_parent(it->to.path);

    if (dir)
        wh_draft_sweep(it->to.fs, dir);
    free(dir);
}

static int create_directory(wh_item *dir, whdfs_error *err)
{
    uint64_t flags = dir->copier->options.flags;
    unsigned mode = flags & WHDFS_KEEP_MODE ? (dir->status->mode & 0777) | 0700 : 0777;
    wh_fs *fs = dir->to.fs;
    whdfs_status found;
    int rc = wh_copier_check_outage(dir->copier, err);

    if (rc)
        return rc;
    rc = dir->parent && dir->parent->is_new ? WHDFS_ENOENT
                                            : wh_fs_stat(&found, fs, dir->to.path, err);
    if (rc ? whdfs_code_is_transient(rc) : found.type == WHDFS_DIRECTORY)
        return rc;
    dir->is_new = rc == WHDFS_ENOENT;
    if (dir->is_new && dir->wants_stage && (dir->staging = wh_staging_open(dir, mode)))
        return WHDFS_OK;
    return fs->ops->mkdirs(fs, dir->to.path, mode, err);
}

/* Not inlined: the error would take stack at each level of a deep tree. */
[[gnu::noinline]] static bool try_to_create(wh_item *dir)
{
    whdfs_error err;
    int rc = create_directory(dir, &err);

    if (rc)
        wh_item_report(dir, rc, &err);
    return !rc;
}

/* One failure is reported, for the topmost directory that cannot be made. */
static bool make_directory(wh_item *dir)
{
    if (dir && dir->state == WH_UNMADE) {
        bool has_parent = make_directory(dir->parent);

        pthread_mutex_lock(&dir->making);
        if (dir->state == WH_UNMADE)
            dir->state = has_parent && try_to_create(dir) ? WH_MADE : WH_UNMAKEABLE;
        pthread_mutex_unlock(&dir->making);
    }
    return !dir || dir->state == WH_MADE;
}

static bool has_failures(whdfs_copier *copier)
{
    bool has;

    pthread_mutex_lock(&copier->lock);
    has = copier->first_failure.code;
    pthread_mutex_unlock(&copier->lock);
    return has;
}

static void finish_directory(wh_item *dir)
{
    whdfs_copier *copier = dir->copier;
    whdfs_error err;
    int rc = dir->staging ? wh_staging_publish(dir->staging, dir, &err) : WHDFS_OK;

    if (dir->is_cut_short)
        return;
    if (!dir->is_new)
        wh_draft_sweep(dir->to.fs, dir->to.path);
    if (!rc)
        rc = copier->client->canceled ? wh_canceled(&err)
                                      : keep_attributes(dir, dir->to.path, dir->status, &err);
    if (!rc && removes_source(dir) && !(dir->status->flags & WHDFS_LINKED && has_failures(copier)))
        rc = dir->from.fs->ops->remove(dir->from.fs, dir->from.path, 0, &err);
    /* What is left in it has been reported. */
    if (rc != WHDFS_ENOTEMPTY || !has_failures(copier))
        wh_item_report(dir, rc, &err);
}

/* Finishes a directory that nothing holds, and those above that only it held. */
static void finish_upwards(void *argument)
{
    for (wh_item *dir = argument, *parent; dir;
         dir = parent && !--parent->holders ? parent : nullptr) {
        parent = dir->parent;
        if (make_directory(dir))
            finish_directory(dir);
        pthread_mutex_destroy(&dir->making);
        wh_item_free(dir);
    }
}

void wh_item_leave(wh_item *dir)
{
    wh_pool *pool = dir->copier->pool;

    if (!--dir->holders)
        wh_pool_run(pool, finish_upwards, dir);
}

static void look_beside(void *item)
{
    wh_item *it = item;
    char *dir = wh_path_parent(it->to.path);

    it->needs_sweep = dir && wh_draft_needs_sweep(it->to.fs, dir);
    free(dir);
}

/* Not sooner, or it would take the connection that is open, and cost the copy a round trip. */
static void start_sweep(void *item)
{
    wh_item *it = item;

    if (it->sweeps && it->to.fs->server && !wh_pool_new(&it->sweeper, 1, nullptr))
        wh_pool_run(it->sweeper, look_beside, it);
}

static int transfer(wh_item *it, const char *staged, whdfs_error *err)
{
    whdfs_copier *copier = it->copier;
    const whdfs_copy_options *options = &copier->options;
    int64_t started_us = wh_clock_us();
    wh_file_copy copy = {
        .from = it->from,
        .status = *it->status,
        .to = {.fs = it->to.fs,
               .target = it->to.path,
               .dir = staged ? wh_staging_root(it->parent->staging) : nullptr,
               .has_parent = it->parent},
        .staged = staged,
        .is_one_of_many = !it->is_first,
        .on_progress = options->on_progress ? report_progress : nullptr,
        .on_sending = start_sweep,
        .context = it,
    };
    int rc;

    /* Before the copy too, which would otherwise stand in the way of a second run. */
    if (removes_source(it) && !it->from.fs->server && it->status->type == WHDFS_FILE &&
        has_writer(copier, &it->from))
        return wh_fail(err, WHDFS_EBUSY, "a process has the file open for writing");
    copy.to.options = (whdfs_create_options){
        .block_size = options->block_size,
        .replication = options->replication,
        /* A private file must not be readable on its way. */
        .mode = options->flags & WHDFS_KEEP_MODE ? (it->status->mode & 0666) | 0600 : 0,
        .flags = options->flags | (removes_source(it) ? WHDFS_SYNC : 0),
    };
    rc = wh_copy_file(&copy, err);
    it->copied = copy.copied;
    if (it->copied <= SMALL_FILE_SIZE && (it->copied || rc))
        wh_pool_note(copier->pool, started_us, rc);
    if (!rc && !(rc = keep_attributes(it, staged ? staged : it->to.path, &copy.status, err)) &&
        removes_source(it))
        rc = remove_source(copier, &copy, err);
    if (rc && staged && copy.has_begun)
        wh_staging_taint(it->parent->staging);
    return rc;
}

/* True if the staging has taken the item over. */
static bool copy_and_report(wh_item *it)
{
    wh_staging *staging = it->parent ? it->parent->staging : nullptr;
    char *staged = staging ? wh_staging_path(staging, it) : nullptr;
    whdfs_error err;
    int rc = staging && !staged ? wh_no_memory(&err) : wh_copier_check_outage(it->copier, &err);

    if (!rc)
        rc = transfer(it, staged, &err);
    free(staged);
    if (!rc && staging)
        wh_staging_add(staging, it);
    else
        wh_item_report(it, rc, &err);
    return !rc && staging;
}

/* Never before a big file is done, which may be going on from an old temporary. */
static void copy_and_sweep(wh_item *it)
{
    copy_and_report(it);
    if (!it->sweeper)
        it->needs_sweep = it->copied;
    wh_pool_free(it->sweeper);
    if (it->needs_sweep)
        wh_item_sweep_beside(it);
}

static void copy_file(void *argument)
{
    wh_item *it = argument;
    whdfs_copier *copier = it->copier;
    wh_item *parent = it->parent;
    size_t memory = it->memory;
    bool is_staged = false;

    if (it->sweeps)
        copy_and_sweep(it);
    else if (make_directory(parent))
        is_staged = copy_and_report(it);
    if (!is_staged)
        wh_item_free(it);
    pthread_mutex_lock(&copier->lock);
    copier->memory -= memory;
    pthread_cond_signal(&copier->memory_freed);
    pthread_mutex_unlock(&copier->lock);
    if (parent && !--parent->holders)
        finish_upwards(parent);
}

static size_t memory_for_link(const wh_fs *fs)
{
    return fs->server && wh_starts_with(fs->server->endpoints->items[0], "https:") ? MEMORY_FOR_TLS
                                                                                   : 0;
}

static size_t memory_for(const wh_item *file)
{
    size_t filled = (size_t)WH_MIN(WH_MAX(file->status->length, 0), WH_TRANSFER_BUFFER_SIZE);

    return MEMORY_PER_FILE + BUFFERS_PER_FILE * filled + memory_for_link(file->from.fs) +
           memory_for_link(file->to.fs);
}

void wh_item_start(wh_item *file)
{
    whdfs_copier *copier = file->copier;

    file->memory = copier->is_governed ? memory_for(file) : 0;
    pthread_mutex_lock(&copier->lock);
    while (copier->memory + file->memory > MEMORY_BUDGET)
        pthread_cond_wait(&copier->memory_freed, &copier->lock);
    copier->memory += file->memory;
    pthread_mutex_unlock(&copier->lock);
    wh_pool_run(copier->pool, copy_file, file);
}
