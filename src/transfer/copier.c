/* Many files and trees through the copy engine: the caller's thread walks, workers copy. */
#include "fs/status.h"
#include "transfer/copy_file.h"
#include "util/path.h"
#include "util/pool.h"
#include "webhdfs/attributes.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <whdfs/copy.h>

/* After this many files in a row have run out of retries, the cluster counts as gone. */
enum { OUTAGE_FAILURES = 8 };

/* A file to copy, or a directory to finish when all else is done. */
typedef struct item {
    whdfs_copier *copier;
    whdfs_status *status;
    wh_place from;
    wh_place to;
    char *to_shown;
    const struct item *parent;
    struct item *next;
    bool is_behind_link; /* removing it would reach outside the source */
} item;

struct whdfs_copier {
    whdfs_client *client;
    whdfs_copy_options options;
    wh_pool *pool;
    item *directories; /* children before their parents */
    wh_place last_swept;

    pthread_mutex_t lock; /* guards all below, and the callbacks */
    whdfs_error first_failure;
    whdfs_error outage;
    unsigned failures_in_a_row;
};

static void item_free(item *it)
{
    if (!it)
        return;
    whdfs_status_free(it->status);
    free(it->from.path);
    free(it->to.path);
    free(it->to_shown);
    free(it);
}

static void report(whdfs_copier *copier, whdfs_copy_result result, int rc, whdfs_error *err)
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

static void report_item(const item *it, int64_t length, int rc, whdfs_error *err)
{
    whdfs_copy_result result = {it->status->path, it->to_shown, length,
                                it->status->type == WHDFS_DIRECTORY, NULL};

    report(it->copier, result, rc, err);
}

static void report_progress(int64_t more_bytes, void *context)
{
    whdfs_copier *copier = context;

    pthread_mutex_lock(&copier->lock);
    copier->options.on_progress(more_bytes, copier->options.context);
    pthread_mutex_unlock(&copier->lock);
}

static int check_outage(whdfs_copier *copier, whdfs_error *err)
{
    int rc;

    pthread_mutex_lock(&copier->lock);
    rc = wh_pass(err, copier->outage.code, &copier->outage);
    pthread_mutex_unlock(&copier->lock);
    return rc;
}

static int keep_acl(const item *it, whdfs_error *err)
{
    char *acl = NULL;
    int rc = wh_webhdfs_get_acl(&acl, it->from.fs->server, it->from.path, err);

    if (!rc)
        rc = wh_webhdfs_change_acl(it->to.fs->server, it->to.path, WHDFS_ACL_SET, acl, err);
    free(acl);
    return rc;
}

static int keep_xattrs(const item *it, whdfs_error *err)
{
    whdfs_xattr *xattrs = NULL;
    int rc = wh_webhdfs_get_xattrs(&xattrs, it->from.fs->server, it->from.path, NULL, err);

    for (const whdfs_xattr *xattr = xattrs; !rc && xattr->name; xattr++)
        rc = it->to.fs->server
                 ? wh_webhdfs_set_xattr(it->to.fs->server, it->to.path, xattr, err)
                 : wh_fail(err, WHDFS_ENOTSUP, "the local disk cannot keep its attributes");
    free(xattrs);
    return rc;
}

/* After publishing, since an old time would make a draft look abandoned. */
static int keep_attributes(const item *it, const whdfs_status *status, whdfs_error *err)
{
    uint64_t flags = it->copier->options.flags;
    wh_fs *fs = it->to.fs;
    int rc = WHDFS_OK;

    if (flags & WHDFS_KEEP_XATTRS && it->from.fs->server)
        rc = keep_xattrs(it, err); /* first, while we may still write to it */
    if (!rc && flags & WHDFS_KEEP_TIMES)
        rc = fs->ops->set_times(fs, it->to.path, status->modified_ms, status->accessed_ms, err);
    if (!rc && flags & WHDFS_KEEP_OWNER)
        rc = fs->ops->set_owner(fs, it->to.path, status->owner, status->group, err);
    if (!rc && flags & WHDFS_KEEP_MODE)
        rc = fs->ops->set_mode(fs, it->to.path, status->mode, err);
    if (!rc && flags & WHDFS_KEEP_ACL && status->flags & WHDFS_HAS_ACL)
        rc = fs->server ? keep_acl(it, err)
                        : wh_fail(err, WHDFS_ENOTSUP, "the local disk cannot keep its ACL");
    return rc;
}

static bool removes_source(const item *it)
{
    return it->copier->options.flags & WHDFS_REMOVE_SOURCE && !it->is_behind_link;
}

static int remove_source(const wh_file_copy *copy, whdfs_error *err)
{
    const wh_place *from = &copy->from;
    whdfs_status now;
    int rc = wh_fs_stat(&now, copy->to.fs, copy->to.target, err);

    if (rc || now.length != copy->copied)
        return wh_fail(err, WHDFS_EUNCERTAIN,
                       "the copy cannot be confirmed, so the source is kept");
    if ((rc = wh_fs_stat(&now, from->fs, from->path, err)) || now.type != WHDFS_FILE)
        return rc;
    if (now.length != copy->copied || wh_check_same_file(&copy->status, &now, NULL) ||
        wh_fs_is_open(from->fs, from->path))
        return wh_fail(err, WHDFS_ECHANGED, "the source has changed since its copy, so it is kept");
    return from->fs->ops->remove(from->fs, from->path, 0, err);
}

