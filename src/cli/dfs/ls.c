/* -ls */
#include "cli/dfs/shell.h"
#include "util/utf8.h"

#include <string.h>

/* Plain -R fits its columns to this many entries at a time. */
enum { BATCH = 100 };

typedef struct listing {
    bool paths_only, human, printable, with_policy;
    bool by_time, by_size, reversed, access_time;
    bool enter, recursive;
    struct {
        int replication, owner, group, policy, size;
    } width;
    dfs_visitor entries;
    wh_buf name;
} listing;

static int64_t time_of(const listing *ls, const whdfs_status *status)
{
    return ls->access_time ? status->accessed_ms : status->modified_ms;
}

static int compare(const whdfs_status *a, const whdfs_status *b, void *state)
{
    const listing *ls = state;
    int sign = ls->reversed ? -1 : 1;
    int64_t x = ls->by_time ? time_of(ls, a) : a->length;
    int64_t y = ls->by_time ? time_of(ls, b) : b->length;

    if (!ls->by_time && !ls->by_size)
        return sign * dfs_compare_paths(a, b, NULL);
    return x == y ? dfs_compare_paths(a, b, NULL) : sign * (x > y ? -1 : 1);
}

static void widen_to(int *width, size_t length)
{
    *width = WH_MAX(*width, (int)length);
}

static size_t digits(int64_t number)
{
    size_t count = 1;

    while (number /= 10)
        count++;
    return count;
}

static void widen(dfs *sh, listing *ls, const whdfs_status *status)
{
    dfs_text policy;

    widen_to(&ls->width.replication, digits(status->replication));
    widen_to(&ls->width.owner, strlen(status->owner));
    widen_to(&ls->width.group, strlen(status->group));
    if (ls->with_policy && dfs_find_policy(&policy, sh, status))
        widen_to(&ls->width.policy, strlen(policy.text));
    widen_to(&ls->width.size, digits(status->length));
}

static void widen_for_batch(dfs *sh, whdfs_list *siblings, size_t index, void *state)
{
    listing *ls = state;
    size_t count = whdfs_list_count(siblings);
    size_t batch = ls->entries.order ? count : BATCH;

    if (ls->paths_only || index % batch)
        return;
    ls->width.policy = 0; /* the one column that can shrink */
    for (size_t i = index; i < WH_MIN(count, index + batch); i++)
        widen(sh, ls, whdfs_list_get(siblings, i));
}

/* Unicode's control, format and private characters, and bytes that are not UTF-8. */
static bool is_unprintable(uint32_t c)
{
    static const uint32_t ranges[][2] = {
        {0, 0x1F},          {0x7F, 0x9F},       {0xAD, 0xAD},       {0x600, 0x605},
        {0x61C, 0x61C},     {0x6DD, 0x6DD},     {0x70F, 0x70F},     {0x8E2, 0x8E2},
        {0x180E, 0x180E},   {0x200B, 0x200F},   {0x202A, 0x202E},   {0x2060, 0x206F},
        {0xD800, 0xF8FF},   {0xFDD0, 0xFDEF},   {0xFEFF, 0xFEFF},   {0xFFF0, 0xFFFB},
        {0xFFFE, 0xFFFF},   {0x110BD, 0x110BD}, {0x110CD, 0x110CD}, {0x13430, 0x1343F},
        {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0x40000, 0xE00FF}, {0xE01F0, UINT32_MAX},
    };

    for (size_t i = 0; i < WH_COUNT(ranges) && c >= ranges[i][0]; i++)
        if (c <= ranges[i][1])
            return true;
    return false;
}

static const char *printable(wh_buf *name, const char *text)
{
    wh_buf_truncate(name, 0);
    while (*text) {
        const char *start = text;

        if (is_unprintable(wh_utf8_next(&text)))
            wh_buf_add_text(name, "?");
        else
            wh_buf_add(name, start, (size_t)(text - start));
    }
    return name->failed ? NULL : wh_buf_text(name);
}

