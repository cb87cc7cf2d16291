/* Changes to the namespace, and how each finds out what happened after a lost reply. */
#include "util/path.h"
#include "webhdfs/call.h"
#include "webhdfs/reply.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LEASE_POLL_MS = 500, TRUNCATE_TIMEOUT_MS = 120000 };

/* A file as it was before a change that takes it away. */
typedef struct departure {
    wh_webhdfs *server;
    const char *path;
    const char *arrival; /* where it should then be, or NULL */
    uint64_t id;
    int64_t arrival_length; /* for a concat */
    bool is_own;
    bool needs_proof;
} departure;

static int look(whdfs_status *status, bool *exists, wh_webhdfs *server, const char *path,
                whdfs_error *err)
{
    int rc = wh_webhdfs_stat(status, NULL, server, path, err);

    *exists = !rc;
    return rc == WHDFS_ENOENT ? WHDFS_OK : rc;
}

static int note_identity(departure *file, whdfs_error *err)
{
    whdfs_status status;
    int rc =
        file->is_own ? WHDFS_OK : wh_webhdfs_stat(&status, NULL, file->server, file->path, err);

    if (!rc && !file->is_own)
        file->id = status.id;
    return rc;
}

static int probe_departure(bool *is_done, const void *context, whdfs_error *err)
{
    const departure *file = context;
    whdfs_status status;
    bool exists;
    int rc = look(&status, &exists, file->server, file->path, err);

    if (rc)
        return rc;
    *is_done = !exists;
    if (!exists && file->needs_proof)
        return wh_webhdfs_stat(&status, NULL, file->server, file->arrival, err);
    if (file->is_own || (exists && file->id && status.id == file->id))
        return WHDFS_OK;
    /* With no ids, a new file under the old name would pass for the old one. */
    if (exists && !file->id)
        return WHDFS_EUNCERTAIN;
    *is_done = true;
    if (!file->arrival || (rc = wh_webhdfs_stat(&status, NULL, file->server, file->arrival, err)))
        return rc;
    if (file->arrival_length ? status.length == file->arrival_length : status.id == file->id)
        return WHDFS_OK;
    return WHDFS_EUNCERTAIN;
}

static wh_call departure_call(const departure *file, wh_op op, const char *path)
{
    return (wh_call){.server = file->server,
                     .op = op,
                     .path = path,
                     .probe = probe_departure,
                     .probe_context = file};
}

int wh_webhdfs_mkdirs(wh_webhdfs *server, const char *path, unsigned mode, unsigned umask,
                      whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_MKDIRS, .path = path};

    wh_call_mode(&call, mode, umask);
    return wh_call_run(NULL, &call, err);
}

/* The plain form of RENAME, which is all that HttpFS has, says only "false". */
static int explain_rename(const departure *file, unsigned flags, whdfs_error *err)
{
    whdfs_status status;
    bool is_taken;
    int rc;

    if ((rc = wh_webhdfs_stat(&status, NULL, file->server, file->path, err)) ||
        (rc = look(&status, &is_taken, file->server, file->arrival, err)))
        return rc;
    if (!is_taken)
        return wh_fail(err, WHDFS_EIO, "the server refused; does the new name's directory exist?");
    if (flags & WHDFS_RENAME_OVERWRITE)
        return wh_fail(err, WHDFS_ENOTSUP, "this server cannot replace a file atomically");
    return wh_fail(err, WHDFS_EEXIST, "%s already exists", file->arrival);
}

/* The plain form also moves the source into a directory that has the new name, and says "true". */
static int undo_nesting(const departure *file, whdfs_error *err)
{
    char *nested = wh_path_join(file->arrival, wh_path_name(file->path));
    wh_call call = {.server = file->server, .op = WH_OP_RENAME, .path = nested};
    whdfs_status status;
    int rc = nested ? wh_webhdfs_stat(&status, NULL, file->server, nested, err) : wh_no_memory(err);

    if (rc == WHDFS_ENOENT || rc == WHDFS_ENOTDIR) {
        rc = WHDFS_OK;
    } else if (!rc && (file->is_own || (file->id && status.id == file->id))) {
        wh_call_text(&call, "destination", file->path);
        if (!(rc = wh_call_run(NULL, &call, err)))
            rc = wh_fail(err, WHDFS_EEXIST, "%s already exists", file->arrival);
    }
    free(nested);
    return rc;
}

static const char *rename_option(unsigned flags)
{
    if (flags & WH_RENAME_TO_TRASH)
        return "TO_TRASH";
    return flags & WHDFS_RENAME_OVERWRITE ? "OVERWRITE" : "NONE";
}

