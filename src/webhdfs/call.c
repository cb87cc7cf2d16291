/*
 * (1) A request that changes data is sent again only if the server never saw it,
 *     refused it outright, or a probe has shown that it had no effect.
 * (2) The first step of a transfer has no body, and changes nothing.
 */
#include "webhdfs/call.h"

#include "config/host_map.h"
#include "util/path.h"
#include "webhdfs/datanodes.h"
#include "webhdfs/hop.h"
#include "webhdfs/httpfs.h"
#include "webhdfs/namenodes.h"
#include "webhdfs/reply.h"
#include "webhdfs/shortcuts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Enough for the block locations of a file at Hadoop's limit of 10,000 blocks. */
enum { REPLY_LIMIT = 64 << 20 };
enum { MOST_ASKS_FOR_A_DATANODE = 5 };

/* What is known about one attempt besides its result. */
typedef struct attempt {
    wh_exchange *exchange;
    bool reached_namenode;
    bool reached_datanode;
    whdfs_error error;
} attempt;

void wh_call_text(wh_call *call, const char *name, const char *value)
{
    if (!value)
        return;
    wh_buf_printf(&call->query, "&%s=", name);
    wh_buf_add_encoded(&call->query, value, "/");
}

void wh_call_number(wh_call *call, const char *name, int64_t value)
{
    wh_buf_printf(&call->query, "&%s=%" PRId64, name, value);
}

void wh_call_mode(wh_call *call, unsigned mode, unsigned umask)
{
    wh_buf_printf(&call->query, "&permission=%o", mode & ~umask);
    /* Takes the other's place below a default ACL. Without it, HttpFS drops the sticky bit. */
    if (mode & (umask | S_ISVTX))
        wh_buf_printf(&call->query, "&unmaskedpermission=%o", mode);
}

bool wh_call_may_pass(int code)
{
    return code == WHDFS_ENETWORK || code == WHDFS_EAGAIN || code == WHDFS_EPROTOCOL;
}

