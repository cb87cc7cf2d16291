#include "reader/prefetch.h"

#include <stdlib.h>

typedef struct early_file {
    wh_lined_job job;
    size_t index;
    wh_content content;
    bool is_open;
} early_file;

static int open_early(wh_lined_job *job)
{
    early_file *file = (early_file *)job;
    whdfs_error err;
    int rc = wh_source_ask(&file->content.source, &err);

    file->is_open = !rc;
    return rc;
}

static void early_free(early_file *file)
{
    wh_content_close(&file->content);
    free(file->content.place.path);
    free(file);
}

/* What a worker held at the fork may be half changed, so it is left where it is. */
static void forget_parent_process(wh_prefetch *prefetch)
{
    if (prefetch->pool && wh_pool_is_inherited(prefetch->pool)) {
        wh_pool_free(prefetch->pool);
        *prefetch = (wh_prefetch){};
    }
}

bool wh_prefetch_has_room(const wh_prefetch *prefetch, const whdfs_client *client)
{
    /* The file in hand has a request too. */
    return (int64_t)prefetch->files.count < WH_MIN(client->settings.requests - 1, WH_FILES_AHEAD);
}

void wh_prefetch_add(wh_prefetch *prefetch, whdfs_client *client, const whdfs_status *file,
                     size_t index, int64_t end)
{
    early_file *early = malloc(sizeof(*early));

    if (!early)
        return;
    *early = (early_file){.index = index, .content.status = *file};
    forget_parent_process(prefetch);
    if (wh_place_find(&early->content.place, client, file->path, nullptr) ||
        !early->content.place.fs->server ||
        (!prefetch->pool && wh_pool_new_governed(&prefetch->pool, WH_FILES_AHEAD, nullptr))) {
        early_free(early);
        return;
    }
    wh_content_open(&early->content, 0, end, false);
    early->content.source.is_one_of_many = true;
    wh_lineup_start(&prefetch->files, prefetch->pool, &early->job, open_early);
}

void wh_prefetch_hand_over(wh_prefetch *prefetch, size_t index, wh_content *content)
{
    forget_parent_process(prefetch);
    while (prefetch->files.count && ((early_file *)prefetch->files.first)->index <= index) {
        early_file *file = (early_file *)wh_lineup_take(&prefetch->files, prefetch->pool);

        if (file->index == index && file->is_open)
            wh_content_adopt(content, &file->content);
        early_free(file);
    }
}

void wh_prefetch_clear(wh_prefetch *prefetch)
{
    forget_parent_process(prefetch);
    prefetch->files.is_needless = true;
    while (prefetch->files.count)
        early_free((early_file *)wh_lineup_take(&prefetch->files, prefetch->pool));
    wh_pool_free(prefetch->pool);
    *prefetch = (wh_prefetch){};
}
