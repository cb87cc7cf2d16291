/* -truncate, -concat and -setrep */
#include "cli/dfs/shell.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TRUNCATE_POLL_MS = 200, POLL_MS = 1000, DOT_MS = 10000 };

/* A change that the server finishes later, and with -w the files to wait for. */
typedef struct change {
    int64_t amount;
    wh_strings pending;
} change;

static bool take_amount(change *c, dfs *sh, int64_t limit, const char *complaint)
{
    const char *text = dfs_take_first(sh);

    if (dfs_parse_number(&c->amount, text, limit))
        return true;
    dfs_warn(sh, "%s", complaint);
    return dfs_misuse(sh, "For input string: \"%s\"", text);
}

static bool remember(dfs *sh, wh_strings *list, const dfs_item *item)
{
    return dfs_check(sh, wh_strings_add(list, item->path, &sh->error), NULL);
}

static void wait_for_each(dfs *sh, change *c, void (*wait)(dfs *, const char *, int64_t))
{
    for (size_t i = 0; i < c->pending.count && !dfs_stopped(sh); i++)
        wait(sh, c->pending.items[i], c->amount);
    wh_strings_free(&c->pending);
}

static void print_truncated(dfs *sh, const char *path, int64_t length)
{
    dfs_print(sh, "Truncated %s to length: %" PRId64 "\n", path, length);
}

static bool truncate_item(dfs *sh, const dfs_item *item, void *state)
{
    change *c = state;
    bool finished;

    if (!dfs_require_file(sh, item))
        return false;
    if (c->amount > item->status->length)
        return dfs_misuse(sh,
                          "Cannot truncate to a larger file size. Current size: %" PRId64
                          ", truncate size: %" PRId64 ".",
                          item->status->length, c->amount);
    if (!dfs_check(sh, whdfs_truncate(&finished, sh->client, item->path, c->amount, &sh->error),
                   item->shown))
        return false;
    if (finished)
        print_truncated(sh, item->shown, c->amount);
    else if (!dfs_flag(sh, "w"))
        dfs_print(sh,
                  "Truncating %s to length: %" PRId64
                  ". Wait for block recovery to complete before further updating this file.\n",
                  item->shown, c->amount);
    return finished || !dfs_flag(sh, "w") || remember(sh, &c->pending, item);
}

/* The old length shows until the cut is done. Asking to cut again could take what came since. */
static void wait_for_length(dfs *sh, const char *path, int64_t length)
{
    whdfs_status *status;

    dfs_print(sh, "Waiting for %s ...\n", path);
    while (dfs_check(sh, whdfs_stat(&status, sh->client, path, &sh->error), path)) {
        bool done = status->length <= length;

        whdfs_status_free(status);
        if (done)
            print_truncated(sh, path, length);
        if (done || !dfs_pause(sh, TRUNCATE_POLL_MS))
            return;
    }
}

void dfs_truncate(dfs *sh)
{
    change c = {0};

    if (!take_amount(&c, sh, INT64_MAX, "Illegal length, a non-negative integer expected"))
        return;
    if (c.amount < 0)
        dfs_report_misuse(sh, "length must be >= 0");
    else
        dfs_visit(sh, &(dfs_visitor){.each = truncate_item, .state = &c});
    wait_for_each(sh, &c, wait_for_length);
}

static bool replicate_item(dfs *sh, const dfs_item *item, void *state)
{
    change *c = state;
    int rc;

    if (dfs_is_directory(item))
        return true;
    if (item->status->flags & WHDFS_ERASURE_CODED) {
        dfs_print(sh, "Did not set replication for: %s, because it's an erasure coded file.\n",
                  item->shown);
        return true;
    }
    rc = whdfs_set_replication(sh->client, item->path, (unsigned)c->amount, &sh->error);
    if (!dfs_check(sh, rc, item->shown))
        return false;
    dfs_print(sh, "Replication %" PRId64 " set: %s\n", c->amount, item->shown);
    return !dfs_flag(sh, "w") || remember(sh, &c->pending, item);
}

/* Of the first block that differs: how many replicas it has too many, or below zero too few. */
static bool find_surplus(int64_t *surplus, dfs *sh, const char *path, int64_t wanted)
{
    whdfs_block *blocks;
    size_t count;

    *surplus = 0;
    if (whdfs_get_blocks(&blocks, &count, sh->client, path, &sh->error)) {
        dfs_print(sh, "\n");
        dfs_report_error(sh, path);
        return false;
    }
    for (size_t i = 0; i < count && !*surplus; i++)
        *surplus = (int64_t)blocks[i].replicas - wanted;
    whdfs_free(blocks);
    return true;
}

static void wait_for_replicas(dfs *sh, const char *path, int64_t wanted)
{
    bool warned = false;
    int64_t surplus;

    dfs_print(sh, "Waiting for %s ...", path);
    for (int64_t waited = 0; find_surplus(&surplus, sh, path, wanted); waited += POLL_MS) {
        if (!surplus) {
            dfs_print(sh, " done\n");
            return;
        }
        if (surplus > 0 && !warned)
            dfs_print(sh, "\nWARNING: the waiting time may be long for DECREASING the number of "
                          "replications.\n");
        warned |= surplus > 0;
        if (waited % DOT_MS == 0)
            dfs_print(sh, ".");
        if (!dfs_pause(sh, POLL_MS))
            return;
    }
}

void dfs_setrep(dfs *sh)
{
    change c = {0};

    if (!take_amount(&c, sh, INT16_MAX, "Illegal replication, a positive integer expected"))
        return;
    if (c.amount < 1)
        dfs_report_misuse(sh, "replication must be >= 1");
    else
        dfs_visit(sh, &(dfs_visitor){.each = replicate_item, .recursive = true, .state = &c});
    wait_for_each(sh, &c, wait_for_replicas);
}

static bool gather_part(dfs *sh, const dfs_item *item, void *state)
{
    wh_strings *parts = state;
    char *uri;

    if (item->status && item->status->type == WHDFS_FILE)
        return remember(sh, parts, item);
    if ((uri = dfs_item_uri(sh, item)))
        dfs_report_failure(sh, "%s%s does not exist or is not file.",
                           parts->count ? "" : "Target path ", uri);
    free(uri);
    sh->stopped = true;
    return false;
}

void dfs_concat(dfs *sh)
{
    static const char usage[] = "<target path> <src path> <src path> ...";
    wh_strings parts = {0};
    dfs_visitor visitor = {.each = gather_part, .missing = gather_part, .state = &parts};
    dfs_operands operands;

    dfs_expand(&operands, sh, &visitor);
    /* Without a failed operand, the next one would become the target. */
    if (!sh->status && !operands.item_count)
        dfs_report_failure(sh, "Target path not specified. %s", usage);
    else if (!sh->status && operands.item_count < 3)
        dfs_report_failure(sh, "The number of source paths is less than 2. %s", usage);
    else if (!sh->status)
        dfs_visit_operands(sh, &operands, &visitor);
    if (!sh->status && !dfs_stopped(sh))
        dfs_check(sh,
                  whdfs_concat(sh->client, parts.items[0], (const char *const *)parts.items + 1,
                               parts.count - 1, &sh->error),
                  parts.items[0]);
    dfs_operands_free(&operands);
    wh_strings_free(&parts);
}
