/* The driver: an action runs on each item, or on all below it. */
#include "cli/dfs/turns.h"

#include <stdlib.h>
#include <string.h>

typedef struct tour {
    dfs *sh;
    const dfs_visitor *visitor;
    const dfs_visitor *entries; /* for what is below a directory; NULL if that is not visited */
    bool in_step;               /* a directory is listed only when all before it is done */
    dfs_turns turns;
    whdfs_walk *walk;
    wh_strings places;
} tour;

static void tour_open(tour *t, dfs *sh, const dfs_visitor *visitor)
{
    *t = (tour){.sh = sh, .visitor = visitor, .in_step = visitor->may_lock_out};
    t->entries = visitor->recursive ? visitor : visitor->below;
    dfs_turns_open(&t->turns, sh, visitor->pace == DFS_CHANGES);
}

static void tour_close(tour *t)
{
    dfs_turns_close(&t->turns);
    whdfs_walk_close(t->walk);
    wh_strings_free(&t->places);
}

static bool report_missing(dfs *sh, const dfs_item *item, void *)
{
    return dfs_fail_path(sh, item->shown, WHDFS_ENOENT);
}

static void act(tour *t, const dfs_visitor *visitor, const dfs_item *item, size_t depth)
{
    dfs_action *missing = visitor->missing ? visitor->missing : report_missing;
    dfs_turn turn = {.action = item->status ? visitor->each : missing,
                     .item = item,
                     .state = visitor->state,
                     .target_dir = visitor->target_dir,
                     .depth = depth,
                     .has_tree = visitor->recursive && dfs_is_directory(item)};

    if (visitor->pace == DFS_IN_TURN || (turn.has_tree && t->in_step) ||
        (item->status && visitor->may_stop && visitor->may_stop(item, visitor->state)))
        turn.manner = DFS_ALONE;
    else if (item->status ? visitor->is_idle && visitor->is_idle(item, visitor->state)
                          : missing == report_missing || missing == dfs_accept)
        turn.manner = DFS_AT_ONCE;
    dfs_turns_add(&t->turns, &turn);
}

static unsigned walk_flags(const tour *t)
{
    return t->in_step ? WHDFS_WALK_IN_STEP : WHDFS_WALK_READ_ONLY;
}

/* `top` is the walk's depth at the directories that we were given: 0 or 1. */
static void shape(const tour *t, whdfs_walk *walk, size_t top)
{
    if (t->entries->order)
        whdfs_walk_sort(walk, t->entries->order, t->entries->state);
    if (!t->entries->recursive)
        whdfs_walk_limit(walk, top + 1);
}

static int visit_tree(tour *t, const dfs_item *dir, size_t depth);

/* A listing that was read ahead of a change may have failed for want of that change. */
static void meet_unlisted(tour *t, const dfs_item *dir, size_t depth)
{
    int rc = t->sh->error.code;

    dfs_turns_finish(&t->turns);
    if (dfs_turns_leave_out(&t->turns, depth))
        return;
    if (t->turns.changes && !t->in_step && rc == WHDFS_EACCES) {
        t->in_step = true;
        rc = visit_tree(t, dir, depth);
        t->in_step = false;
    }
    dfs_check(t->sh, rc, dir->shown);
}

static const char *path_below(const dfs_item *dir, const char *path)
{
    size_t length = strlen(dir->path);

    while (length && dir->path[length - 1] == '/')
        length--;
    return path + length + strspn(path + length, "/");
}

/* Visits what the walk gives below `dir`, whose own depth is `depth`, and `top` in the walk. */
static void follow(tour *t, whdfs_walk *walk, const dfs_item *dir, size_t depth, size_t top)
{
    dfs *sh = t->sh;
    const whdfs_status *entry;
    dfs_item item = {};
    size_t level = 0;
    int rc;

    while (!dfs_stopped(sh)) {
        if (dfs_turns_leave_out(&t->turns, depth + level))
            whdfs_walk_skip(walk);
        if ((rc = whdfs_walk_next(&entry, walk, &sh->error)) > WHDFS_END) {
            meet_unlisted(t, item.path ? &item : dir, depth + level);
            continue;
        }
        if (rc || !(level = whdfs_walk_depth(walk) - top))
            break;
        dfs_item_free(&item);
        if (!dfs_item_below(&item, sh, dir, path_below(dir, entry->path)))
            break;
        if (!*path_below(dir, entry->path)) { /* a file lists as itself */
            item.status = entry;
            act(t, t->visitor, &item, depth + level);
            continue;
        }
        if (t->entries->among) {
            size_t index;
            whdfs_list *siblings = whdfs_walk_siblings(&index, walk);

            t->entries->among(sh, siblings, index, t->entries->state);
            entry = whdfs_list_get(siblings, index);
        }
        item.status = entry;
        item.in_tree = t->entries->recursive;
        act(t, t->entries, &item, depth + level);
    }
    dfs_item_free(&item);
}

/* Returns only a failure to list `dir` itself, which it does not report. */
static int visit_tree(tour *t, const dfs_item *dir, size_t depth)
{
    whdfs_walk *walk;
    int rc = whdfs_walk_open(&walk, t->sh->client, dir->path, walk_flags(t), &t->sh->error);

    if (rc)
        return rc;
    shape(t, walk, 0);
    follow(t, walk, dir, depth, 0);
    whdfs_walk_close(walk);
    return WHDFS_OK;
}

