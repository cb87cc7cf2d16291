#include "ingest/spool/files.h"

#include "util/clock.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>

typedef struct scanning {
    wh_files *files;
    const wh_scan *how;
    wh_buf path;
    size_t root_length;
} scanning;

int wh_files_add(wh_files *files, const char *name, int64_t size, int64_t modified_ns,
                 whdfs_error *err)
{
    wh_file *items = wh_array_grow(files->items, files->count, sizeof(*items));

    if (!items)
        return wh_no_memory(err);
    files->items = items;
    items[files->count] = (wh_file){strdup(name), size, modified_ns};
    if (!items[files->count].name)
        return wh_no_memory(err);
    files->count++;
    return WHDFS_OK;
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const wh_file *)a)->name, ((const wh_file *)b)->name);
}

void wh_files_sort(wh_files *files)
{
    if (files->count)
        qsort(files->items, files->count, sizeof(wh_file), compare_files);
}

const wh_file *wh_files_find(const wh_files *files, const char *name)
{
    return files->count ? bsearch(&(wh_file){.name = (char *)name}, files->items, files->count,
                                  sizeof(wh_file), compare_files)
                        : nullptr;
}

void wh_files_drop(wh_file *file)
{
    free(file->name);
    file->name = nullptr;
}

void wh_files_compact(wh_files *files)
{
    size_t kept = 0;

    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].name)
            files->items[kept++] = files->items[i];
    files->count = kept;
}

void wh_files_free(wh_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].name);
    free(files->items);
    *files = (wh_files){};
}

static int scan_dir(scanning *scan, whdfs_error *err);

static int scan_unless_foreign(scanning *scan, whdfs_error *err)
{
    const char *name = scan->how->foreign_mark;
    char *mark = name ? wh_path_join(scan->path.data, name) : nullptr;
    struct stat found;
    int rc = WHDFS_ENOENT;

    if (name)
        rc = mark ? wh_os_lstat(&found, mark, err) : wh_no_memory(err);
    free(mark);
    if (rc == WHDFS_ENOENT || rc == WHDFS_ENOTDIR || rc == WHDFS_EACCES)
        return scan_dir(scan, err);
    return rc;
}

static int scan_entry(scanning *scan, whdfs_error *err)
{
    const char *name = scan->path.data + scan->root_length;
    struct stat found;
    int rc = wh_os_lstat(&found, scan->path.data, err);

    if (rc)
        return rc;
    if (S_ISDIR(found.st_mode))
        return scan_unless_foreign(scan, err);
    if (!S_ISREG(found.st_mode) ||
        (scan->how->wants && !scan->how->wants(name, scan->how->context)))
        return WHDFS_OK;
    return wh_files_add(scan->files, name, found.st_size, wh_timespec_ns(found.st_mtim), err);
}

static int scan_dir(scanning *scan, whdfs_error *err)
{
    size_t length = scan->path.length;
    wh_strings names;
    int rc = wh_os_list(&names, scan->path.data, err);

    for (size_t i = 0; !rc && i < names.count; i++) {
        if (*names.items[i] == '.')
            continue;
        wh_buf_truncate(&scan->path, length);
        wh_buf_printf(&scan->path, "/%s", names.items[i]);
        if ((rc = wh_buf_check(&scan->path, err)) || !(rc = scan_entry(scan, err)) ||
            rc == WHDFS_ENOMEM)
            continue;
        if (rc != WHDFS_ENOENT && scan->how->on_problem)
            scan->how->on_problem(err, scan->how->context);
        if (rc == WHDFS_ENOENT || scan->how->on_problem)
            rc = WHDFS_OK;
    }
    wh_strings_free(&names);
    return rc;
}

int wh_files_scan(wh_files *out, const char *dir, const wh_scan *how, whdfs_error *err)
{
    scanning scan = {out, how ? how : &(wh_scan){}, .root_length = strlen(dir) + 1};
    int rc;

    *out = (wh_files){};
    wh_buf_add_text(&scan.path, dir);
    if ((rc = wh_buf_check(&scan.path, err)) || (rc = scan_dir(&scan, err)))
        wh_files_free(out);
    wh_files_sort(out);
    wh_buf_free(&scan.path);
    return rc;
}

