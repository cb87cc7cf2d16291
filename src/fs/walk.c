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
    whdfs_compare compare;
    void *context;
    level *levels;
    size_t depth;
    bool to_enter; /* the entry given last is a directory */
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
        whdfs_list_sort(list, walk->compare, walk->context);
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

void whdfs_walk_sort(whdfs_walk *walk, whdfs_compare compare, void *context)
{
    walk->flags |= WHDFS_WALK_SORTED;
    walk->compare = compare;
    walk->context = context;
    whdfs_list_sort(walk->levels[0].list, compare, context);
}

whdfs_list *whdfs_walk_siblings(size_t *index, whdfs_walk *walk)
{
    const level *top = &walk->levels[walk->depth - 1];

    *index = top->next - 1;
    return top->list;
}

static int enter_last(whdfs_walk *walk, whdfs_error *err)
{
    size_t index;
    whdfs_list *list = whdfs_walk_siblings(&index, walk);

    return enter(walk, whdfs_list_get(list, index)->path, err);
}

int whdfs_walk_next(const whdfs_status **entry, whdfs_walk *walk, whdfs_error *err)
{
    int rc = walk->to_enter ? enter_last(walk, err) : WHDFS_OK;

    *entry = NULL;
    walk->to_enter = false;
    if (rc)
        return rc;
    for (; walk->depth; whdfs_list_free(walk->levels[--walk->depth].list)) {
        level *top = &walk->levels[walk->depth - 1];

        if ((*entry = whdfs_list_get(top->list, top->next++))) {
            walk->to_enter = (*entry)->type == WHDFS_DIRECTORY && !((*entry)->flags & WHDFS_LINKED);
            return WHDFS_OK;
        }
    }
    return WHDFS_END;
}

void whdfs_walk_skip(whdfs_walk *walk)
{
    walk->to_enter = false;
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
