/* -count */
#include "cli/dfs/shell.h"

#include <string.h>
#include <strings.h>

#define QUOTA_COLUMNS "%12s %15s "
#define SPACE_COLUMNS "%15s %15s "
#define TYPE_COLUMNS "%14s %18s "
#define COUNT_COLUMNS "%12s %12s %18s "
#define POLICY_COLUMN "%20s "
#define SNAPSHOT_COLUMNS "%18s %24s %24s %28s "

typedef struct counting {
    bool quotas, counts, live_only, policy, snapshots;
    wh_buf types; /* a byte for each whdfs_storage_type to show */
} counting;

static bool parse_types(counting *c, dfs *sh, const char *text)
{
    bool all = !*text || strcasecmp(text, "all") == 0;

    for (char type = WHDFS_SSD; all && type < WHDFS_STORAGE_TYPES; type++)
        wh_buf_add(&c->types, &type, 1);
    while (!all && *text) {
        size_t length = strcspn(text, ",");
        const char *name;
        char type = 0;

        while ((name = whdfs_storage_type_name(type)) &&
               (strncasecmp(name, text, length) != 0 || name[length]))
            type++;
        if (!name)
            return dfs_misuse(sh, "Unknown storage type: %.*s", (int)length, text);
        wh_buf_add(&c->types, &type, 1);
        text += length + (text[length] == ',');
    }
    return !c->types.failed || dfs_no_memory(sh);
}

static void print_count_heading(dfs *sh, const counting *c)
{
    for (size_t i = 0; i < c->types.length; i++) {
        dfs_text left;

        snprintf(left.text, sizeof(left.text), "REM_%s_QUOTA",
                 whdfs_storage_type_name(c->types.data[i]));
        dfs_print(sh, TYPE_COLUMNS, left.text + strlen("REM_"), left.text);
    }
    if (c->quotas)
        dfs_print(sh, QUOTA_COLUMNS SPACE_COLUMNS, "QUOTA", "REM_QUOTA", "SPACE_QUOTA",
                  "REM_SPACE_QUOTA");
    if (c->counts)
        dfs_print(sh, COUNT_COLUMNS, "DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE");
    if (c->policy)
        dfs_print(sh, POLICY_COLUMN, "ERASURECODING_POLICY");
    if (c->snapshots)
        dfs_print(sh, SNAPSHOT_COLUMNS, "SNAPSHOT_LENGTH", "SNAPSHOT_FILE_COUNT",
                  "SNAPSHOT_DIR_COUNT", "SNAPSHOT_SPACE_CONSUMED");
    dfs_print(sh, "PATHNAME\n");
}

static void print_quota(dfs *sh, const char *columns, int64_t quota, int64_t used)
{
    if (quota < 0)
        dfs_print(sh, columns, "none", "inf");
    else
        dfs_print(sh, columns, dfs_size(sh, quota).text, dfs_size(sh, quota - used).text);
}

static void print_quotas(dfs *sh, const counting *c, const whdfs_quotas *q)
{
    for (size_t i = 0; i < c->types.length; i++) {
        const whdfs_quota *type = &q->types[(size_t)c->types.data[i]];

        print_quota(sh, TYPE_COLUMNS, type->limit, type->used);
    }
    if (c->quotas) {
        print_quota(sh, QUOTA_COLUMNS, q->names.limit, q->names.used);
        print_quota(sh, SPACE_COLUMNS, q->space.limit, q->space.used);
    }
}

static void print_summary(dfs *sh, const counting *c, const whdfs_summary *s)
{
    if (c->counts)
        dfs_print(sh, COUNT_COLUMNS,
                  dfs_size(sh, s->directories - (c->live_only ? s->snapshot_directories : 0)).text,
                  dfs_size(sh, s->files - (c->live_only ? s->snapshot_files : 0)).text,
                  dfs_size(sh, s->length - (c->live_only ? s->snapshot_length : 0)).text);
}

static void print_policy(dfs *sh, const dfs_text *name)
{
    char text[sizeof(name->text) + 3];

    snprintf(text, sizeof(text), "%s%s",
             strcmp(name->text, "Replicated") == 0 ? "" : "EC:", name->text);
    dfs_print(sh, POLICY_COLUMN, text);
}

static bool count_item(dfs *sh, const dfs_item *item, void *state)
{
    const counting *c = state;
    whdfs_summary *s = NULL;
    whdfs_quotas q = {0};
    dfs_text policy;

    if (c->policy && !dfs_find_policy(&policy, sh, item->status))
        return false;
    /* The quotas alone are cheap for the server, where a summary walks the whole tree. */
    if (!c->counts &&
        !dfs_check(sh, whdfs_get_quotas(&q, sh->client, item->path, &sh->error), item->shown))
        return false;
    if ((c->counts || c->snapshots) && !dfs_summarize(&s, sh, item, c->live_only || c->snapshots))
        return false;
    if (c->counts) {
        q.names = (whdfs_quota){s->quota, s->files + s->directories};
        q.space = (whdfs_quota){s->space_quota, s->space_used};
    }
    print_quotas(sh, c, &q);
    print_summary(sh, c, s);
    if (c->policy)
        print_policy(sh, &policy);
    if (c->snapshots)
        dfs_print(sh, SNAPSHOT_COLUMNS, dfs_size(sh, s->snapshot_length).text,
                  dfs_size(sh, s->snapshot_files).text, dfs_size(sh, s->snapshot_directories).text,
                  dfs_size(sh, s->snapshot_space_used).text);
    dfs_print(sh, "%s\n", item->shown);
    whdfs_free(s);
    return true;
}

void dfs_count(dfs *sh)
{
    bool quotas = dfs_flag(sh, "q") || dfs_flag(sh, "u");
    const char *types = quotas ? dfs_value(sh, "t") : NULL;
    counting c = {.quotas = quotas && !types,
                  .counts = !types && !dfs_flag(sh, "u"),
                  .live_only = dfs_flag(sh, "x") && !quotas,
                  .policy = dfs_flag(sh, "e"),
                  .snapshots = dfs_flag(sh, "s")};

    if (!types || parse_types(&c, sh, types)) {
        if (quotas && dfs_flag(sh, "x"))
            dfs_print(sh, "q or u option is given, the -x option is ignored.\n");
        if (dfs_flag(sh, "v"))
            print_count_heading(sh, &c);
        dfs_visit(sh, &(dfs_visitor){.each = count_item, .state = &c});
    }
    wh_buf_free(&c.types);
}
