#include "webhdfs/namenodes.h"

#include "util/path.h"
#include "util/process.h"
#include "webhdfs/call.h"
#include "webhdfs/hop.h"
#include "webhdfs/reply.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* To become an observer, an active NameNode must be told twice, and refuses us in between. */
    TRUST_MS = 5000,
    PATIENCE_MS = 5000,
    LONGEST_PAUSE_MS = 1000,
    NOBODY = -1
};

typedef struct election {
    wh_webhdfs *server;
    bool is_cleanup;
    atomic_int winner;
    atomic_bool is_decided;
} election;

typedef struct candidate {
    election *vote;
    size_t index;
    pthread_t thread;
    bool has_thread;
    wh_exchange *exchange;
    wh_role role;
    whdfs_error error;
} candidate;

static wh_role standby(candidate *c)
{
    wh_uri uri = wh_uri_split(c->vote->server->endpoints->items[c->index]);

    wh_error_set(&c->error, WHDFS_EAGAIN, "%.*s is a standby or an observer",
                 (int)uri.authority_length, uri.authority);
    return WH_ROLE_STANDBY;
}

/* Gives the HTTP status, or 0. */
static int ask(int *rc, candidate *c, wh_op op, const char *page)
{
    wh_webhdfs *server = c->vote->server;
    char *url = wh_format("%s%s", server->endpoints->items[c->index], page);
    wh_hop hop = {.op = op,
                  .request = {.method = wh_ops[op].method,
                              .url = url,
                              .is_cleanup = c->vote->is_cleanup,
                              .patience_ms = PATIENCE_MS}};

    wh_exchange_close(c->exchange);
    c->exchange = nullptr;
    *rc = url ? wh_hop_ask(&c->exchange, &hop, server, &c->error) : wh_no_memory(&c->error);
    if (!*rc)
        wh_exchange_drain(c->exchange);
    free(url);
    return hop.reply.status;
}

/* Whatever else has taken the address, such as a proxy with nothing behind it, must not win. */
static wh_role try_webhdfs(candidate *c)
{
    int rc;

    ask(&rc, c, WH_OP_STAT, "/webhdfs/v1/?op=GETFILESTATUS");
    if (rc && wh_reply_is_standby(&c->error))
        return standby(c);
    return !rc || (*c->error.exception && !wh_call_may_pass(rc)) ? WH_ROLE_UNTOLD : WH_ROLE_FAILED;
}

static wh_role find_role(candidate *c)
{
    int rc, status = ask(&rc, c, WH_OP_IS_ACTIVE, "/isActive?");

    if (!rc)
        return WH_ROLE_ACTIVE;
    if (status == 405)
        return standby(c);
    if (status != 401 && status != 403)
        return status && !wh_call_may_pass(rc) ? try_webhdfs(c) : WH_ROLE_FAILED;
    /* That page takes no token. This changes nothing, yet only the active NameNode accepts it. */
    ask(&rc, c, WH_OP_MKDIRS, "/webhdfs/v1/?op=MKDIRS");
    if (rc && wh_reply_is_standby(&c->error))
        return standby(c);
    return !rc || rc == WHDFS_ESAFEMODE || rc == WHDFS_EACCES ? WH_ROLE_ACTIVE : WH_ROLE_FAILED;
}

wh_role wh_namenode_role(wh_webhdfs *server, size_t index, whdfs_error *err)
{
    candidate c = {&(election){.server = server}, .index = index};

    c.role = find_role(&c);
    wh_exchange_close(c.exchange);
    *err = c.error;
    return c.role;
}

static void *stand(void *argument)
{
    candidate *c = argument;
    const atomic_bool *heeded = wh_heed(&c->vote->is_decided);

    if ((c->role = find_role(c)) >= WH_ROLE_ACTIVE &&
        atomic_compare_exchange_strong(&c->vote->winner, &(int){NOBODY}, (int)c->index))
        c->vote->is_decided = true;
    wh_heed(heeded);
    return nullptr;
}

/* A refused login says more than a dead NameNode, and a standby gives reason to wait. */
static int urgency(int code)
{
    return code == WHDFS_EAGAIN ? 2 : code != WHDFS_ENETWORK;
}

static int describe_failures(const candidate *all, size_t count, whdfs_error *err)
{
    int rc = WHDFS_ENETWORK;

    wh_error_set(err, rc, "found no active NameNode");
    for (size_t i = 0; i < count; i++) {
        const whdfs_error *failure = &all[i].error;

        if (urgency(failure->code) > urgency(rc))
            rc = failure->code;
        if (!i || strcmp(failure->message, all[i - 1].error.message) != 0)
            wh_error_suffix(err, "%s %s", i ? ";" : ":", failure->message);
    }
    return wh_recode(err, rc);
}

