#include "webhdfs/datanodes.h"

#include "util/process.h"
#include "webhdfs/call.h"

#include <netdb.h>
#include <string.h>
#include <strings.h>

enum { SHUN_MS = 120000 };

int wh_datanodes_choose(char **url, wh_webhdfs *server, whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_CREATE, .path = "/", .location = url};
    wh_exchange *none;

    *url = nullptr;
    wh_call_text(&call, "overwrite", "false");
    return wh_call_stream(&none, &call, err);
}

static bool is_same(const wh_address *a, const wh_address *b)
{
    return a->port == b->port && strcasecmp(a->host, b->host) == 0;
}

/* The NameNode redirects to names, but excludes only by IP address. */
static void look_up(wh_shunned *node)
{
    struct addrinfo *found;

    if (getaddrinfo(node->address.host, nullptr, &(struct addrinfo){.ai_family = AF_INET}, &found))
        return;
    getnameinfo(found->ai_addr, found->ai_addrlen, node->ip, sizeof(node->ip), nullptr, 0,
                NI_NUMERICHOST);
    freeaddrinfo(found);
}

bool wh_datanodes_is_endpoint(const wh_webhdfs *server, const char *url)
{
    wh_address address, endpoint;

    wh_address_of_url(&address, url);
    for (size_t i = 0; i < server->endpoints->count; i++)
        if (wh_address_parse(&endpoint, server->endpoints->items[i]) &&
            is_same(&endpoint, &address))
            return true;
    return false;
}

/* Its own, or else the one that ran out first. Under the process lock. */
static wh_shunned *find_slot(wh_webhdfs *server, const wh_address *address)
{
    wh_shunned *oldest = server->shunned;

    for (wh_shunned *slot = oldest; slot < server->shunned + WH_COUNT(server->shunned); slot++) {
        if (is_same(&slot->address, address))
            return slot;
        if (slot->until_ms < oldest->until_ms)
            oldest = slot;
    }
    return oldest;
}

int wh_datanodes_note(wh_webhdfs *server, const char *url, int rc)
{
    wh_shunned node = {.until_ms = rc ? wh_clock_ms() + SHUN_MS : 0};
    wh_shunned *slot;

    if (rc)
        ++*server->retry->setbacks;
    if ((rc && rc != WHDFS_ENETWORK) || wh_datanodes_is_endpoint(server, url) ||
        !wh_address_of_url(&node.address, url))
        return rc;
    if (rc)
        look_up(&node);
    wh_process_lock();
    slot = find_slot(server, &node.address);
    if (rc || is_same(&slot->address, &node.address))
        *slot = node;
    wh_process_unlock();
    return rc;
}

bool wh_datanodes_is_shunned(wh_webhdfs *server, const char *url)
{
    const wh_shunned *slot;
    wh_address address;
    bool is_shunned;

    wh_address_of_url(&address, url);
    wh_process_lock();
    slot = find_slot(server, &address);
    is_shunned = is_same(&slot->address, &address) && slot->until_ms > wh_clock_ms();
    wh_process_unlock();
    return is_shunned;
}

bool wh_datanodes_add_exclusions(wh_buf *url, wh_webhdfs *server)
{
    int64_t now = wh_clock_ms();
    size_t count = 0;

    wh_process_lock();
    for (size_t i = 0; i < WH_COUNT(server->shunned); i++)
        if (server->shunned[i].until_ms > now && *server->shunned[i].ip)
            wh_buf_printf(url, "%s%s", count++ ? "," : "&excludedatanodes=", server->shunned[i].ip);
    wh_process_unlock();
    return count;
}