int wh_webhdfs_rename(wh_webhdfs *server, const char *from, const char *to, unsigned flags,
                      whdfs_error *err)
{
    departure file = {server, from, to, .is_own = flags & WH_RENAME_OWN_SOURCE,
                      .needs_proof = flags & WH_RENAME_NEEDS_PROOF};
    wh_call call = departure_call(&file, WH_OP_RENAME, from);
    const char *problem = wh_path_hdfs_problem(to);
    char *parent = NULL;
    cJSON *reply;
    int rc;

    if (problem)
        return wh_fail(err, WHDFS_EINVAL, "%s", problem);
    if ((rc = note_identity(&file, err)))
        return rc;
    /* A move into the parent fails on every kind of server if the name is taken there. */
    if (flags & WH_RENAME_KEEPS_NAME && !(parent = wh_path_parent(to)))
        return wh_no_memory(err);
    wh_call_text(&call, "destination", parent ? parent : to);
    if (!parent)
        wh_call_text(&call, "renameoptions", rename_option(flags));
    rc = wh_call_run(&reply, &call, err);
    if (rc && call.said_false && rc != WHDFS_EUNCERTAIN)
        rc = explain_rename(&file, flags, err);
    else if (reply && !parent)
        rc = undo_nesting(&file, err);
    cJSON_Delete(reply);
    free(parent);
    return rc;
}

int wh_webhdfs_delete(wh_webhdfs *server, const char *path, unsigned flags, whdfs_error *err)
{
    departure file = {server, path, .is_own = flags & WH_DELETE_OWN};
    wh_call call = departure_call(&file, WH_OP_DELETE, path);
    int rc = note_identity(&file, err);

    if (rc)
        return rc;
    call.is_cleanup = file.is_own && *server->retry->canceled;
    wh_call_text(&call, "recursive", flags & WHDFS_DELETE_RECURSIVE ? "true" : "false");
    rc = wh_call_run(NULL, &call, err);
    if (rc == WHDFS_EIO && call.said_false && strcmp(path, "/") != 0)
        return wh_fail(err, WHDFS_ENOENT, "File does not exist: %s", path);
    return rc;
}

int wh_webhdfs_set_owner(wh_webhdfs *server, const char *path, const char *owner, const char *group,
                         whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_SET_OWNER, .path = path};

    wh_call_text(&call, "owner", owner);
    wh_call_text(&call, "group", group);
    return wh_call_run(NULL, &call, err);
}

int wh_webhdfs_set_mode(wh_webhdfs *server, const char *path, unsigned mode, whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_SET_MODE, .path = path};

    wh_call_mode(&call, mode, 0);
    return wh_call_run(NULL, &call, err);
}

int wh_webhdfs_set_times(wh_webhdfs *server, const char *path, int64_t modified_ms,
                         int64_t accessed_ms, whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_SET_TIMES, .path = path};

    wh_call_number(&call, "modificationtime", modified_ms);
    wh_call_number(&call, "accesstime", accessed_ms);
    return wh_call_run(NULL, &call, err);
}

int wh_webhdfs_set_replication(wh_webhdfs *server, const char *path, unsigned replication,
                               whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_SET_REPLICATION, .path = path};
    whdfs_status status;
    int rc;

    wh_call_number(&call, "replication", replication);
    rc = wh_call_run(NULL, &call, err);
    if (!call.said_false || (rc = wh_webhdfs_stat(&status, NULL, server, path, err)))
        return rc;
    if (status.type == WHDFS_DIRECTORY)
        return wh_fail(err, WHDFS_EISDIR, "a directory has no replication");
    return wh_fail(err, WHDFS_ENOTSUP, "an erasure-coded file has no replication");
}

typedef struct cut {
    wh_webhdfs *server;
    const char *path;
    int64_t length;
    whdfs_status before;
} cut;

/* Sent again blindly, it could cut off what another writer has added since. */
static int probe_cut(bool *is_done, const void *context, whdfs_error *err)
{
    const cut *file = context;
    bool is_open;
    whdfs_status now;
    int rc = wh_webhdfs_stat(&now, NULL, file->server, file->path, err);

    if (rc || now.id != file->before.id)
        return WHDFS_EUNCERTAIN;
    if ((*is_done = now.length == file->length))
        return WHDFS_OK;
    /* While the last block is being cut, the file is open and shows its old length. */
    if (!wh_webhdfs_is_open(&is_open, file->server, file->path, NULL) && is_open)
        return WHDFS_OK;
    return now.length == file->before.length && now.modified_ms == file->before.modified_ms
               ? WHDFS_OK
               : WHDFS_EUNCERTAIN;
}

