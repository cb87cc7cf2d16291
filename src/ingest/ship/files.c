#include "ingest/ship/files.h"

#include "util/path.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* The shipper that is matching its patterns: glob gives its callbacks no context. */
static thread_local wh_ship *matcher;

/* Many a disk has one at its top, which only root may read. */
static bool is_in_lost_and_found(const char *path)
{
    static const char name[] = "lost+found";

    for (const char *at = path; (at = strstr(at, name)); at++)
        if ((at == path || at[-1] == '/') && strcspn(at, "/") == strlen(name))
            return true;
    return false;
}

/* Logs that cannot be seen would be rotated away with nobody the wiser. */
static void report_hidden(const char *path, int number)
{
    whdfs_error problem;

    if (matcher && number != ENOENT && number != ENOTDIR && number != ELOOP &&
        !is_in_lost_and_found(path)) {
        errno = number;
        wh_fail_errno(&problem, "ship: cannot look for logs at %s", path);
        wh_ship_report(matcher, WHDFS_SHIP_FAILED, &problem);
    }
    errno = number;
}

static int on_glob_failure(const char *path, int number)
{
    report_hidden(path, number);
    return 0;
}

/* glob tells only of directories that it cannot list, and not of those that it cannot search. */
static int stat_for_glob(const char *path, struct stat *out)
{
    int failed = stat(path, out);

    if (failed)
        report_hidden(path, errno);
    return failed;
}

static void *open_for_glob(const char *path)
{
    return opendir(path);
}

static struct dirent *read_for_glob(void *dir)
{
    return readdir(dir);
}

static void close_for_glob(void *dir)
{
    closedir(dir);
}

static int add(wh_candidates *files, const char *path, uint32_t pattern, whdfs_error *err)
{
    wh_candidate file = {.pattern = pattern};
    wh_candidate *grown;
    int rc = wh_look_at(&file.look, -1, path, nullptr);

    if (rc && rc != WHDFS_EISDIR)
        report_hidden(path, errno);
    if (rc)
        return WHDFS_OK;
    if ((grown = wh_array_grow(files->items, files->count, sizeof(file))))
        files->items = grown;
    if (!grown || !(file.path = strdup(path)))
        return wh_no_memory(err);
    files->items[files->count++] = file;
    return WHDFS_OK;
}

/* Shipping the reserves, or the state, would never end. The name spares most files a look. */
static bool is_our_own(const wh_ship *ship, const char *path)
{
    const char *name = wh_path_name(path);
    char *real = nullptr;
    bool is_ours = (strspn(name, "0123456789abcdef") == 16 || strstr(name, "streams") ||
                    strstr(name, "status") || strcmp(name, "lock") == 0) &&
                   !wh_os_real_path(&real, path, nullptr) &&
                   wh_path_is_within(real, ship->state_dir);

    free(real);
    return is_ours;
}

static uint32_t key_of(const char *pattern)
{
    return (uint32_t)wh_ship_hash(pattern) | 1;
}

bool wh_ship_has_pattern(const wh_ship *ship, uint32_t key)
{
    for (const char *const *pattern = ship->globs; *pattern; pattern++)
        if (key_of(*pattern) == key)
            return true;
    return false;
}

static int match_one(wh_candidates *files, wh_ship *ship, const char *pattern, whdfs_error *err)
{
    size_t before = files->count;
    glob_t found = {.gl_opendir = open_for_glob,
                    .gl_readdir = read_for_glob,
                    .gl_closedir = close_for_glob,
                    .gl_stat = stat_for_glob,
                    .gl_lstat = stat_for_glob};
    int result = glob(pattern, GLOB_NOSORT | GLOB_BRACE | GLOB_ALTDIRFUNC, on_glob_failure, &found);
    int rc = result == GLOB_NOSPACE ? wh_no_memory(err) : WHDFS_OK;

    for (size_t i = 0; !result && !rc && i < found.gl_pathc; i++)
        if (!is_our_own(ship, found.gl_pathv[i]))
            rc = add(files, found.gl_pathv[i], key_of(pattern), err);
    globfree(&found);
    if (!rc && files->count == before && !ship->has_looked) {
        whdfs_error problem;

        wh_error_set(&problem, WHDFS_ENOENT, "ship: no file matches %s", pattern);
        wh_ship_report(ship, WHDFS_SHIP_WARNING, &problem);
    }
    return rc;
}

int wh_candidates_match(wh_candidates *files, wh_ship *ship, whdfs_error *err)
{
    int rc = WHDFS_OK;

    matcher = ship;
    for (const char *const *pattern = ship->globs; *pattern && !rc; pattern++)
        rc = match_one(files, ship, *pattern, err);
    matcher = nullptr;
    ship->has_looked = true;
    return rc;
}

int wh_candidates_add(wh_candidates *files, const char *path, whdfs_error *err)
{
    return add(files, path, 0, err);
}

int wh_candidates_add_neighbours(wh_candidates *files, const char *path, whdfs_error *err)
{
    char *dir = wh_path_parent(path);
    wh_strings names = {};
    bool is_listed = false;
    int rc = dir ? WHDFS_OK : wh_no_memory(err);

    for (size_t i = files->listed.count; !rc && !is_listed && i--;)
        is_listed = strcmp(files->listed.items[i], dir) == 0;
    if (!rc && !is_listed && !(rc = wh_strings_add(&files->listed, dir, err)))
        wh_os_list(&names, dir, nullptr);
    for (size_t i = 0; i < names.count && !rc; i++) {
        char *neighbour = wh_path_join(dir, names.items[i]);

        rc = neighbour ? add(files, neighbour, 0, err) : wh_no_memory(err);
        free(neighbour);
    }
    wh_strings_free(&names);
    free(dir);
    return rc;
}

static int compare_inodes(const void *left, const void *right)
{
    const wh_look *a = &((const wh_candidate *)left)->look;
    const wh_look *b = &((const wh_candidate *)right)->look;

    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->born_ns > b->born_ns) - (a->born_ns < b->born_ns);
}

/* Of several names for one file, the first is kept. */
static int compare_candidates(const void *left, const void *right)
{
    const wh_candidate *a = left;
    const wh_candidate *b = right;
    int order = compare_inodes(a, b);

    if (!order)
        order =
            (b->is_taken - a->is_taken) * 2 + (b->pattern > a->pattern) - (b->pattern < a->pattern);
    return order ? order : strcmp(a->path, b->path);
}

void wh_candidates_sort(wh_candidates *files)
{
    size_t kept = 0;

    if (files->count)
        qsort(files->items, files->count, sizeof(wh_candidate), compare_candidates);
    for (size_t i = 0; i < files->count; i++) {
        if (kept && compare_inodes(&files->items[kept - 1], &files->items[i]) == 0)
            free(files->items[i].path);
        else
            files->items[kept++] = files->items[i];
    }
    files->count = kept;
}

wh_candidate *wh_candidates_find(const wh_candidates *files, const wh_look *look)
{
    return files->count ? bsearch(&(wh_candidate){.look = *look}, files->items, files->count,
                                  sizeof(wh_candidate), compare_inodes)
                        : nullptr;
}

void wh_candidates_free(wh_candidates *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
    wh_strings_free(&files->listed);
}

bool wh_is_named_after(const char *path, const char *original)
{
    const char *name = wh_path_name(path);
    const char *model = wh_path_name(original);
    const char *extension = strrchr(model, '.');
    size_t stem = extension && extension > model ? (size_t)(extension - model) : strlen(model);

    return strncmp(name, model, stem) == 0 && !isalnum((unsigned char)name[stem]) &&
           strlen(name) > strlen(model);
}
