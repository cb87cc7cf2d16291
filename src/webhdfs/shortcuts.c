#include "webhdfs/shortcuts.h"

#include "util/hex.h"
#include "util/path.h"
#include "util/process.h"
#include "webhdfs/call.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_USES = 16, LIFETIME_MS = 5000 };

#define CLUSTER_PARAMETER "namenoderpcaddress="

/* These say who asks, and of which cluster. */
static const char *const lasting[] = {CLUSTER_PARAMETER, "user.name=", "doas=", "delegation="};
static const char *const of_one_call[] = {"op=",
                                          "offset=",
                                          "length=",
                                          "buffersize=",
                                          "overwrite=",
                                          "blocksize=",
                                          "createflag=",
                                          "createparent=",
                                          "replication=",
                                          "permission=",
                                          "unmaskedpermission="};

static bool is_among(const char *parameter, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (wh_starts_with(parameter, names[i]))
            return true;
    return false;
}

/* False if there is a parameter that Hadoop would not have put there. */
static bool add_lasting_parameters(wh_buf *out, const char *query)
{
    for (const char *at = query; at; at = strchr(at, '&')) {
        if (is_among(++at, lasting, WH_COUNT(lasting)))
            wh_buf_printf(out, "%s%.*s", out->length ? "&" : "", (int)strcspn(at, "&"), at);
        else if (!is_among(at, of_one_call, WH_COUNT(of_one_call)))
            return false;
    }
    return !out->failed && strstr(wh_buf_text(out), CLUSTER_PARAMETER);
}

/* The NameNode leaves more characters bare than we do. */
static bool spells(const char *encoded, const char *end, const char *path)
{
    char *decoded = strndup(encoded, (size_t)(end - encoded));
    bool is_same = decoded && wh_percent_decode(decoded) && strcmp(decoded, path) == 0;

    free(decoded);
    return is_same;
}

static bool are_siblings(const char *a, const char *b)
{
    size_t length = (size_t)(wh_path_name(a) - a);

    return strncmp(a, b, length) == 0 && !strchr(b + length, '/');
}

static void shortcut_free(wh_shortcut *shortcut)
{
    free(shortcut->address);
    free(shortcut->path);
    *shortcut = (wh_shortcut){};
}

static void keep(wh_webhdfs *server, wh_shortcut *fresh)
{
    wh_shortcut *oldest = server->shortcuts;
    wh_shortcut replaced;

    wh_process_lock();
    for (size_t i = 1; i < WH_COUNT(server->shortcuts); i++)
        if (server->shortcuts[i].until_ms < oldest->until_ms)
            oldest = &server->shortcuts[i];
    replaced = *oldest;
    *oldest = *fresh;
    wh_process_unlock();
    *fresh = replaced;
}

void wh_shortcuts_learn(wh_webhdfs *server, const char *path, const char *location)
{
    const char *root = wh_uri_split(location).path;
    const char *query = strchr(root, '?');
    wh_shortcut fresh = {.setbacks = *server->retry->setbacks};
    wh_buf parameters = {};

    if (server->settings->takes_shortcuts && query && wh_starts_with(root, WH_API_ROOT "/") &&
        spells(root + strlen(WH_API_ROOT), query, path) &&
        add_lasting_parameters(&parameters, query)) {
        fresh.address = wh_format("%.*s?%s", (int)(root - location), location, parameters.data);
        fresh.path = strdup(path);
        fresh.until_ms = wh_clock_ms() + LIFETIME_MS;
    }
    if (fresh.address && fresh.path)
        keep(server, &fresh);
    shortcut_free(&fresh);
    wh_buf_free(&parameters);
}

/* The least used, so that DataNodes take turns. Under the process lock. */
static wh_shortcut *find(wh_webhdfs *server, const char *path)
{
    int64_t now = wh_clock_ms();
    wh_shortcut *best = nullptr;

    for (size_t i = 0; i < WH_COUNT(server->shortcuts); i++) {
        wh_shortcut *one = &server->shortcuts[i];

        if (one->until_ms > now && one->setbacks == *server->retry->setbacks &&
            are_siblings(one->path, path) && (!best || one->uses < best->uses))
            best = one;
    }
    return best;
}

bool wh_shortcuts_exist(wh_webhdfs *server, const char *path)
{
    bool exists;

    wh_process_lock();
    exists = find(server, path);
    wh_process_unlock();
    return exists;
}

int wh_shortcuts_take(wh_buf *url, wh_webhdfs *server, const char *path)
{
    wh_shortcut *best;
    int uses = 0;

    wh_process_lock();
    if ((best = find(server, path))) {
        const char *query = strchr(best->address, '?');

        wh_buf_add(url, best->address, (size_t)(query - best->address));
        wh_call_add_path(url, path);
        wh_buf_add_text(url, query);
        if ((uses = ++best->uses) == MOST_USES)
            best->until_ms = 0;
    }
    wh_process_unlock();
    return uses;
}

void wh_shortcuts_free(wh_webhdfs *server)
{
    for (size_t i = 0; i < WH_COUNT(server->shortcuts); i++)
        shortcut_free(&server->shortcuts[i]);
}