static void ask_all(candidate *all, election *vote, uint64_t refusers)
{
    size_t count = vote->server->endpoints->count;

    for (size_t i = 0; i < count; i++) {
        all[i] = (candidate){vote, .index = i};
        if (refusers >> i & 1)
            all[i].role = standby(&all[i]);
        else if (!(all[i].has_thread = !wh_thread_start(&all[i].thread, stand, &all[i])))
            stand(&all[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (all[i].has_thread)
            pthread_join(all[i].thread, nullptr);
    /* The connection that is given back last is used next. */
    for (size_t i = 0; i < count; i++)
        wh_exchange_close(all[(i + (size_t)(vote->winner + 1)) % count].exchange);
}

static int elect(wh_search *search, whdfs_error *err)
{
    wh_webhdfs *server = search->server;
    election vote = {server, search->is_hurried, .winner = NOBODY};
    candidate *all = calloc(server->endpoints->count, sizeof(*all));
    int64_t started_ms = wh_clock_ms();
    int rc = WHDFS_OK;

    if (!all)
        return wh_no_memory(err);
    ask_all(all, &vote, search->refusers);
    if (vote.winner != NOBODY) {
        bool is_told = all[vote.winner].role == WH_ROLE_ACTIVE;

        server->namenodes.current = search->index = (size_t)vote.winner;
        server->namenodes.trusted_until_ms = is_told ? started_ms + TRUST_MS : WHDFS_FOREVER;
        server->namenodes.is_renewing = false;
    } else {
        server->namenodes.trusted_until_ms = 0;
        rc = *server->retry->canceled ? wh_canceled(err)
                                      : describe_failures(all, server->endpoints->count, err);
    }
    free(all);
    return rc;
}

/* Threads that lack an active NameNode at the same moment share one election. */
static int find_active(wh_search *search, whdfs_error *err)
{
    wh_namenodes *namenodes = &search->server->namenodes;
    bool is_ours = wh_errand_take(&namenodes->election, search->server->retry->canceled);
    int rc = WHDFS_OK;

    if (namenodes->trusted_until_ms - wh_clock_ms() > TRUST_MS / 2)
        search->index = namenodes->current;
    else
        rc = elect(search, err);
    if (is_ours)
        wh_errand_end(&namenodes->election);
    return rc;
}

/* Halfway through, one thread renews the trust while the others go on. */
static bool is_trusted(wh_namenodes *namenodes)
{
    int64_t left_ms = namenodes->trusted_until_ms - wh_clock_ms();

    return left_ms > TRUST_MS / 2 ||
           (left_ms > 0 && atomic_exchange(&namenodes->is_renewing, true));
}

/* All calls share one wait, or each retry of each would wait anew. A later outage gets its own. */
static bool may_await_failover(wh_webhdfs *server)
{
    int64_t now = wh_clock_ms(), timeout = server->settings->failover_timeout_ms;

    if (now > wh_deadline(atomic_exchange(&server->namenodes.missed_ms, now), timeout) ||
        !server->namenodes.await_until_ms)
        server->namenodes.await_until_ms = wh_deadline(now, timeout);
    return now < server->namenodes.await_until_ms;
}

int wh_search_choose(wh_search *search, whdfs_error *err)
{
    wh_webhdfs *server = search->server;
    wh_retry_policy policy = *server->retry;
    wh_retry retry = {.policy = &policy};
    int rc;

    if (server->endpoints->count == 1 || is_trusted(&server->namenodes)) {
        search->index = server->namenodes.current;
        return WHDFS_OK;
    }
    policy.max_delay_ms = WH_MIN(policy.max_delay_ms, LONGEST_PAUSE_MS);
    while ((rc = find_active(search, err)) == WHDFS_EAGAIN && !search->is_hurried &&
           may_await_failover(server) && !(rc = wh_retry_pause(&retry, err)))
        search->refusers = search->tries = 0;
    return rc;
}

bool wh_search_goes_on(wh_search *search, bool was_sent, whdfs_error *failure)
{
    wh_webhdfs *server = search->server;
    bool is_standby = failure && wh_reply_is_standby(failure);
    bool is_stranger = failure && failure->code == WHDFS_ECONFIG && server->endpoints->count > 1;

    if (!is_standby && !is_stranger && (!failure || !wh_call_may_pass(failure->code))) {
        server->namenodes.await_until_ms = 0;
        return false;
    }
    server->namenodes.trusted_until_ms = 0;
    if (server->endpoints->count == 1) {
        if (is_standby)
            wh_error_suffix(failure, "; name the nameservice, or all its NameNodes: -fs URL,URL");
        return false;
    }
    if (is_standby)
        search->refusers |= UINT64_C(1) << search->index;
    return (is_standby || is_stranger || !was_sent) && search->tries++ < server->endpoints->count;
}