static int truncate_once(bool *finished, wh_webhdfs *server, const char *path, int64_t length,
                         whdfs_error *err)
{
    cut file = {server, path, .length = length};
    wh_call call = {.server = server,
                    .op = WH_OP_TRUNCATE,
                    .path = path,
                    .probe = probe_cut,
                    .probe_context = &file};
    cJSON *reply = NULL;
    int rc = wh_webhdfs_stat(&file.before, NULL, server, path, err);

    if (!rc) {
        wh_call_number(&call, "newlength", length);
        rc = wh_call_run(&reply, &call, err);
    }
    *finished = !reply || cJSON_IsTrue(wh_json_get(reply, "boolean"));
    cJSON_Delete(reply);
    return rc;
}

/*
 * WebHDFS cannot recover a lease as such, but a TRUNCATE does so first, where the lease
 * has expired. Only once the file is closed does it refuse a length that is too large.
 */
static int try_to_close(wh_webhdfs *server, const char *path, whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_RECOVER_LEASE, .path = path};
    int rc;

    wh_call_number(&call, "newlength", INT64_MAX);
    rc = wh_call_run(NULL, &call, err);
    return rc == WHDFS_EINVAL ? WHDFS_OK : rc;
}

/* Leases end within seconds or not at all, so long pauses gain nothing. */
static wh_retry_policy lease_polling(const wh_webhdfs *server)
{
    wh_retry_policy policy = *server->retry;

    policy.max_delay_ms = WH_MIN(policy.max_delay_ms, MAX_LEASE_POLL_MS);
    return policy;
}

static int await_close_within(int64_t timeout_ms, wh_webhdfs *server, const char *path,
                              whdfs_error *err)
{
    int64_t deadline = wh_deadline(wh_clock_ms(), timeout_ms);
    wh_retry_policy policy = lease_polling(server);
    wh_retry retry = {.policy = &policy};
    int rc;

    while ((rc = try_to_close(server, path, err)) == WHDFS_EBUSY && wh_clock_ms() < deadline)
        if ((rc = wh_retry_pause(&retry, err)))
            break;
    return rc;
}

int wh_webhdfs_await_close(wh_webhdfs *server, const char *path, whdfs_error *err)
{
    return await_close_within(server->lease_timeout_ms, server, path, err);
}

int wh_webhdfs_truncate(bool *finished, wh_webhdfs *server, const char *path, int64_t length,
                        whdfs_error *err)
{
    int64_t deadline = wh_clock_ms() + TRUNCATE_TIMEOUT_MS;
    wh_retry_policy policy = lease_polling(server);
    wh_retry retry = {.policy = &policy};
    bool is_open = true;
    bool is_over;
    int rc = truncate_once(finished ? finished : &is_over, server, path, length, err);

    if (rc || finished || is_over)
        return rc;
    /* Polling with the TRUNCATE itself could cut off what another writer has added since. */
    while (!(rc = wh_retry_pause(&retry, err)) &&
           !(rc = wh_webhdfs_is_open(&is_open, server, path, err)) && is_open)
        if (wh_clock_ms() > deadline)
            return wh_fail(err, WHDFS_EBUSY, "the server has not finished cutting the last block");
    return rc == WHDFS_ENOTSUP ? await_close_within(TRUNCATE_TIMEOUT_MS, server, path, err) : rc;
}

/* Notes the first source's id, and the length that the target will have. */
static int note_concat(departure *file, const wh_strings *sources, whdfs_error *err)
{
    whdfs_status status;

    for (size_t i = 0; i <= sources->count; i++) {
        const char *path = i < sources->count ? sources->items[i] : file->arrival;
        int rc = wh_webhdfs_stat(&status, NULL, file->server, path, err);

        if (rc)
            return rc;
        if (i == 0)
            file->id = status.id;
        if (__builtin_add_overflow(file->arrival_length, status.length, &file->arrival_length))
            return wh_reply_malformed(err, "length");
    }
    return WHDFS_OK;
}

int wh_webhdfs_concat(wh_webhdfs *server, const char *target, const wh_strings *sources,
                      bool own_sources, whdfs_error *err)
{
    departure file = {server, sources->items[0], target, .is_own = own_sources};
    wh_call call = departure_call(&file, WH_OP_CONCAT, target);
    int rc;

    for (size_t i = 0; i < sources->count; i++) {
        /* The server would split the name, and could find two other files. */
        if (strchr(sources->items[i], ','))
            return wh_fail(err, WHDFS_ENOTSUP, "WebHDFS cannot take a source with a comma: %s",
                           sources->items[i]);
        /* Some releases would delete the file. */
        if (strcmp(sources->items[i], target) == 0)
            return wh_fail(err, WHDFS_EINVAL, "the target is also a source");
    }
    if (!own_sources && (rc = note_concat(&file, sources, err)))
        return rc;
    for (size_t i = 0; i < sources->count; i++) {
        wh_buf_add_text(&call.query, i ? "," : "&sources=");
        wh_buf_add_encoded(&call.query, sources->items[i], "/");
    }
    return wh_call_run(NULL, &call, err);
}
