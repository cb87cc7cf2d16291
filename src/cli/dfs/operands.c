/* The drivers: operands become items, and an action runs on each, or on all below it. */
#include "cli/dfs/shell.h"

#include <stdlib.h>
#include <string.h>

struct dfs_operand {
    dfs_item item;
    whdfs_list *matches; /* NULL unless the word is a pattern */
};

static bool is_pattern(const char *word)
{
    /* Brackets in the authority hold an IPv6 address. */
    for (word = wh_uri_split(word).path; *word; word++)
        if (strchr("*?[{", *word) || (*word == '\\' && !*++word))
            return true;
    return false;
}

/* An item that exists gets its tidy name, and one that does not stays as it was typed. */
static bool look_up_tidied(dfs_item *item, dfs *sh)
{
    dfs_item tidied;
    bool ok = dfs_item_tidied(&tidied, sh, item->path) && dfs_item_look_up(&tidied, sh);

    dfs_item_free(tidied.status ? item : &tidied);
    if (tidied.status)
        *item = tidied;
    return ok;
}

static bool has_parent(dfs *sh, const dfs_item *item)
{
    dfs_item parent;
    bool found = dfs_item_parent(&parent, sh, item) && parent.status;

    dfs_item_free(&parent);
    return found;
}

/* Hadoop takes a space in a local name only as %20, so scripts write that. */
static bool try_spaces(dfs_item *item, dfs *sh, bool is_destination)
{
    dfs_item spaced = {0};
    char *name;
    bool ok, fits;

    if (item->status || !strstr(item->shown, "%20"))
        return true;
    if (!(name = strdup(item->shown)))
        return dfs_no_memory(sh);
    for (char *at = name; (at = strstr(at, "%20")); *at++ = ' ')
        memmove(at + 1, at + 3, strlen(at + 3) + 1);
    ok = dfs_item_as_typed(&spaced, sh, name, DFS_LOCAL) && dfs_item_look_up(&spaced, sh);
    if (spaced.status) /* a guess must not choose a file to replace */
        fits = !is_destination || dfs_is_directory(&spaced);
    else
        fits = ok && is_destination && !has_parent(sh, item) && has_parent(sh, &spaced);
    dfs_item_free(fits ? item : &spaced);
    if (fits)
        *item = spaced;
    free(name);
    return ok;
}

/* A visitor with no action stands for a destination. */
static bool expand(dfs_operand *out, dfs *sh, const char *word, const dfs_visitor *visitor)
{
    int rc;

    out->matches = NULL;
    if (!dfs_item_as_typed(&out->item, sh, word, visitor->syntax))
        return false;
    if (visitor->syntax != DFS_PATTERN)
        return dfs_item_look_up(&out->item, sh) &&
               (visitor->syntax != DFS_LOCAL || try_spaces(&out->item, sh, !visitor->each));
    if (!is_pattern(word))
        return look_up_tidied(&out->item, sh);
    rc = whdfs_glob(&out->matches, sh->client, word, &sh->error);
    if (!dfs_check(sh, rc, rc == WHDFS_EINVAL ? NULL : word))
        return false;
    whdfs_list_sort(out->matches, dfs_compare_paths, NULL);
    return whdfs_list_count(out->matches) || visitor->allow_no_match ||
           dfs_fail_path(sh, word, WHDFS_ENOENT);
}

static void free_operand(dfs_operand *operand)
{
    dfs_item_free(&operand->item);
    whdfs_list_free(operand->matches);
}

void dfs_expand(dfs_operands *out, dfs *sh, const dfs_visitor *visitor)
{
    *out = (dfs_operands){.operands = calloc((size_t)sh->count + 1, sizeof(dfs_operand))};
    if (!out->operands) {
        dfs_no_memory(sh);
        return;
    }
    for (int i = 0; i < sh->count && !dfs_stopped(sh); i++) {
        dfs_operand *operand = &out->operands[out->count];

        if (!expand(operand, sh, sh->words[i], visitor)) {
            free_operand(operand);
            continue;
        }
        out->count++;
        out->item_count += operand->matches ? whdfs_list_count(operand->matches) : 1;
    }
}

void dfs_operands_free(dfs_operands *operands)
{
    for (size_t i = 0; i < operands->count; i++)
        free_operand(&operands->operands[i]);
    free(operands->operands);
}

bool dfs_expand_one(dfs_item *out, dfs *sh, const char *word, dfs_syntax syntax)
{
    dfs_operand operand;
    bool ok = expand(&operand, sh, word, &(dfs_visitor){.syntax = syntax});

    *out = (dfs_item){0};
    if (ok && !operand.matches) {
        *out = operand.item;
        return true;
    }
    if (ok && whdfs_list_count(operand.matches) > 1)
        ok = dfs_fail(sh, "`%s': Too many matches", word);
    if (ok) {
        const whdfs_status *match = whdfs_list_get(operand.matches, 0);

        ok = dfs_item_tidied(out, sh, match->path) &&
             dfs_check(sh, whdfs_status_copy(&out->own_status, match, &sh->error), word);
        out->status = out->own_status;
    }
    free_operand(&operand);
    return ok;
}

bool dfs_accept(dfs *sh, const dfs_item *item, void *state)
{
    (void)sh, (void)item, (void)state;
    return true;
}