static void copy_file(void *argument)
{
    item *it = argument;
    const whdfs_copy_options *options = &it->copier->options;
    wh_file_copy copy = {
        .from = it->from,
        .status = *it->status,
        .to = {.fs = it->to.fs, .target = it->to.path},
        .on_progress = options->on_progress ? report_progress : NULL,
        .context = it->copier,
    };
    whdfs_error err;
    int rc;

    copy.to.options = (whdfs_create_options){
        .block_size = options->block_size,
        .replication = options->replication,
        /* A private file must not be readable on its way. */
        .mode = options->flags & WHDFS_KEEP_MODE ? (it->status->mode & 0666) | 0600 : 0,
        .flags = options->flags | (removes_source(it) ? WHDFS_SYNC : 0),
    };
    if (!(rc = check_outage(it->copier, &err)) && !(rc = wh_copy_file(&copy, &err)) &&
        !(rc = keep_attributes(it, &copy.status, &err)) && removes_source(it))
        rc = remove_source(&copy, &err);
    report_item(it, copy.copied, rc, &err);
    item_free(it);
}

static void sweep(void *argument)
{
    wh_place *dir = argument;

    wh_draft_sweep(dir->fs, dir->path);
    free(dir->path);
    free(dir);
}

/* Once for each run of files that share a directory, and beside the copies so as to cost no time.
 */
static void sweep_beside(whdfs_copier *copier, const wh_place *target)
{
    wh_place *last = &copier->last_swept;
    char *parent = wh_path_parent(target->path);
    wh_place *dir;

    if (!parent || (last->fs == target->fs && strcmp(last->path, parent) == 0) ||
        !(dir = malloc(sizeof(*dir)))) {
        free(parent);
        return;
    }
    free(last->path);
    *last = (wh_place){target->fs, parent};
    if ((*dir = (wh_place){target->fs, strdup(parent)}).path)
        wh_pool_run(copier->pool, sweep, dir);
    else
        free(dir);
}

static bool copies_into_itself(const item *it)
{
    whdfs_status target;

    if (it->to.fs->server)
        return wh_path_is_within(it->to.path, it->from.path);
    /* Local names can differ and still mean one file. */
    for (const item *up = it; up; up = it->status->type == WHDFS_DIRECTORY ? up->parent : NULL)
        if (!wh_fs_stat(&target, up->to.fs, up->to.path, NULL) && target.id == it->status->id &&
            target.type == it->status->type)
            return true;
    return false;
}

static int check_item(const item *it, whdfs_error *err)
{
    const whdfs_status *status = it->status;

    if (status->type == WHDFS_SYMLINK)
        return wh_fail(err, WHDFS_ENOENT, "the symbolic link leads nowhere");
    if (status->type == WHDFS_SPECIAL && it->parent)
        return wh_fail(err, WHDFS_EINVAL, "not a regular file");
    for (const item *up = it->parent; up && status->flags & WHDFS_LINKED; up = up->parent)
        if (status->type == WHDFS_DIRECTORY && up->status->id == status->id)
            return wh_fail(err, WHDFS_EINVAL, "the symbolic link leads back to %s",
                           up->status->path);
    if (wh_fs_same(it->from.fs, it->to.fs) && copies_into_itself(it))
        return wh_fail(err, WHDFS_EINVAL, "the target is the source, or is inside it");
    return WHDFS_OK;
}

static void add_item(item *it);

static void add_child(const item *dir, const whdfs_status *entry)
{
    const whdfs_copy_options *options = &dir->copier->options;
    whdfs_error err;
    item *it;

    if (options->filter && !options->filter(entry, options->context))
        return;
    if ((it = calloc(1, sizeof(*it)))) {
        *it = (item){
            .copier = dir->copier,
            .from = {dir->from.fs, wh_path_join(dir->from.path, entry->name)},
            .to = {dir->to.fs, wh_path_join(dir->to.path, entry->name)},
            .to_shown = wh_path_join(dir->to_shown, entry->name),
            .parent = dir,
            .is_behind_link = dir->is_behind_link || dir->status->flags & WHDFS_LINKED,
        };
    }
    if (it && it->from.path && it->to.path && it->to_shown &&
        !whdfs_status_copy(&it->status, entry, NULL)) {
        add_item(it);
        return;
    }
    item_free(it);
    report(dir->copier, (whdfs_copy_result){.from = entry->path, .to = dir->to_shown},
           wh_no_memory(&err), &err);
}

