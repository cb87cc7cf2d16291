/* Many files and trees through the copy engine: the walk, and the public calls. */
#include "transfer/copier.h"

#include "config/store.h"
#include "fs/status.h"
#include "transfer/slices.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>

static bool copies_into_itself(const wh_item *it)
{
    whdfs_status target;

    if (it->to.fs->server)
        return wh_path_is_within(it->to.path, it->from.path);
    /* Local names can differ and still mean one file. */
    for (const wh_item *up = it; up;
         up = it->status->type == WHDFS_DIRECTORY ? up->parent : nullptr)
        if (!wh_fs_stat(&target, up->to.fs, up->to.path, nullptr) && target.id == it->status->id &&
            target.type == it->status->type)
            return true;
    return false;
}

static int check_item(const wh_item *it, whdfs_error *err)
{
    const whdfs_status *status = it->status;

    if (status->type == WHDFS_SYMLINK)
        return wh_fail(err, WHDFS_ENOENT, "the symbolic link leads nowhere");
    if (status->type == WHDFS_SPECIAL && it->parent)
        return wh_fail(err, WHDFS_EINVAL, "not a regular file");
    for (const wh_item *up = it->parent; up && status->flags & WHDFS_LINKED; up = up->parent)
        if (status->type == WHDFS_DIRECTORY && up->status->id == status->id)
            return wh_fail(err, WHDFS_EINVAL, "the symbolic link leads back to %s",
                           up->status->path);
    if (wh_fs_same(it->from.fs, it->to.fs) && copies_into_itself(it))
        return wh_fail(err, WHDFS_EINVAL, "the target is the source, or is inside it");
    return WHDFS_OK;
}

static void add_item(wh_item *it, wh_slices *siblings);

/* These are not inlined: an error would take stack at each level of a deep tree. */
[[gnu::noinline]] static wh_item *new_child(wh_item *dir, const whdfs_status *entry)
{
    wh_item *it = calloc(1, sizeof(*it));
    whdfs_error err;

    if (it) {
        *it = (wh_item){
            .copier = dir->copier,
            .from = {dir->from.fs, wh_path_join(dir->from.path, entry->name)},
            .to = {dir->to.fs, wh_path_join(dir->to.path, entry->name)},
            .to_shown = wh_path_join(dir->to_shown, entry->name),
            .parent = dir,
            .is_behind_link = dir->is_behind_link || dir->status->flags & WHDFS_LINKED,
        };
    }
    if (it && it->from.path && it->to.path && it->to_shown &&
        !whdfs_status_copy(&it->status, entry, nullptr))
        return it;
    wh_item_free(it);
    wh_copier_report(dir->copier, (whdfs_copy_result){.from = entry->path, .to = dir->to_shown},
                     wh_no_memory(&err), &err);
    return nullptr;
}

[[gnu::noinline]] static bool prepare(wh_slices *children, wh_item *it, wh_slices *siblings)
{
    whdfs_error err;
    int rc;

    if (!(rc = wh_copier_check_outage(it->copier, &err)) && !(rc = check_item(it, &err)) &&
        it->status->type == WHDFS_DIRECTORY)
        rc = wh_slices_open(children, siblings, &err);
    if (rc)
        wh_item_report(it, rc, &err);
    return !rc;
}

[[gnu::noinline]] static bool read_on(wh_slices *children, wh_item *dir)
{
    whdfs_error err;
    int rc = children->is_last ? WHDFS_END : wh_slices_read_next(children, &err);

    if ((dir->is_cut_short = rc > WHDFS_END))
        wh_item_report(dir, rc, &err);
    return !rc;
}

static bool is_worth_going_on(const wh_item *dir)
{
    return !dir->copier->client->canceled && dir->state != WH_UNMAKEABLE;
}

static void add_children(wh_item *dir, wh_slices *children)
{
    dir->holders = 1;
    dir->wants_stage = children->is_last && wh_staging_suits(dir, children->entries);
    pthread_mutex_init(&dir->making, nullptr);
    do {
        for (size_t i = 0; i < whdfs_list_count(children->entries) && is_worth_going_on(dir); i++) {
            wh_item *child = new_child(dir, wh_slices_get(children, i));

            if (child)
                add_item(child, children);
        }
    } while (is_worth_going_on(dir) && read_on(children, dir));
    if (dir->sweeps && is_worth_going_on(dir))
        wh_item_sweep_beside(dir);
}

