/* The file-system interface over the local disk. */
#include "fs/fs.h"

#include "util/os.h"
#include "util/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* What Hadoop reports for a local file. */
enum { LOCAL_BLOCK_SIZE = 32 << 20 };

typedef struct local_cursor {
    wh_cursor base;
    wh_strings names;
    size_t next;
    wh_buf path;
    size_t dir_length;
    wh_buf prefix;
    /* Looking up an account is slow, and neighbours mostly share theirs. */
    wh_buf accounts;
    uid_t user;
    gid_t group;
} local_cursor;

typedef struct local_inflow {
    wh_inflow base;
    int fd;
    int64_t offset; /* -1 for the file's own position, which a pipe has too */
} local_inflow;

typedef struct local_outflow {
    wh_outflow base;
    int fd;
    bool sync;
    int64_t written;
} local_outflow;

static int cause_only(int rc, whdfs_error *err)
{
    if (rc && err) {
        memmove(err->message, err->message + err->cause_at,
                strlen(err->message + err->cause_at) + 1);
        err->cause_at = 0;
    }
    return rc;
}

static whdfs_type type_of(mode_t mode)
{
    if (S_ISREG(mode) || S_ISDIR(mode))
        return S_ISREG(mode) ? WHDFS_FILE : WHDFS_DIRECTORY;
    return S_ISLNK(mode) ? WHDFS_SYMLINK : WHDFS_SPECIAL;
}

static int describe(whdfs_status *out, struct stat *found, const char *path, whdfs_error *err)
{
    int rc = wh_os_lstat(found, path, err);
    struct stat target;
    bool is_linked = !rc && S_ISLNK(found->st_mode) && !wh_os_stat(&target, path, nullptr);

    if (rc)
        return cause_only(rc, err);
    if (is_linked)
        *found = target;
    *out = (whdfs_status){
        .path = "",
        .name = "",
        .owner = "",
        .group = "",
        .length = found->st_size,
        .block_size = LOCAL_BLOCK_SIZE,
        .modified_ms = wh_timespec_ms(found->st_mtim),
        .accessed_ms = wh_timespec_ms(found->st_atim),
        .id = found->st_ino,
        .type = type_of(found->st_mode),
        .mode = found->st_mode & 01777,
        .replication = 1,
        .flags = is_linked ? WHDFS_LINKED : 0,
    };
    return WHDFS_OK;
}

static void look_up_accounts(wh_buf *accounts, const struct stat *found)
{
    wh_buf_truncate(accounts, 0);
    wh_os_add_user_name(accounts, found->st_uid);
    wh_buf_add(accounts, "", 1);
    wh_os_add_group_name(accounts, found->st_gid);
}

static int use_accounts(whdfs_status *status, const wh_buf *accounts, whdfs_error *err)
{
    if (accounts->failed)
        return wh_no_memory(err);
    status->owner = accounts->data;
    status->group = accounts->data + strlen(accounts->data) + 1;
    return WHDFS_OK;
}

static int local_stat(whdfs_status *out, wh_buf *names, wh_fs *, const char *path, whdfs_error *err)
{
    struct stat found;
    int rc = describe(out, &found, path, err);

    if (rc || !names)
        return rc;
    look_up_accounts(names, &found);
    return use_accounts(out, names, err);
}

static int cursor_next(whdfs_status *entry, wh_cursor *self, whdfs_error *err)
{
    local_cursor *cursor = (local_cursor *)self;

    while (cursor->next < cursor->names.count) {
        const char *name = cursor->names.items[cursor->next++];
        struct stat found;
        int rc;

        if (!wh_starts_with(name, cursor->prefix.data))
            continue;
        wh_buf_truncate(&cursor->path, cursor->dir_length);
        wh_buf_printf(&cursor->path, "%s%s", *name ? "/" : "", name);
        if ((rc = wh_buf_check(&cursor->path, err)) ||
            (rc = describe(entry, &found, cursor->path.data, err))) {
            if (rc == WHDFS_ENOENT)
                continue;
            return rc;
        }
        if (!cursor->accounts.length || cursor->user != found.st_uid ||
            cursor->group != found.st_gid)
            look_up_accounts(&cursor->accounts, &found);
        cursor->user = found.st_uid;
        cursor->group = found.st_gid;
        entry->name = name;
        return use_accounts(entry, &cursor->accounts, err);
    }
    return WHDFS_END;
}

