#include "transfer/draft.h"

#include "transfer/partial.h"
#include "util/os.h"
#include "util/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* No stock server has smaller blocks, and reading this much back is cheap if one does. */
enum { SMALL_FILE_SIZE = 1 << 20 };

int wh_layout_of_new_file(wh_layout *out, wh_fs *fs, int64_t block_size, whdfs_error *err)
{
    wh_server_defaults defaults = {};
    int rc = fs->server ? wh_webhdfs_defaults(&defaults, fs->server, err) : WHDFS_OK;

    if (!block_size)
        block_size = fs->client->settings.block_size;
    *out = (wh_layout){.block_size = block_size ? block_size : defaults.block_size,
                       .bytes_per_crc = defaults.bytes_per_crc,
                       .is_crc32 = defaults.is_crc32};
    return rc;
}

char *wh_draft_path(const wh_draft_plan *plan, const char *mark, uint64_t number)
{
    char *parent = plan->dir ? nullptr : wh_path_parent(plan->target);
    const char *dir = plan->dir ? plan->dir : parent;
    char *path = dir ? wh_format("%s%s%s%s%016" PRIx64, dir, wh_path_separator(dir),
                                 plan->prefix ? plan->prefix : WH_DRAFT_PREFIX, mark, number)
                     : nullptr;

    free(parent);
    return path;
}

wh_write_spec wh_draft_spec(const wh_draft_plan *plan)
{
    const wh_settings *settings = &plan->fs->client->settings;
    const whdfs_create_options *options = &plan->options;
    bool is_in_place = options->flags & WHDFS_IN_PLACE;

    return (wh_write_spec){
        .length = plan->length,
        .replication =
            options->replication ? options->replication : (unsigned)settings->replication,
        .mode = options->mode ? options->mode : 0666,
        .umask = (unsigned)settings->umask,
        .overwrite = is_in_place && options->flags & WHDFS_OVERWRITE,
        .make_parents = options->flags & WHDFS_MAKE_PARENTS,
        .has_parent = plan->has_parent,
        .is_watched = plan->is_watched,
        /* A local rename can reach the disk before the data, and name a short file. */
        .sync = options->flags & WHDFS_SYNC || (!plan->fs->server && !is_in_place),
    };
}

int wh_write_patiently(wh_outflow **out, wh_fs *fs, const char *path, const wh_write_spec *spec,
                       whdfs_error *err)
{
    wh_retry retry = {.policy = &fs->client->retry};
    int rc;

    while ((rc = fs->ops->write(out, fs, path, spec, err)) && wh_fs_may_recover(fs, rc))
        if ((rc = wh_retry_after(&retry, rc, err)))
            break;
    return rc;
}

int wh_draft_open(wh_draft *draft, const wh_draft_plan *plan, whdfs_error *err)
{
    wh_fs *fs = plan->fs;
    const wh_settings *settings = &fs->client->settings;
    const whdfs_create_options *options = &plan->options;
    const char *given = options->flags & WHDFS_IN_PLACE ? plan->target : plan->path;
    const char *problem = fs->server ? wh_path_hdfs_problem(plan->target) : nullptr;
    wh_layout layout = {.block_size =
                            options->block_size ? options->block_size : settings->block_size};
    wh_write_spec spec = wh_draft_spec(plan);
    char *path;
    int rc;

    *draft = (wh_draft){.plan = *plan};
    draft->verify = fs->server && settings->verify && !(options->flags & WHDFS_NO_VERIFY);
    if (problem)
        return wh_fail(err, WHDFS_EINVAL, "%s", problem);
    if (draft->verify && (plan->length < 0 || plan->length > SMALL_FILE_SIZE) &&
        (rc = wh_layout_of_new_file(&layout, fs, options->block_size, err)))
        return rc;
    spec.block_size = layout.block_size;
    wh_digest_start(&draft->digest, &layout);
    if (!(path = given ? strdup(given) : wh_draft_path(plan, "", wh_os_random())))
        return wh_no_memory(err);
    if ((rc = (plan->is_patient ? wh_write_patiently : fs->ops->write)(&draft->flow, fs, path,
                                                                       &spec, err)))
        free(path);
    else
        draft->path = path;
    return rc;
}

/* The server's words name the hidden file, which the caller has never heard of. */
static int speak_of_target(const wh_draft *draft, int rc, whdfs_error *err)
{
    const char *found =
        rc && err && rc != WHDFS_EEXIST ? strstr(err->message, draft->path) : nullptr;

    if (found) {
        whdfs_error old = *err;

        err->message[found - err->message] = '\0';
        wh_error_suffix(err, "%s%s", draft->plan.target,
                        old.message + (found - err->message) + strlen(draft->path));
    }
    return rc;
}

int wh_draft_write(wh_draft *draft, const void *data, size_t size, whdfs_error *err)
{
    if (draft->verify)
        wh_digest_add(&draft->digest, data, size);
    return speak_of_target(draft, draft->flow->write(draft->flow, data, size, err), err);
}

static void close_flow(wh_draft *draft)
{
    if (draft->flow)
        draft->flow->close(draft->flow);
    draft->flow = nullptr;
}

int wh_draft_finish(wh_draft *draft, whdfs_error *err)
{
    int rc = draft->flow->finish(draft->flow, err);

    close_flow(draft);
    if (draft->verify && !rc)
        rc = wh_verify_file(draft->plan.fs, draft->path, &draft->digest, err);
    /* If only the reply was lost, the file is closed and whole. A pipe gets no second try. */
    else if (draft->verify && rc == WHDFS_ENETWORK && draft->plan.length < 0 &&
             !wh_verify_file(draft->plan.fs, draft->path, &draft->digest, nullptr))
        rc = WHDFS_OK;
    return speak_of_target(draft, rc, err);
}