bool wh_file_is_unchanged(const wh_file *file, const struct stat *now)
{
    return file->size == now->st_size && file->modified_ns == wh_timespec_ns(now->st_mtim);
}

int wh_file_check_at_rest(const wh_file *file, const char *dir, wh_writers *writers,
                          whdfs_error *err)
{
    char *path = wh_path_join(dir, file->name);
    bool is_open = false;
    struct stat now;
    int rc = path ? wh_writers_check(&is_open, writers, path, err) : wh_no_memory(err);

    if (!rc)
        rc = wh_os_lstat(&now, path, err);
    if (rc == WHDFS_ENOENT || (!rc && (is_open || !wh_file_is_unchanged(file, &now))))
        rc = wh_fail(err, WHDFS_ECHANGED, "%s has changed", path);
    free(path);
    return rc;
}

int64_t wh_file_age_ms(const wh_file *file)
{
    return wh_wall_ms() - file->modified_ns / 1000000;
}

static size_t dir_length(const char *name)
{
    return (size_t)(wh_path_name(name) - name);
}

size_t wh_files_new_dir(const wh_files *files, size_t index)
{
    const char *name = files->items[index].name;
    const char *before = index ? files->items[index - 1].name : nullptr;
    size_t length = dir_length(name);

    if (!length || (before && dir_length(before) == length && strncmp(before, name, length) == 0))
        return 0;
    return length - 1;
}

int wh_file_move(const char *name, const char *from_dir, const char *to_dir, whdfs_error *err)
{
    char *from = wh_path_join(from_dir, name);
    char *to = wh_path_join(to_dir, name);
    char *dir = to ? wh_path_parent(to) : nullptr;
    int rc = from && dir ? wh_os_rename(from, to, false, err) : wh_no_memory(err);

    if (rc == WHDFS_ENOENT && wh_os_may_exist(from) && !(rc = wh_os_mkdirs(dir, 0777, true, err)))
        rc = wh_os_rename(from, to, false, err);
    free(from);
    free(to);
    free(dir);
    return rc;
}

/* It may have gone since, or be in the spool of another user's job. */
static int sync_if_in_reach(const char *dir, whdfs_error *err)
{
    int rc = wh_os_sync(dir, err);

    return rc == WHDFS_ENOENT || rc == WHDFS_ENOTDIR || rc == WHDFS_EACCES ? WHDFS_OK : rc;
}

int wh_files_sync_dirs(const wh_files *files, const char *dir, whdfs_error *err)
{
    int rc = sync_if_in_reach(dir, err);

    for (size_t i = 0; !rc && i < files->count; i++) {
        size_t length = wh_files_new_dir(files, i);
        char *path =
            length ? wh_format("%s/%.*s", dir, (int)length, files->items[i].name) : nullptr;

        if (length)
            rc = path ? sync_if_in_reach(path, err) : wh_no_memory(err);
        free(path);
    }
    return rc;
}

int wh_remove_empty_dirs(const char *dir, whdfs_error *err)
{
    struct stat found;
    wh_strings names;
    int rc = wh_os_lstat(&found, dir, err);

    if (rc || !S_ISDIR(found.st_mode) || (rc = wh_os_list(&names, dir, err)))
        return rc == WHDFS_ENOENT ? WHDFS_OK : rc;
    for (size_t i = 0; !rc && i < names.count; i++) {
        char *child = wh_path_join(dir, names.items[i]);

        rc = child ? wh_remove_empty_dirs(child, err) : wh_no_memory(err);
        free(child);
    }
    wh_strings_free(&names);
    if (!rc)
        rc = wh_os_remove(dir, err);
    return rc == WHDFS_ENOTEMPTY ? WHDFS_OK : rc;
}
