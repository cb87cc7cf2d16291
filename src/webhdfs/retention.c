/* The two ways in which HDFS keeps what is deleted: snapshots and the trash. */
#include "util/path.h"
#include "webhdfs/call.h"
#include "webhdfs/reply.h"
#include "webhdfs/storage.h"

#include <stdlib.h>

/* Some servers give a URI. */
static int read_path(char **out, const char *text, whdfs_error *err)
{
    const char *path = text ? wh_uri_split(text).path : "";

    *out = NULL;
    if (*path != '/')
        return wh_reply_malformed(err, "path");
    return (*out = wh_path_fold("/", path)) ? WHDFS_OK : wh_no_memory(err);
}

static int ask_for_path(char **out, wh_call *call, whdfs_error *err)
{
    cJSON *reply;
    int rc = wh_call_run(&reply, call, err);

    if (!rc)
        rc = read_path(out, wh_json_text(reply, "Path"), err);
    cJSON_Delete(reply);
    return rc;
}

int wh_webhdfs_create_snapshot(char **out, wh_webhdfs *server, const char *dir, const char *name,
                               whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_CREATE_SNAPSHOT, .path = dir};

    wh_call_text(&call, "snapshotname", name);
    return ask_for_path(out, &call, err);
}

int wh_webhdfs_rename_snapshot(wh_webhdfs *server, const char *dir, const char *from,
                               const char *to, whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_RENAME_SNAPSHOT, .path = dir};

    wh_call_text(&call, "oldsnapshotname", from);
    wh_call_text(&call, "snapshotname", to);
    return wh_call_run(NULL, &call, err);
}

int wh_webhdfs_delete_snapshot(wh_webhdfs *server, const char *dir, const char *name,
                               whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_DELETE_SNAPSHOT, .path = dir};

    wh_call_text(&call, "snapshotname", name);
    return wh_call_run(NULL, &call, err);
}

int wh_webhdfs_trash_interval(int64_t *minutes, wh_webhdfs *server, whdfs_error *err)
{
    wh_server_defaults defaults;
    int rc = wh_webhdfs_defaults(&defaults, server, err);

    if (rc)
        return rc;
    *minutes = defaults.trash_interval_minutes;
    if (*minutes < 0)
        return wh_fail(err, WHDFS_ENOTSUP, "the server does not tell whether its trash is on");
    return WHDFS_OK;
}

int wh_webhdfs_trash_root(char **out, wh_webhdfs *server, const char *path, whdfs_error *err)
{
    return ask_for_path(out, &(wh_call){.server = server, .op = WH_OP_TRASH_ROOT, .path = path},
                        err);
}

int wh_webhdfs_trash_roots(wh_strings *out, wh_webhdfs *server, whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_TRASH_ROOTS, .path = "/"};
    const cJSON *root, *roots;
    cJSON *reply;
    int rc;

    wh_call_text(&call, "allusers", "false");
    /* HttpFS knows the operation, but its answer is not JSON. */
    if ((rc = wh_call_run(&reply, &call, err)))
        return rc == WHDFS_EPROTOCOL ? wh_recode(err, WHDFS_ENOTSUP) : rc;
    roots = wh_json_get(reply, "Paths");
    for (root = roots ? roots->child : NULL; root && !rc; root = root->next) {
        char *path;

        if (!(rc = read_path(&path, wh_json_text(root, "path"), err)))
            rc = wh_strings_add(out, path, err);
        free(path);
    }
    cJSON_Delete(reply);
    return rc;
}
