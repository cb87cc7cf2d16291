/* -du and -df */
#include "cli/dfs/shell.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 5 };

/* Printed at the end, when the widths are known. */
typedef struct table {
    size_t columns;
    bool numbers_right;
    wh_buf cells; /* each ends in a NUL */
    int widths[MAX_COLUMNS];
    size_t rows;
} table;

static void add_row(table *t, const char *const *cells)
{
    for (size_t i = 0; i < t->columns; i++) {
        wh_buf_add(&t->cells, cells[i], strlen(cells[i]) + 1);
        t->widths[i] = WH_MAX(t->widths[i], (int)strlen(cells[i]));
    }
    t->rows++;
}

static void print_table(dfs *sh, const table *t)
{
    const char *cell = t->cells.data;

    for (size_t i = 0; i < t->rows * t->columns && !dfs_stopped(sh); i++) {
        size_t column = i % t->columns;
        bool last = column == t->columns - 1;
        int width = last ? 0 : -t->widths[column];

        dfs_print(sh, "%*s%s", t->numbers_right && column ? t->widths[column] : width, cell,
                  last ? "\n" : "  ");
        cell += strlen(cell) + 1;
    }
}

/* A heading alone is not printed. */
static void tabulate(dfs *sh, table *t, dfs_action *each)
{
    size_t headings = t->rows;

    dfs_visit(sh, &(dfs_visitor){.each = each, .state = t});
    if (t->cells.failed)
        dfs_no_memory(sh);
    else if (t->rows > headings)
        print_table(sh, t);
    wh_buf_free(&t->cells);
}

bool dfs_summarize(whdfs_summary **out, dfs *sh, const dfs_item *item, bool snapshots)
{
    if (!dfs_check(sh, whdfs_get_summary(out, sh->client, item->path, &sh->error), item->shown))
        return false;
    if (!snapshots || (*out)->snapshot_length >= 0)
        return true;
    whdfs_free(*out);
    return dfs_fail(sh, "`%s': Sizes of snapshots need a NameNode of Hadoop 3.3 or later",
                    item->shown);
}

bool dfs_find_policy(dfs_text *out, dfs *sh, const whdfs_status *status)
{
    const char *plain = status->type == WHDFS_FILE ? "Replicated" : "";
    char *name = NULL;
    int rc = WHDFS_OK;

    if (status->flags & WHDFS_ERASURE_CODED)
        rc = whdfs_get_ec_policy(&name, sh->client, status->path, &sh->error);
    snprintf(out->text, sizeof(out->text), "%s", name ? name : plain);
    whdfs_free(name);
    return dfs_check(sh, rc, status->path);
}

static bool add_usage(dfs *sh, const dfs_item *item, void *t)
{
    bool live_only = dfs_flag(sh, "x");
    whdfs_summary *s;

    if (!dfs_summarize(&s, sh, item, live_only))
        return false;
    add_row(t, (const char *[]){
                   dfs_size(sh, s->length - (live_only ? s->snapshot_length : 0)).text,
                   dfs_size(sh, s->space_used - (live_only ? s->snapshot_space_used : 0)).text,
                   item->shown});
    whdfs_free(s);
    return true;
}

static bool add_operand_usage(dfs *sh, const dfs_item *item, void *t)
{
    if (dfs_flag(sh, "s") || !dfs_is_directory(item))
        return add_usage(sh, item, t);
    return dfs_visit_children(sh, item, &(dfs_visitor){.each = add_usage, .state = t});
}

void dfs_du(dfs *sh)
{
    table t = {.columns = 3};

    if (dfs_flag(sh, "v"))
        add_row(&t, (const char *[]){"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS",
                                     "FULL_PATH_NAME"});
    dfs_default_operand(sh, ".");
    tabulate(sh, &t, add_operand_usage);
}

static bool add_capacity(dfs *sh, const dfs_item *item, void *t)
{
    whdfs_capacity c;
    dfs_text percent = {"NaN%"};
    wh_uri parts;
    char *uri;

    if (!dfs_check(sh, whdfs_get_capacity(&c, sh->client, item->path, &sh->error), item->shown) ||
        !(uri = dfs_item_uri(sh, item)))
        return false;
    parts = wh_uri_split(uri);
    uri[parts.path - uri] = '\0';
    if (c.total > 0)
        snprintf(percent.text, sizeof(percent.text), "%lld%%",
                 (long long)((double)c.used / (double)c.total * 1000 + 5) / 10);
    add_row(t, (const char *[]){parts.authority_length ? uri : "file:///",
                                dfs_size(sh, c.total).text, dfs_size(sh, c.used).text,
                                dfs_size(sh, c.available).text, percent.text});
    free(uri);
    return true;
}

void dfs_df(dfs *sh)
{
    table t = {.columns = 5, .numbers_right = true};

    add_row(&t, (const char *[]){"Filesystem", "Size", "Used", "Available", "Use%"});
    dfs_default_operand(sh, "/");
    tabulate(sh, &t, add_capacity);
}
