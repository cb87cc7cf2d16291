/* The file-system interface over WebHDFS. */
#include "fs/fs.h"

static int remote_stat(whdfs_status *out, wh_buf *names, wh_fs *fs, const char *path,
                       whdfs_error *err)
{
    return wh_webhdfs_stat(out, names, fs->server, path, err);
}

static int remote_list(wh_cursor **out, wh_fs *fs, const char *path, const char *prefix,
                       whdfs_error *err)
{
    return wh_webhdfs_list(out, fs->server, path, prefix, err);
}

static int remote_summary(whdfs_summary *out, wh_fs *fs, const char *path, whdfs_error *err)
{
    return wh_webhdfs_summary(out, fs->server, path, err);
}

static int remote_mkdirs(wh_fs *fs, const char *path, unsigned mode, whdfs_error *err)
{
    return wh_webhdfs_mkdirs(fs->server, path, mode, (unsigned)fs->client->settings.umask, err);
}

static int remote_rename(wh_fs *fs, const char *from, const char *to, unsigned flags,
                         whdfs_error *err)
{
    return wh_webhdfs_rename(fs->server, from, to, flags, err);
}

static int remote_remove(wh_fs *fs, const char *path, unsigned flags, whdfs_error *err)
{
    return wh_webhdfs_delete(fs->server, path, flags, err);
}

static int remote_set_owner(wh_fs *fs, const char *path, const char *owner, const char *group,
                            whdfs_error *err)
{
    return wh_webhdfs_set_owner(fs->server, path, owner, group, err);
}

static int remote_set_mode(wh_fs *fs, const char *path, unsigned mode, whdfs_error *err)
{
    return wh_webhdfs_set_mode(fs->server, path, mode, err);
}

static int remote_set_times(wh_fs *fs, const char *path, int64_t modified_ms, int64_t accessed_ms,
                            whdfs_error *err)
{
    return wh_webhdfs_set_times(fs->server, path, modified_ms, accessed_ms, err);
}

static int remote_truncate(bool *finished, wh_fs *fs, const char *path, int64_t length,
                           whdfs_error *err)
{
    return wh_webhdfs_truncate(finished, fs->server, path, nullptr, length, err);
}

static int remote_read(wh_inflow **out, wh_fs *fs, const char *path, const wh_read_spec *spec,
                       whdfs_error *err)
{
    return wh_webhdfs_read(out, fs->server, path, spec, err);
}

static int remote_write(wh_outflow **out, wh_fs *fs, const char *path, const wh_write_spec *spec,
                        whdfs_error *err)
{
    return wh_webhdfs_write(out, fs->server, path, spec, err);
}

const wh_fs_ops wh_remote_ops = {
    .stat = remote_stat,
    .list = remote_list,
    .summary = remote_summary,
    .mkdirs = remote_mkdirs,
    .rename = remote_rename,
    .remove = remote_remove,
    .set_owner = remote_set_owner,
    .set_mode = remote_set_mode,
    .set_times = remote_set_times,
    .truncate = remote_truncate,
    .read = remote_read,
    .write = remote_write,
};