int wh_draft_publish(wh_draft *draft, whdfs_error *err)
{
    const wh_draft_plan *plan = &draft->plan;
    uint64_t flags = plan->options.flags;
    unsigned how = WH_RENAME_OWN_SOURCE | (flags & WHDFS_OVERWRITE ? WHDFS_RENAME_OVERWRITE : 0);
    int rc = WHDFS_OK;

    if (!plan->prefix)
        how |= WH_RENAME_NEEDS_PROOF;
    if (!(flags & WHDFS_IN_PLACE) &&
        (rc = plan->fs->ops->rename(plan->fs, draft->path, plan->target, how, err)))
        return rc;
    free(draft->path);
    draft->path = nullptr;
    return !plan->fs->server && flags & WHDFS_SYNC ? wh_os_sync_parent(plan->target, err) : rc;
}

/* Once a verified file has the name, a late request of the first attempt is refused. */
int wh_draft_stage(wh_draft *draft, const char *staged, whdfs_error *err)
{
    wh_fs *fs = draft->plan.fs;
    unsigned how = WH_RENAME_OWN_SOURCE | WH_RENAME_NEEDS_PROOF;
    int rc = draft->plan.path ? WHDFS_OK : fs->ops->rename(fs, draft->path, staged, how, err);

    if (rc == WHDFS_EEXIST && !(rc = fs->ops->remove(fs, staged, WH_DELETE_OWN, err)))
        rc = fs->ops->rename(fs, draft->path, staged, how, err);
    if (!rc)
        free(wh_draft_keep(draft));
    return rc;
}

char *wh_draft_keep(wh_draft *draft)
{
    char *path = draft->path;

    draft->path = nullptr;
    return path;
}

int wh_draft_discard(wh_draft *draft, whdfs_error *err)
{
    int rc = WHDFS_OK;

    close_flow(draft);
    /* In place, the name may be another's: a refusal to overwrite can get lost on its way. */
    if (draft->path && !(draft->plan.options.flags & WHDFS_IN_PLACE))
        rc = draft->plan.fs->ops->remove(draft->plan.fs, draft->path, WH_DELETE_OWN, err);
    if (rc && rc != WHDFS_ENOENT)
        return rc;
    free(draft->path);
    draft->path = nullptr;
    return WHDFS_OK;
}

void wh_draft_close(wh_draft *draft)
{
    wh_draft_discard(draft, nullptr);
    free(draft->path);
    draft->path = nullptr;
}

bool wh_draft_may_recover(const wh_fs *fs, int code)
{
    return wh_fs_may_recover(fs, code) || code == WHDFS_ECORRUPT;
}

int wh_draft_check_target(wh_fs *fs, const char *target, uint64_t flags, whdfs_error *err)
{
    whdfs_status status;
    int rc = wh_fs_stat(&status, fs, target, err);

    if (rc)
        return rc == WHDFS_ENOENT ? WHDFS_OK : rc;
    if (!(flags & WHDFS_OVERWRITE))
        return wh_fail(err, WHDFS_EEXIST, "File exists");
    if (status.type == WHDFS_DIRECTORY)
        return wh_fail(err, WHDFS_EISDIR, "Is a directory");
    if (status.type == WHDFS_SPECIAL && !(flags & WHDFS_IN_PLACE))
        return wh_fail(err, WHDFS_EINVAL, "a device or pipe cannot be replaced");
    return WHDFS_OK;
}

static bool is_old(const wh_fs *fs, const whdfs_status *entry, const char *prefix)
{
    return wh_starts_with(entry->name, prefix) &&
           wh_wall_ms() > wh_deadline(entry->modified_ms, fs->client->settings.temp_max_age_ms);
}

static bool is_abandoned(wh_fs *fs, const char *path, const whdfs_status *entry)
{
    bool is_open = false;

    /* Parts and staged files wait in a directory, whose time moves on with each of them. */
    if ((entry->type != WHDFS_FILE && (entry->type != WHDFS_DIRECTORY || !fs->server)) ||
        !is_old(fs, entry, WH_DRAFT_PREFIX))
        return false;
    /* HDFS does not update the time while a file is being written. */
    return !fs->server || entry->type == WHDFS_DIRECTORY ||
           (!wh_webhdfs_is_open(&is_open, fs->server, path, nullptr) && !is_open);
}

static void remove_abandoned(wh_fs *fs, const char *path)
{
    if (fs->server)
        fs->ops->remove(fs, path, WHDFS_DELETE_RECURSIVE | WH_DELETE_OWN, nullptr);
    else
        wh_partial_remove_if_idle(path);
}

/* Gives whether there was anything to remove. */
static bool sweep(wh_fs *fs, const char *dir, bool only_looks)
{
    bool has_found = false;
    whdfs_status entry;
    wh_cursor *cursor;

    if (fs->ops->list(&cursor, fs, dir, ".whdfs-", nullptr))
        return false;
    while (!cursor->next(&entry, cursor, nullptr)) {
        char *path = wh_path_join(dir, entry.name);
        bool is_draft = path && is_abandoned(fs, path, &entry);
        bool is_aside = path && fs->server && is_old(fs, &entry, WH_ASIDE_PREFIX);

        if (is_draft && !only_looks)
            remove_abandoned(fs, path);
        else if (is_aside && !only_looks)
            wh_webhdfs_sweep_aside(fs->server, path);
        has_found |= is_draft || is_aside;
        free(path);
    }
    cursor->close(cursor);
    return has_found;
}

void wh_draft_sweep(wh_fs *fs, const char *dir)
{
    sweep(fs, dir, false);
}

bool wh_draft_needs_sweep(wh_fs *fs, const char *dir)
{
    return sweep(fs, dir, true);
}