static void print_column(dfs *sh, const char *text, int width)
{
    if (width)
        dfs_print(sh, "%-*s ", width, text);
}

static bool print_entry(dfs *sh, const dfs_item *item, void *state)
{
    listing *ls = state;
    const whdfs_status *status = item->status;
    const char *name = ls->printable ? printable(&ls->name, item->shown) : item->shown;
    bool directory = dfs_is_directory(item);
    dfs_text policy;

    if (!name)
        return dfs_no_memory(sh);
    if (ls->paths_only) {
        dfs_print(sh, "%s\n", name);
        return true;
    }
    if (ls->with_policy && !dfs_find_policy(&policy, sh, status))
        return false;
    dfs_print(sh, "%c%s%c%*s ", directory ? 'd' : '-', dfs_format_mode(status->mode).text,
              status->flags & WHDFS_HAS_ACL ? '+' : ' ', ls->width.replication,
              directory ? "-" : dfs_format_size(status->replication, false).text);
    print_column(sh, status->owner, ls->width.owner);
    print_column(sh, status->group, ls->width.group);
    if (ls->with_policy)
        print_column(sh, policy.text, ls->width.policy);
    dfs_print(sh, "%*s %s %s\n", ls->width.size, dfs_format_size(status->length, ls->human).text,
              dfs_format_time(time_of(ls, status), "%Y-%m-%d %H:%M", false).text, name);
    return true;
}

static bool print_alone(dfs *sh, const dfs_item *item, listing *ls)
{
    ls->width.policy = 0;
    widen(sh, ls, item->status);
    return print_entry(sh, item, ls);
}

/* Also the shortcut: a file lists as itself. */
static int list_directory(dfs *sh, const dfs_item *item, void *state)
{
    listing *ls = state;
    const whdfs_status *first;
    whdfs_list *list;
    size_t count;
    int rc;

    if ((rc = whdfs_list_dir(&list, sh->client, item->path, &sh->error)))
        return rc;
    count = whdfs_list_count(list);
    first = count == 1 ? whdfs_list_get(list, 0) : NULL;
    if (first && strcmp(first->path, item->path) == 0) {
        print_alone(sh, &(dfs_item){.shown = item->shown, .status = first}, ls);
    } else {
        if (count && !ls->paths_only)
            dfs_print(sh, "Found %zu items\n", count);
        dfs_visit_list(sh, item, list, &ls->entries);
    }
    whdfs_list_free(list);
    return WHDFS_OK;
}

static bool list_operand(dfs *sh, const dfs_item *item, void *state)
{
    listing *ls = state;

    if (!ls->enter || !dfs_is_directory(item))
        return print_alone(sh, item, ls);
    if (!ls->recursive)
        return dfs_check(sh, list_directory(sh, item, ls), item->shown);
    dfs_visit_tree(sh, item, &ls->entries);
    return true;
}

void dfs_ls(dfs *sh)
{
    listing ls = {
        .paths_only = dfs_flag(sh, "C"),
        .human = dfs_flag(sh, "h"),
        .printable = dfs_flag(sh, "q"),
        .with_policy = dfs_flag(sh, "e"),
        .by_time = dfs_flag(sh, "t"),
        .by_size = dfs_flag(sh, "S"),
        .reversed = dfs_flag(sh, "r"),
        .access_time = dfs_flag(sh, "u"),
        .enter = !dfs_flag(sh, "d"),
        .recursive = dfs_flag(sh, "R"),
        .width = {.replication = 3, .size = 10},
        .entries = {.each = print_entry, .among = widen_for_batch, .state = &ls},
    };

    if (!ls.recursive)
        ls.entries.order = compare;
    else if (ls.by_time || ls.by_size || ls.reversed)
        ls.entries.order = dfs_compare_paths; /* all that these flags do to -R in Hadoop */
    dfs_default_operand(sh, ".");
    dfs_visit(sh, &(dfs_visitor){.each = list_operand,
                                 .shortcut = ls.enter && !ls.recursive ? list_directory : NULL,
                                 .state = &ls});
    wh_buf_free(&ls.name);
}