/* Not inlined: the error would take stack at each level of a deep tree. */
__attribute__((noinline)) static bool prepare(whdfs_list **children, item *it)
{
    uint64_t flags = it->copier->options.flags;
    unsigned mode = flags & WHDFS_KEEP_MODE ? (it->status->mode & 0777) | 0700 : 0777;
    whdfs_error err;
    int rc;

    if (!(rc = check_outage(it->copier, &err)) && !(rc = check_item(it, &err)) &&
        it->status->type == WHDFS_DIRECTORY &&
        !(rc = wh_list_read(children, it->from.fs, it->from.path, it->status->path, &err)))
        rc = it->to.fs->ops->mkdirs(it->to.fs, it->to.path, mode, &err);
    if (rc)
        report_item(it, 0, rc, &err);
    return !rc;
}

static void add_item(item *it)
{
    whdfs_copier *copier = it->copier;
    whdfs_list *children = NULL;

    if (!prepare(&children, it)) {
        item_free(it);
    } else if (!children) {
        sweep_beside(copier, &it->to);
        wh_pool_run(copier->pool, copy_file, it);
    } else {
        it->next = copier->directories;
        copier->directories = it;
        for (size_t i = 0; i < whdfs_list_count(children) && !copier->client->canceled; i++)
            add_child(it, whdfs_list_get(children, i));
    }
    whdfs_list_free(children);
}

static void finish_directory(item *it)
{
    whdfs_copier *copier = it->copier;
    whdfs_error err;
    int rc = copier->client->canceled ? wh_canceled(&err) : keep_attributes(it, it->status, &err);

    if (!rc && removes_source(it) &&
        !(copier->first_failure.code && it->status->flags & WHDFS_LINKED))
        rc = it->from.fs->ops->remove(it->from.fs, it->from.path, 0, &err);
    /* What is left in it has been reported. */
    if (rc != WHDFS_ENOTEMPTY || !copier->first_failure.code)
        report_item(it, 0, rc, &err);
}

int whdfs_copier_open(whdfs_copier **out, whdfs_client *client, const whdfs_copy_options *options,
                      whdfs_error *err)
{
    enum {
        MAX_WORKERS = 256,
        COPY_FLAGS = WHDFS_KEEP_TIMES | WHDFS_KEEP_OWNER | WHDFS_KEEP_MODE | WHDFS_REMOVE_SOURCE |
                     WHDFS_KEEP_ACL | WHDFS_KEEP_XATTRS
    };
    whdfs_copier *copier = calloc(1, sizeof(*copier));
    size_t workers;
    int rc;

    *out = NULL;
    if (!copier)
        return wh_no_memory(err);
    copier->client = client;
    rc = wh_options_copy(&copier->options, sizeof(copier->options), options, err);
    workers = copier->options.workers ? copier->options.workers : (size_t)client->settings.workers;
    if (rc || (rc = wh_check_flags(copier->options.flags, WH_CREATE_FLAGS | COPY_FLAGS, err)) ||
        (rc = wh_pool_new(&copier->pool, WH_MIN(workers, MAX_WORKERS), err))) {
        free(copier);
        return rc;
    }
    pthread_mutex_init(&copier->lock, NULL);
    *out = copier;
    return WHDFS_OK;
}

static void add_top(whdfs_copier *copier, const char *from, const whdfs_status *known,
                    const char *to)
{
    item *it = calloc(1, sizeof(*it));
    whdfs_error err;
    int rc = it && (it->to_shown = strdup(to)) ? WHDFS_OK : wh_no_memory(&err);

    if (rc || (rc = wh_place_find(&it->from, copier->client, from, &err)) ||
        (rc = wh_place_find(&it->to, copier->client, to, &err)) ||
        (rc = known ? whdfs_status_copy(&it->status, known, &err)
                    : wh_place_stat(&it->status, &it->from, from, &err))) {
        item_free(it);
        report(copier, (whdfs_copy_result){.from = from, .to = to}, rc, &err);
        return;
    }
    it->copier = copier;
    add_item(it);
}

void whdfs_copier_add(whdfs_copier *copier, const char *from, const char *to)
{
    add_top(copier, from, NULL, to);
}

void whdfs_copier_add_entry(whdfs_copier *copier, const whdfs_status *from, const char *to)
{
    add_top(copier, from->path, from, to);
}

int whdfs_copier_close(whdfs_copier *copier, whdfs_error *err)
{
    int rc;

    if (!copier)
        return WHDFS_OK;
    wh_pool_free(copier->pool);
    for (item *it; (it = copier->directories); item_free(it)) {
        copier->directories = it->next;
        finish_directory(it);
    }
    rc = wh_pass(err, copier->first_failure.code, &copier->first_failure);
    pthread_mutex_destroy(&copier->lock);
    free(copier->last_swept.path);
    free(copier);
    return rc;
}

int whdfs_copy(whdfs_client *client, const char *from, const char *to,
               const whdfs_copy_options *options, whdfs_error *err)
{
    whdfs_copier *copier;
    int rc = whdfs_copier_open(&copier, client, options, err);

    if (rc)
        return rc;
    whdfs_copier_add(copier, from, to);
    return whdfs_copier_close(copier, err);
}
