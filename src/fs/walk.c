/* A tree in pre-order, with an explicit stack so that depth costs no call stack. */
#include "fs/status.h"

#include <stdlib.h>

typedef struct level {
    whdfs_list *list;
    size_t next;
} level;

struct whdfs_walk {
    whdfs_client *client;
    unsigned flags;
    level *levels;
    size_t depth;
    const char *to_enter; /* the entry given last, if it is a directory */
};

static int enter(whdfs_walk *walk, const char *path, whdfs_error *err)
{
    level *levels = wh_array_grow(walk->levels, walk->depth, sizeof(*levels));
    whdfs_list *list;
    int rc;

    if (!levels)
        return wh_no_memory(err);
    walk->levels = levels;
    if ((rc = whdfs_list_dir(&list, walk->client, path, err)))
        return rc;
    if (walk->flags & WHDFS_WALK_SORTED)
        whdfs_list_sort(list, NULL, NULL);
    levels[walk->depth++] = (level){list, 0};
    return WHDFS_OK;
}

int whdfs_walk_open(whdfs_walk **out, whdfs_client *client, const char *path, unsigned flags,
                    whdfs_error *err)
{
    whdfs_walk *walk = calloc(1, sizeof(*walk));
    int rc;

    *out = NULL;
    if (!walk)
        return wh_no_memory(err);
    *walk = (whdfs_walk){.client = client, .flags = flags};
    if ((rc = enter(walk, path, err)))
        whdfs_walk_close(walk);
    else
        *out = walk;
    return rc;
}

int whdfs_walk_next(const whdfs_status **entry, whdfs_walk *walk, whdfs_error *err)
{
    int rc = walk->to_enter ? enter(walk, walk->to_enter, err) : WHDFS_OK;

    *entry = NULL;
    walk->to_enter = NULL;
    if (rc)
        return rc;
    for (; walk->depth; whdfs_list_free(walk->levels[--walk->depth].list)) {
        level *top = &walk->levels[walk->depth - 1];

        if ((*entry = whdfs_list_get(top->list, top->next++))) {
            if ((*entry)->type == WHDFS_DIRECTORY && !((*entry)->flags & WHDFS_LINKED))
                walk->to_enter = (*entry)->path;
            return WHDFS_OK;
        }
    }
    return WHDFS_END;
}

void whdfs_walk_skip(whdfs_walk *walk)
{
    walk->to_enter = NULL;
}

size_t whdfs_walk_depth(const whdfs_walk *walk)
{
    return walk->depth;
}

void whdfs_walk_close(whdfs_walk *walk)
{
    if (!walk)
        return;
    while (walk->depth)
        whdfs_list_free(walk->levels[--walk->depth].list);
    free(walk->levels);
    free(walk);
}
