#include "transfer/slices.h"

#include "fs/status.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>

enum { SLICE_SIZE = 2048, EARLY_SIZE = 256 };

typedef struct early_listing {
    wh_lined_job job;
    wh_place dir;
    char *shown;
    size_t index;
    whdfs_list *entries; /* NULL after a failure, or if there are too many */
} early_listing;

/* WHDFS_END if these are the last. */
static int read_some(whdfs_list **out, wh_cursor *cursor, const char *shown, size_t most,
                     whdfs_error *err)
{
    whdfs_status entry;
    int rc = wh_list_new(out, shown, err);

    while (!rc && whdfs_list_count(*out) < most && !(rc = cursor->next(&entry, cursor, err)))
        rc = wh_list_add(*out, &entry, entry.name, err);
    return rc;
}

static int list_early(wh_lined_job *job)
{
    early_listing *early = (early_listing *)job;
    wh_fs *fs = early->dir.fs;
    wh_cursor *cursor;
    whdfs_error err;
    int rc = fs->ops->list(&cursor, fs, early->dir.path, "", &err);

    if (rc)
        return rc;
    rc = read_some(&early->entries, cursor, early->shown, EARLY_SIZE, &err);
    cursor->close(cursor);
    if (rc == WHDFS_END)
        return WHDFS_OK;
    whdfs_list_free(early->entries);
    early->entries = nullptr;
    return rc;
}

static void early_free(early_listing *early)
{
    whdfs_list_free(early->entries);
    free(early->dir.path);
    free(early->shown);
    free(early);
}

static void start_early(wh_slices *slices, const whdfs_status *entry)
{
    early_listing *early = calloc(1, sizeof(*early));

    if (!early)
        return;
    early->dir = (wh_place){slices->dir->fs, wh_path_join(slices->dir->path, entry->name)};
    early->shown = strdup(entry->path);
    early->index = slices->scanned;
    if (!early->dir.path || !early->shown) {
        early_free(early);
        return;
    }
    wh_lineup_start(&slices->early, slices->pool, &early->job, list_early);
}

static early_listing *first_early(const wh_slices *slices)
{
    return (early_listing *)slices->early.first;
}

static early_listing *take_early(wh_slices *slices)
{
    return (early_listing *)wh_lineup_take(&slices->early, slices->pool);
}

static void drop_early_before(wh_slices *slices, size_t index)
{
    while (first_early(slices) && first_early(slices)->index < index)
        early_free(take_early(slices));
}

const whdfs_status *wh_slices_get(wh_slices *slices, size_t index)
{
    size_t count = slices->dir->fs->server ? whdfs_list_count(slices->entries) : 0;

    drop_early_before(slices, index);
    for (; slices->scanned < count && slices->early.count < WH_LISTINGS_AHEAD; slices->scanned++) {
        const whdfs_status *entry = whdfs_list_get(slices->entries, slices->scanned);

        if (entry->type == WHDFS_DIRECTORY)
            start_early(slices, entry);
    }
    return whdfs_list_get(slices->entries, index);
}

/* Takes over `found`. */
static int adopt(wh_slices *slices, whdfs_list *found, whdfs_error *err)
{
    int rc;

    if (!slices->filter) {
        slices->entries = found;
        return WHDFS_OK;
    }
    rc = wh_list_new(&slices->entries, slices->shown, err);
    for (size_t i = 0; !rc && i < whdfs_list_count(found); i++) {
        const whdfs_status *entry = whdfs_list_get(found, i);

        if (slices->filter(entry, slices->context))
            rc = wh_list_add(slices->entries, entry, entry->name, err);
    }
    whdfs_list_free(found);
    return rc;
}

static void close_cursor(wh_slices *slices)
{
    if (slices->cursor)
        slices->cursor->close(slices->cursor);
    slices->cursor = nullptr;
}

static void drop_slice(wh_slices *slices)
{
    drop_early_before(slices, SIZE_MAX);
    whdfs_list_free(slices->entries);
    slices->entries = nullptr;
    slices->scanned = 0;
}

int wh_slices_read_next(wh_slices *slices, whdfs_error *err)
{
    whdfs_list *found;
    int rc;

    drop_slice(slices);
    rc = read_some(&found, slices->cursor, slices->shown, SLICE_SIZE, err);
    if ((slices->is_last = rc != WHDFS_OK))
        close_cursor(slices);
    if (rc <= WHDFS_END)
        return adopt(slices, found, err);
    whdfs_list_free(found);
    return rc;
}

int wh_slices_open(wh_slices *slices, wh_slices *parent, whdfs_error *err)
{
    wh_fs *fs = slices->dir->fs;
    whdfs_list *found = nullptr;
    int rc;

    if (parent && first_early(parent) &&
        strcmp(first_early(parent)->dir.path, slices->dir->path) == 0) {
        early_listing *early = take_early(parent);

        found = early->entries;
        early->entries = nullptr;
        early_free(early);
    }
    if ((slices->is_last = found))
        return adopt(slices, found, err);
    rc = fs->ops->list(&slices->cursor, fs, slices->dir->path, "", err);
    return rc ? rc : wh_slices_read_next(slices, err);
}

void wh_slices_close(wh_slices *slices)
{
    slices->early.is_needless = true;
    drop_slice(slices);
    close_cursor(slices);
}