static void add_item(wh_item *it, wh_slices *siblings)
{
    const whdfs_copy_options *options = &it->copier->options;
    wh_slices children = {&it->from, it->status->path, it->copier->listers, options->filter,
                          .context = options->context};

    if (!prepare(&children, it, siblings)) {
        wh_slices_close(&children);
        wh_item_free(it);
        return;
    }
    if (it->parent)
        it->parent->holders++;
    if (it->status->type != WHDFS_DIRECTORY) {
        wh_item_start(it);
        return;
    }
    add_children(it, &children);
    wh_slices_close(&children);
    wh_item_leave(it);
}

static int start_pools(whdfs_copier *copier, whdfs_error *err)
{
    enum { MAX_WORKERS = 256 };
    const whdfs_client *client = copier->client;
    size_t most = (size_t)client->settings.requests;
    size_t workers = copier->options.workers;
    int rc = wh_pool_new_governed(&copier->listers, WH_MIN(most, WH_LISTINGS_AHEAD / 2), err);

    if (!workers && wh_config_find(client->config, "whdfs.workers").layer != WH_LAYER_DEFAULT)
        workers = (size_t)client->settings.workers;
    copier->is_governed = !workers;
    if (rc)
        return rc;
    return workers ? wh_pool_new(&copier->pool, WH_MIN(workers, MAX_WORKERS), err)
                   : wh_pool_new_governed(&copier->pool, most, err);
}

int whdfs_copier_open(whdfs_copier **out, whdfs_client *client, const whdfs_copy_options *options,
                      whdfs_error *err)
{
    enum {
        COPY_FLAGS = WHDFS_KEEP_TIMES | WHDFS_KEEP_OWNER | WHDFS_KEEP_MODE | WHDFS_REMOVE_SOURCE |
                     WHDFS_KEEP_ACL | WHDFS_KEEP_XATTRS
    };
    whdfs_copier *copier = calloc(1, sizeof(*copier));
    int rc;

    *out = nullptr;
    if (!copier)
        return wh_no_memory(err);
    copier->client = client;
    if ((rc = wh_options_copy(&copier->options, sizeof(copier->options), options, err)) ||
        (rc = wh_check_flags(copier->options.flags, WH_CREATE_FLAGS | COPY_FLAGS, err)) ||
        (rc = start_pools(copier, err))) {
        wh_pool_free(copier->listers);
        free(copier);
        return rc;
    }
    pthread_mutex_init(&copier->lock, nullptr);
    pthread_cond_init(&copier->memory_freed, nullptr);
    *out = copier;
    return WHDFS_OK;
}

/* A directory is swept once for each run of targets that share it. */
static bool is_in_other_directory(whdfs_copier *copier, const wh_place *target)
{
    wh_place *last = &copier->last_swept;
    char *parent = wh_path_parent(target->path);

    if (!parent || (last->path && last->fs == target->fs && strcmp(last->path, parent) == 0)) {
        free(parent);
        return false;
    }
    free(last->path);
    *last = (wh_place){target->fs, parent};
    return true;
}

static int find_ends(wh_item *it, const whdfs_copier *copier, const char *from, const char *to,
                     whdfs_error *err)
{
    bool is_move = copier->options.flags & WHDFS_REMOVE_SOURCE;
    int rc =
        (is_move ? wh_place_find_removable : wh_place_find)(&it->from, copier->client, from, err);

    if (rc || (rc = wh_place_check_whole(&it->from, err)) ||
        (rc = wh_place_find(&it->to, copier->client, to, err)))
        return rc;
    return wh_place_check_whole(&it->to, err);
}

static void add_top(whdfs_copier *copier, const char *from, const whdfs_status *known,
                    const char *to)
{
    wh_item *it = calloc(1, sizeof(*it));
    whdfs_error err;
    int rc = it && (it->to_shown = strdup(to)) ? WHDFS_OK : wh_no_memory(&err);

    if (rc || (rc = find_ends(it, copier, from, to, &err)) ||
        (rc = known ? whdfs_status_copy(&it->status, known, &err)
                    : wh_place_stat(&it->status, &it->from, from, &err))) {
        wh_item_free(it);
        wh_copier_report(copier, (whdfs_copy_result){.from = from, .to = to}, rc, &err);
        return;
    }
    it->copier = copier;
    it->is_first = !copier->last_swept.path;
    it->sweeps = is_in_other_directory(copier, &it->to);
    add_item(it, nullptr);
}

void whdfs_copier_add(whdfs_copier *copier, const char *from, const char *to)
{
    add_top(copier, from, nullptr, to);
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
    wh_pool_free(copier->listers);
    wh_pool_free(copier->pool);
    rc = wh_pass(err, copier->first_failure.code, &copier->first_failure);
    pthread_cond_destroy(&copier->memory_freed);
    pthread_mutex_destroy(&copier->lock);
    wh_writers_free(&copier->writers);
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