static void cursor_close(wh_cursor *self)
{
    local_cursor *cursor = (local_cursor *)self;

    wh_strings_free(&cursor->names);
    wh_buf_free(&cursor->path);
    wh_buf_free(&cursor->prefix);
    wh_buf_free(&cursor->accounts);
    free(cursor);
}

static int local_list(wh_cursor **out, wh_fs *fs, const char *path, const char *prefix,
                      whdfs_error *err)
{
    local_cursor *cursor = calloc(1, sizeof(*cursor));
    whdfs_status status;
    int rc;

    *out = nullptr;
    if (!cursor)
        return wh_no_memory(err);
    cursor->base = (wh_cursor){cursor_next, cursor_close};
    cursor->dir_length = strlen(path);
    wh_buf_add_text(&cursor->path, path);
    wh_buf_add_text(&cursor->prefix, prefix);
    if (!(rc = wh_buf_check(&cursor->prefix, err)) && !(rc = wh_fs_stat(&status, fs, path, err)))
        rc = status.type == WHDFS_DIRECTORY ? wh_os_list(&cursor->names, path, err)
                                            : wh_strings_add(&cursor->names, "", err);
    if (rc)
        cursor_close(&cursor->base);
    else
        *out = &cursor->base;
    return cause_only(rc, err);
}

static int add_up(whdfs_summary *total, const char *path, bool is_top, whdfs_error *err)
{
    wh_strings names = {};
    whdfs_status status = {};
    struct stat found;
    int rc = describe(&status, &found, path, err);

    if (rc)
        return rc;
    if (status.type != WHDFS_DIRECTORY) {
        total->files++;
        total->space_used = total->length += status.length;
        return WHDFS_OK;
    }
    total->directories++;
    if (is_top || !(status.flags & WHDFS_LINKED))
        rc = wh_os_list(&names, path, err);
    for (size_t i = 0; !rc && i < names.count; i++) {
        char *child = wh_path_join(path, names.items[i]);

        rc = child ? add_up(total, child, false, err) : wh_no_memory(err);
        free(child);
    }
    wh_strings_free(&names);
    return rc;
}

static int local_summary(whdfs_summary *out, wh_fs *, const char *path, whdfs_error *err)
{
    *out = (whdfs_summary){.quota = -1, .space_quota = -1};
    return add_up(out, path, true, err);
}

static int local_mkdirs(wh_fs *fs, const char *path, unsigned mode, whdfs_error *err)
{
    return cause_only(wh_os_mkdirs(path, mode & ~(unsigned)fs->client->settings.umask, false, err),
                      err);
}

static int local_rename(wh_fs *, const char *from, const char *to, unsigned flags, whdfs_error *err)
{
    return cause_only(wh_os_rename(from, to, flags & WHDFS_RENAME_OVERWRITE, err), err);
}

static int local_remove(wh_fs *, const char *path, unsigned flags, whdfs_error *err)
{
    struct stat root;
    struct stat found;

    if (!(flags & WHDFS_DELETE_RECURSIVE))
        return cause_only(wh_os_remove(path, err), err);
    if (!wh_os_stat(&root, "/", nullptr) && !wh_os_lstat(&found, path, nullptr) &&
        root.st_dev == found.st_dev && root.st_ino == found.st_ino)
        return wh_fail(err, WHDFS_EINVAL, "the root directory is never removed");
    return cause_only(wh_os_remove_tree(path, err), err);
}

static int local_set_owner(wh_fs *, const char *path, const char *owner, const char *group,
                           whdfs_error *err)
{
    return cause_only(wh_os_set_owner(path, owner, group, err), err);
}