static void visit_item(dfs *sh, const dfs_item *item, const dfs_visitor *visitor)
{
    if (!item->status && visitor->missing)
        visitor->missing(sh, item, visitor->state);
    else if (!item->status)
        dfs_fail_path(sh, item->shown, WHDFS_ENOENT);
    else if (visitor->each(sh, item, visitor->state) && visitor->recursive &&
             dfs_is_directory(item))
        dfs_visit_tree(sh, item, visitor);
}

static void visit_matches(dfs *sh, whdfs_list *matches, const dfs_visitor *visitor)
{
    for (size_t i = 0; i < whdfs_list_count(matches) && !dfs_stopped(sh); i++) {
        const whdfs_status *match = whdfs_list_get(matches, i);
        dfs_item item;

        if (dfs_item_tidied(&item, sh, match->path)) {
            item.status = match;
            visit_item(sh, &item, visitor);
        }
        dfs_item_free(&item);
    }
}

void dfs_visit_operands(dfs *sh, const dfs_operands *operands, const dfs_visitor *visitor)
{
    for (size_t i = 0; i < operands->count && !dfs_stopped(sh); i++) {
        const dfs_operand *operand = &operands->operands[i];

        if (operand->matches)
            visit_matches(sh, operand->matches, visitor);
        else
            visit_item(sh, &operand->item, visitor);
    }
}

/* True if nothing is left to do. */
static bool take_shortcut(dfs *sh, const dfs_visitor *visitor)
{
    dfs_item typed, item = {0};
    int rc = WHDFS_OK;
    bool is_final;

    if (!visitor->shortcut || sh->count != 1 || is_pattern(sh->words[0]))
        return false;
    if (dfs_item_as_typed(&typed, sh, sh->words[0], DFS_PATTERN) &&
        dfs_item_tidied(&item, sh, typed.path))
        rc = visitor->shortcut(sh, &item, visitor->state);
    /* After these, another request would only wait out the same time-outs. */
    is_final = rc == WHDFS_ENETWORK || rc == WHDFS_EAGAIN || rc == WHDFS_EPROTOCOL;
    if (is_final)
        dfs_report_error(sh, item.shown);
    dfs_item_free(&typed);
    dfs_item_free(&item);
    return !rc || is_final;
}

void dfs_visit(dfs *sh, const dfs_visitor *visitor)
{
    dfs_operands operands;

    if (take_shortcut(sh, visitor))
        return;
    dfs_expand(&operands, sh, visitor);
    dfs_visit_operands(sh, &operands, visitor);
    dfs_operands_free(&operands);
}

void dfs_visit_list(dfs *sh, const dfs_item *dir, whdfs_list *list, const dfs_visitor *visitor)
{
    if (visitor->order)
        whdfs_list_sort(list, visitor->order, visitor->state);
    for (size_t i = 0; i < whdfs_list_count(list) && !dfs_stopped(sh); i++) {
        const whdfs_status *entry;
        dfs_item child;

        if (visitor->among)
            visitor->among(sh, list, i, visitor->state);
        entry = whdfs_list_get(list, i);
        if (dfs_item_below(&child, sh, dir, entry->name)) {
            child.status = entry;
            visitor->each(sh, &child, visitor->state);
        }
        dfs_item_free(&child);
    }
}

bool dfs_visit_children(dfs *sh, const dfs_item *dir, const dfs_visitor *visitor)
{
    whdfs_list *list;

    if (!dfs_check(sh, whdfs_list_dir(&list, sh->client, dir->path, &sh->error), dir->shown))
        return false;
    dfs_visit_list(sh, dir, list, visitor);
    whdfs_list_free(list);
    return true;
}

/* The last `depth` components. */
static const char *path_end(const char *path, size_t depth)
{
    const char *start = path + strlen(path);

    while (start > path && (start[-1] != '/' || --depth))
        start--;
    return start;
}

void dfs_visit_tree(dfs *sh, const dfs_item *dir, const dfs_visitor *visitor)
{
    const whdfs_status *entry;
    dfs_item item = {0};
    whdfs_walk *walk;
    int rc;

    if (!dfs_check(sh, whdfs_walk_open(&walk, sh->client, dir->path, 0, &sh->error), dir->shown))
        return;
    if (visitor->order)
        whdfs_walk_sort(walk, visitor->order, visitor->state);
    while (!dfs_stopped(sh) && (rc = whdfs_walk_next(&entry, walk, &sh->error)) != WHDFS_END) {
        if (!dfs_check(sh, rc, item.path ? item.shown : dir->shown))
            continue;
        if (visitor->among) {
            size_t index;
            whdfs_list *siblings = whdfs_walk_siblings(&index, walk);

            visitor->among(sh, siblings, index, visitor->state);
            entry = whdfs_list_get(siblings, index);
        }
        dfs_item_free(&item);
        if (!dfs_item_below(&item, sh, dir, path_end(entry->path, whdfs_walk_depth(walk))))
            break;
        item.status = entry;
        item.in_tree = true;
        if (!visitor->each(sh, &item, visitor->state))
            whdfs_walk_skip(walk);
    }
    dfs_item_free(&item);
    whdfs_walk_close(walk);
}