void wh_call_add_path(wh_buf *url, const char *path)
{
    wh_buf_add_text(url, WH_API_ROOT);
    wh_buf_add_encoded(url, path, "/=");
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static int datanode_url(wh_buf *url, const wh_call *call, const char *endpoint,
                        const char *location, whdfs_error *err)
{
    const char *root = strstr(location, WH_API_ROOT "/");
    const char *query = strchr(location, '?');
    bool was_secure = wh_starts_with(endpoint, "https:");

    if (!wh_starts_with(location, "https://") &&
        (was_secure || !wh_starts_with(location, "http://")))
        return wh_fail(err, WHDFS_ECONFIG, "the server redirects to an address that is not %s",
                       was_secure ? "https" : "http");

    /* The NameNode puts the path into Unicode's composed form, which may name another file. */
    if (root && query > root && !is_ascii(call->path)) {
        wh_buf_add(url, location, (size_t)(root - location));
        wh_call_add_path(url, call->path);
        location = query;
    }
    wh_buf_add_text(url, location);
    return wh_buf_check(url, err);
}

static void hang_up(attempt *try)
{
    wh_exchange_close(try->exchange);
    try->exchange = nullptr;
}

static void explain_unreachable(whdfs_error *error, const char *dialed)
{
    if (dialed)
        wh_error_suffix(error, ", a DataNode that whdfs.datanode.map puts at %s", dialed);
    else
        wh_error_suffix(error, ", the DataNode that the NameNode chose; if this host must reach "
                               "it by another address, set whdfs.datanode.map=HOST=ADDRESS");
}

/* The second step of a transfer. `is_in_run` says that many have just gone this way. */
static int ask_at(attempt *try, const wh_call *call, const char *url, bool is_in_run)
{
    wh_webhdfs *server = call->server;
    wh_hop hop = {.op = call->op,
                  .request = {.method = wh_ops[call->op].method,
                              .url = url,
                              .body_length = call->body_length,
                              .is_bulk = call->op != WH_OP_CHECKSUM,
                              .takes_spare = call->is_small},
                  .is_redirected = true,
                  .is_upload = wh_ops[call->op].traits & WH_UPLOADS};
    bool is_datanode = !wh_datanodes_is_endpoint(server, url);
    char *dialed = nullptr;
    int rc = WHDFS_OK;

    if (is_datanode)
        rc = wh_host_map_apply(&dialed, server->settings->datanode_map, url, &try->error);
    if (!rc) {
        hop.request.connect_to = dialed;
        hop.request.is_to_datanode = is_datanode;
        /* An upload's checksum is asked for next. */
        hop.request.has_sequel =
            is_datanode && server->settings->takes_shortcuts && (is_in_run || hop.is_upload);
        rc = wh_datanodes_note(server, url, wh_hop_ask(&try->exchange, &hop, server, &try->error));
    }
    try->reached_datanode = hop.was_sent;
    if (rc == WHDFS_ENETWORK && !hop.was_sent && is_datanode)
        explain_unreachable(&try->error, dialed);
    free(dialed);
    return rc;
}

static int follow_redirect(attempt *try, const wh_call *call, const char *endpoint,
                           const char *location)
{
    wh_webhdfs *server = call->server;
    wh_buf url = {};
    int rc = datanode_url(&url, call, endpoint, location, &try->error);

    wh_exchange_drain(try->exchange);
    hang_up(try);
    if (!rc && call->location)
        return wh_buf_take(call->location, &url, &try->error);
    if (!rc && wh_ops[call->op].traits & WH_UPLOADS) {
        wh_httpfs_note_redirect(server, url.data);
        rc = wh_httpfs_check(call, &try->error);
    }
    /* Otherwise the path in `url` is our own, and tells nothing of the redirect. */
    if (!rc && !(rc = ask_at(try, call, url.data, false)) && is_ascii(call->path))
        wh_shortcuts_learn(server, call->path, url.data);
    wh_buf_free(&url);
    return rc;
}

/*
 * WHDFS_END if the NameNode is to be asked. After a failure it may know a better way, and has the
 * usual words; but an upload that was sent may have made its file.
 */
static int take_shortcut(attempt *try, const wh_call *call)
{
    wh_buf url = {};
    int uses = call->is_small ? wh_shortcuts_take(&url, call->server, call->path) : 0;
    int rc = WHDFS_END;

    if (uses) {
        wh_buf_printf(&url, "&op=%s%s", wh_ops[call->op].name, wh_buf_text(&call->query));
        if (!url.failed && (rc = ask_at(try, call, url.data, uses > 1)) &&
            !(try->reached_datanode && wh_ops[call->op].traits & WH_UPLOADS))
            rc = WHDFS_END;
    }
    wh_buf_free(&url);
    return rc;
}

/* Clears `*excludes` if there is no DataNode to leave out. */
static int ask_once(attempt *try, wh_hop *hop, const wh_call *call, const char *endpoint,
                    bool *excludes)
{
    const wh_op_spec *op = &wh_ops[call->op];
    wh_buf url = {};
    int rc;

    hang_up(try);
    wh_buf_add_text(&url, endpoint);
    if (op->traits & WH_BESIDE_API) {
        wh_buf_printf(&url, "%s?", op->name);
    } else {
        wh_call_add_path(&url, call->path);
        wh_buf_printf(&url, "?op=%s", op->name);
    }
    wh_buf_add_text(&url, wh_buf_text(&call->query));
    *excludes = *excludes && wh_datanodes_add_exclusions(&url, call->server);
    *hop = (wh_hop){
        call->op,
        .request = {.method = op->method, .url = url.data, .is_cleanup = call->is_cleanup}};
    if (wh_httpfs_skips_redirect(call)) {
        wh_buf_add_text(&url, "&data=true");
        hop->request.url = url.data;
        hop->request.body_length = call->body_length;
        hop->request.is_bulk = hop->is_upload = true;
    }
    if (!(rc = wh_buf_check(&url, &try->error)))
        rc = wh_hop_ask(&try->exchange, hop, call->server, &try->error);
    try->reached_namenode = hop->was_sent;
    wh_buf_free(&url);
    return rc;
}

/* An exclusion can miss, as when DataNodes share an IP address. Then chance has to do. */
static int ask_namenode(attempt *try, wh_hop *hop, const wh_call *call, const char *endpoint)
{
    for (int asks = 1;; asks++) {
        bool excludes = asks == 1 && wh_ops[call->op].traits & WH_VIA_DATANODE;
        int rc = ask_once(try, hop, call, endpoint, &excludes);

        /* Those that have failed may be all there is. */
        if (rc && excludes && *try->error.exception && !wh_reply_is_standby(&try->error))
            return ask_once(try, hop, call, endpoint, &(bool){false});
        if (rc || hop->reply.status != 307 || asks == MOST_ASKS_FOR_A_DATANODE ||
            !wh_datanodes_is_shunned(call->server, hop->reply.location))
            return rc;
        wh_exchange_drain(try->exchange);
    }
}

static int missing_op(const wh_call *call, whdfs_error *err)
{
    const wh_op_spec *op = &wh_ops[call->op];

    call->server->missing_ops |= UINT64_C(1) << call->op;
    wh_error_set(err, WHDFS_ENOTSUP, "the server does not support %s", op->name);
    if (op->since)
        wh_error_suffix(err, ", which needs Hadoop %s or later", op->since);
    return WHDFS_ENOTSUP;
}

/* Goes on to other NameNodes for as long as it is certain that none has acted. */
static int ask_cluster(attempt *try, const wh_call *call)
{
    wh_search search = {call->server, .is_hurried = call->is_cleanup};
    const char *endpoint;
    wh_hop hop;
    int rc;

    do {
        hang_up(try);
        try->reached_namenode = false;
        if ((rc = wh_search_choose(&search, &try->error)))
            return rc;
        endpoint = call->server->endpoints->items[search.index];
        rc = ask_namenode(try, &hop, call, endpoint);
    } while (wh_search_goes_on(&search, hop.was_sent, rc ? &try->error : nullptr));
    if (!rc && hop.reply.status == 307)
        return follow_redirect(try, call, endpoint, hop.reply.location);
    if (!rc && wh_ops[call->op].traits & WH_UPLOADS && !hop.is_upload)
        return wh_fail(&try->error, WHDFS_EPROTOCOL, "%s gave no address to send the data to",
                       wh_exchange_peer(try->exchange));
    return rc;
}

static int start(attempt *try, const wh_call *call)
{
    const char *problem = wh_path_hdfs_problem(call->path);
    int rc;

    try->exchange = nullptr;
    try->reached_namenode = false;
    *try->error.exception = '\0';
    if (problem)
        return wh_fail(&try->error, WHDFS_EINVAL, "%s", problem);
    if (call->query.failed)
        return wh_no_memory(&try->error);
    if (call->server->missing_ops >> call->op & 1)
        return missing_op(call, &try->error);
    if (!(rc = wh_httpfs_check(call, &try->error)) && (rc = take_shortcut(try, call)) == WHDFS_END)
        rc = ask_cluster(try, call);
    if (!rc)
        return WHDFS_OK;
    hang_up(try);
    return wh_reply_lacks_op(&try->error) ? missing_op(call, &try->error) : rc;
}

int wh_call_stream(wh_exchange **out, wh_call *call, whdfs_error *err)
{
    attempt try;
    int rc = start(&try, call);

    *out = try.exchange;
    wh_buf_free(&call->query);
    return wh_pass(err, rc, &try.error);
}

/* A damaged "false" must not pass for success. Only a RENAME with options has no verdict. */
static int check_verdict(wh_call *call, const cJSON *reply, whdfs_error *err)
{
    const cJSON *verdict = wh_json_get(reply, "boolean");

    if (!(wh_ops[call->op].traits & WH_FALSE_IS_FAILURE) || cJSON_IsTrue(verdict) ||
        (!reply && call->may_be_mute))
        return WHDFS_OK;
    if (!(call->said_false = cJSON_IsFalse(verdict)))
        return wh_reply_malformed(err, "verdict");
    return wh_fail(err, WHDFS_EIO, "the server refused, and gave no reason");
}

static int run_once(cJSON **reply, attempt *try, wh_call *call)
{
    wh_buf body = {};
    int rc;

    *reply = nullptr;
    call->said_false = false;
    if (!(rc = start(try, call)))
        rc = wh_exchange_read_all(&body, try->exchange, REPLY_LIMIT, &try->error);
    if (!rc && body.length && !(*reply = cJSON_Parse(body.data)))
        rc = wh_fail(&try->error, WHDFS_EPROTOCOL, "the reply of %s is not JSON; is it WebHDFS?",
                     wh_exchange_peer(try->exchange));
    if (!rc && (rc = check_verdict(call, *reply, &try->error))) {
        cJSON_Delete(*reply);
        *reply = nullptr;
    }
    wh_exchange_close(try->exchange);
    wh_buf_free(&body);
    return rc;
}

/* Whether a failure leaves it open if the request took effect. */
static bool is_unanswered(const attempt *try, int rc)
{
    return try->reached_namenode && (rc == WHDFS_ENETWORK || rc == WHDFS_EPROTOCOL ||
                                     rc == WHDFS_ECANCELED || rc == WHDFS_ENOMEM);
}

/* A gateway reports its own lost reply as a nameless IOException. */
static bool is_vague(const attempt *try, int rc)
{
    return rc == WHDFS_EIO && *try->error.exception;
}

static int uncertain(whdfs_error *error)
{
    wh_error_suffix(error, "; the change may or may not have been made");
    return wh_recode(error, WHDFS_EUNCERTAIN);
}

static int run_with_retries(cJSON **reply, attempt *try, wh_call *call)
{
    bool is_change = !(wh_ops[call->op].traits & WH_REPEATABLE);
    int64_t deadline = wh_deadline(wh_clock_ms(), call->server->give_up_ms);
    wh_retry retry = {.policy = call->server->retry};
    bool in_doubt = false;
    int rc;

    while ((rc = run_once(reply, try, call)) && !call->is_cleanup) {
        bool is_done = false;

        in_doubt |= is_change && is_unanswered(try, rc);
        /* Also after a refusal: the earlier request may have arrived late, just before this one. */
        if (in_doubt || (call->probe && is_vague(try, rc))) {
            if (!call->probe || call->probe(&is_done, call->probe_context, nullptr))
                return uncertain(&try->error);
            if (is_done)
                return WHDFS_OK;
        }
        if (!wh_call_may_pass(rc) && rc != WHDFS_ECANCELED)
            break;
        if (wh_clock_ms() > deadline || (rc = wh_retry_after(&retry, rc, &try->error)))
            return in_doubt ? uncertain(&try->error) : rc;
    }
    return rc;
}

int wh_call_run(cJSON **reply, wh_call *call, whdfs_error *err)
{
    attempt try;
    cJSON *json;
    int rc = run_with_retries(&json, &try, call);

    if (reply)
        *reply = json;
    else
        cJSON_Delete(json);
    wh_buf_free(&call->query);
    return wh_pass(err, rc, &try.error);
}