static int visit_entries(dfs *sh, const dfs_item *dir, const dfs_visitor *visitor)
{
    tour t;
    int rc;

    tour_open(&t, sh, visitor);
    rc = visit_tree(&t, dir, 0);
    tour_close(&t);
    return rc;
}

bool dfs_visit_children(dfs *sh, const dfs_item *dir, const dfs_visitor *visitor)
{
    dfs_visitor outer = {.each = visitor->each, .below = visitor, .state = visitor->state};

    return dfs_check(sh, visit_entries(sh, dir, &outer), dir->shown);
}

static bool note_place(dfs *sh, const dfs_item *item, void *state)
{
    tour *t = state;
    char *place = dfs_place_of(sh, item->path);
    char *closed = place ? wh_format("%s%s", place, wh_path_separator(place)) : nullptr;

    t->in_step |= !closed || wh_strings_add(&t->places, closed, nullptr);
    free(closed);
    free(place);
    return true;
}

/* Where one operand holds another, a listing read ahead would miss what is changed first. */
static void look_for_overlap(tour *t, const dfs_operands *operands)
{
    dfs_each_item(t->sh, operands, note_place, t);
    wh_strings_sort(&t->places);
    for (size_t i = 1; i < t->places.count; i++)
        t->in_step |= wh_starts_with(t->places.items[i], t->places.items[i - 1]);
}

static bool add_start(dfs *sh, const dfs_item *item, void *walk)
{
    whdfs_status start;

    if (!dfs_is_directory(item))
        return true;
    start = dfs_entry(item);
    return !whdfs_walk_add(walk, &start, nullptr) || dfs_no_memory(sh);
}

/* From here on, the entry that the walk gave last is the next operand that is a directory. */
static bool start_walk(tour *t, const dfs_operands *operands)
{
    const whdfs_status *first;

    if (t->turns.changes)
        look_for_overlap(t, operands);
    if (whdfs_walk_new(&t->walk, t->sh->client, walk_flags(t), nullptr))
        return dfs_no_memory(t->sh);
    shape(t, t->walk, 1);
    dfs_each_item(t->sh, operands, add_start, t->walk);
    return whdfs_walk_next(&first, t->walk, nullptr) <= WHDFS_END || dfs_no_memory(t->sh);
}

static bool visit_item(dfs *, const dfs_item *item, void *state)
{
    tour *t = state;
    bool enters = t->entries && dfs_is_directory(item);

    if (!enters || !t->visitor->below)
        act(t, t->visitor, item, 0);
    if (enters)
        follow(t, t->walk, item, 0, 1);
    return true;
}

void dfs_visit_operands(dfs *sh, const dfs_operands *operands, const dfs_visitor *visitor)
{
    tour t;

    tour_open(&t, sh, visitor);
    if (!t.entries || start_walk(&t, operands))
        dfs_each_item(sh, operands, visit_item, &t);
    tour_close(&t);
}

/* After these, another request would wait out the same time-outs, or repeat a change blindly. */
static bool is_final(int rc)
{
    return rc == WHDFS_ENETWORK || rc == WHDFS_EAGAIN || rc == WHDFS_EPROTOCOL ||
           rc == WHDFS_EUNCERTAIN || rc == WHDFS_ECANCELED;
}

/* As a shortcut does, it reports nothing unless that is the end of the matter. */
static int try_blind(dfs *sh, const dfs_item *item, const dfs_visitor *visitor)
{
    static const whdfs_status unknown = {.path = "", .name = "", .owner = "", .group = ""};
    dfs_item blind = {.path = item->path, .shown = item->shown, .status = &unknown};
    dfs_rehearsal result = dfs_rehearse(sh, visitor->each, &blind, visitor->state);
    bool is_over = !result.status || is_final(result.code);

    if (is_over)
        dfs_play(sh, &result);
    wh_buf_free(&result.effects);
    return is_over ? WHDFS_OK : wh_as_failure(result.code);
}

bool dfs_take_shortcut(dfs *sh, const dfs_visitor *visitor)
{
    bool is_blind = visitor->needs_no_status && !visitor->recursive;
    dfs_item typed, item = {};
    int rc;

    if (!(visitor->shortcut || visitor->below || is_blind) || sh->count != 1 ||
        dfs_is_pattern(sh->words[0]))
        return false;
    if (!dfs_item_as_typed(&typed, sh, sh->words[0], visitor->syntax) ||
        !(visitor->syntax == DFS_PATTERN
              ? dfs_item_tidied(&item, sh, typed.path)
              : dfs_item_as_typed(&item, sh, sh->words[0], visitor->syntax)))
        rc = WHDFS_OK;
    else if (visitor->shortcut)
        rc = visitor->shortcut(sh, &item, visitor->state);
    else
        rc = is_blind ? try_blind(sh, &item, visitor) : visit_entries(sh, &item, visitor);
    if (is_final(rc))
        dfs_report_error(sh, item.shown);
    else if (rc == WHDFS_ENOENT && visitor->missing)
        visitor->missing(sh, &typed, visitor->state);
    dfs_item_free(&typed);
    dfs_item_free(&item);
    return !rc || is_final(rc) || (rc == WHDFS_ENOENT && visitor->missing);
}

void dfs_visit(dfs *sh, const dfs_visitor *visitor)
{
    dfs_operands operands;

    if (dfs_take_shortcut(sh, visitor))
        return;
    dfs_expand(&operands, sh, visitor);
    dfs_visit_operands(sh, &operands, visitor);
    dfs_operands_free(&operands);
}