static int local_set_mode(wh_fs *, const char *path, unsigned mode, whdfs_error *err)
{
    return cause_only(wh_os_set_mode(path, mode, err), err);
}

static int local_set_times(wh_fs *, const char *path, int64_t modified_ms, int64_t accessed_ms,
                           whdfs_error *err)
{
    return cause_only(wh_os_set_times(path, modified_ms, accessed_ms, err), err);
}

static int local_truncate(bool *finished, wh_fs *fs, const char *path, int64_t length,
                          whdfs_error *err)
{
    whdfs_status status;
    int rc = wh_fs_stat(&status, fs, path, err);

    if (finished)
        *finished = true;
    if (!rc && length > status.length)
        return wh_fail(err, WHDFS_EINVAL, "a file cannot be truncated to a larger size");
    return rc ? rc : cause_only(wh_os_truncate(path, length, err), err);
}

static int inflow_read(size_t *count, wh_inflow *self, void *buffer, size_t size, whdfs_error *err)
{
    local_inflow *flow = (local_inflow *)self;
    int rc = wh_os_read(count, flow->fd, buffer, size, flow->offset, err);

    if (flow->offset >= 0)
        flow->offset += (int64_t)*count;
    return cause_only(rc, err);
}

static void inflow_close(wh_inflow *self)
{
    wh_os_close(((local_inflow *)self)->fd);
    free(self);
}

static int local_read(wh_inflow **out, wh_fs *, const char *path, const wh_read_spec *spec,
                      whdfs_error *err)
{
    local_inflow *flow = malloc(sizeof(*flow));
    int rc;

    *out = nullptr;
    if (!flow)
        return wh_no_memory(err);
    *flow = (local_inflow){{inflow_read, inflow_close}, .offset = spec->offset ? spec->offset : -1};
    if ((rc = wh_os_open(&flow->fd, path, O_RDONLY, 0, err)))
        free(flow);
    else
        *out = &flow->base;
    return cause_only(rc, err);
}

static int outflow_write(wh_outflow *self, const void *data, size_t size, whdfs_error *err)
{
    local_outflow *flow = (local_outflow *)self;
    int rc = wh_os_write(flow->fd, data, size, err);

    if (!rc && flow->sync)
        wh_os_write_behind(flow->fd, flow->written += (int64_t)size, size);
    return cause_only(rc, err);
}

static int outflow_finish(wh_outflow *self, whdfs_error *err)
{
    local_outflow *flow = (local_outflow *)self;
    int rc = wh_os_finish(flow->fd, flow->sync, err);

    flow->fd = -1;
    return cause_only(rc, err);
}

static void outflow_close(wh_outflow *self)
{
    wh_os_close(((local_outflow *)self)->fd);
    free(self);
}

static int local_write(wh_outflow **out, wh_fs *fs, const char *path, const wh_write_spec *spec,
                       whdfs_error *err)
{
    local_outflow *flow = malloc(sizeof(*flow));
    char *parent = wh_path_parent(path);
    int how = spec->append ? O_APPEND : O_CREAT | (spec->overwrite ? O_TRUNC : O_EXCL);
    int rc = flow && parent ? WHDFS_OK : wh_no_memory(err);

    *out = nullptr;
    if (!rc && spec->make_parents)
        rc = local_mkdirs(fs, parent, 0777, err);
    if (!rc) {
        *flow = (local_outflow){{outflow_write, outflow_finish, outflow_close}, .sync = spec->sync};
        rc = wh_os_open(&flow->fd, path, O_WRONLY | how, spec->mode & ~spec->umask, err);
    }
    if (rc)
        free(flow);
    else
        *out = &flow->base;
    free(parent);
    return cause_only(rc, err);
}

const wh_fs_ops wh_local_ops = {
    .stat = local_stat,
    .list = local_list,
    .summary = local_summary,
    .mkdirs = local_mkdirs,
    .rename = local_rename,
    .remove = local_remove,
    .set_owner = local_set_owner,
    .set_mode = local_set_mode,
    .set_times = local_set_times,
    .truncate = local_truncate,
    .read = local_read,
    .write = local_write,
};
