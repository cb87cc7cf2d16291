/* The client, and the file systems that its paths lead to. */
#include "fs/view.h"

#include "util/process.h"
#include "webhdfs/login.h"
#include "webhdfs/shortcuts.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int adopt_options(whdfs_client *client, const char *uri, const whdfs_client_options *options,
                         whdfs_error *err)
{
    int rc = options->config ? whdfs_config_copy(&client->config, options->config, err)
                             : whdfs_config_load(&client->config, nullptr, err);

    if (rc || (rc = wh_settings_read(&client->settings, client->config, err)) ||
        (!options->user && ((rc = wh_config_user(&client->user, err)) ||
                            (rc = wh_config_proxy_user(&client->proxy_user, err)))))
        return rc;
    if ((options->user && !(client->user = strdup(options->user))) ||
        (uri && !(client->default_cluster = strdup(uri))))
        return wh_no_memory(err);
    return WHDFS_OK;
}

int whdfs_connect(whdfs_client **out, const char *uri, const whdfs_client_options *options,
                  whdfs_error *err)
{
    whdfs_client *client = calloc(1, sizeof(*client));
    const wh_settings *settings;
    whdfs_client_options own;
    int rc;

    *out = nullptr;
    if (!client)
        return wh_no_memory(err);
    if ((rc = wh_options_copy(&own, sizeof(own), options, err)) ||
        (rc = adopt_options(client, uri, &own, err))) {
        whdfs_disconnect(client);
        return rc;
    }
    settings = &client->settings;
    client->retry =
        (wh_retry_policy){settings->retry_attempts, settings->retry_delay_ms,
                          settings->retry_max_delay_ms, &client->canceled, &client->setbacks};
    client->http_options = (wh_http_options){settings->connect_timeout_ms,
                                             settings->read_timeout_ms,
                                             &client->canceled,
                                             own.on_request,
                                             own.context,
                                             client->config,
                                             settings};
    *out = client;
    return WHDFS_OK;
}

static void fs_free(wh_fs *fs)
{
    if (!fs)
        return;
    if (fs->server) {
        wh_login_free(fs->server->login);
        wh_shortcuts_free(fs->server);
    }
    free(fs->mounted);
    wh_cluster_free(&fs->cluster);
    free(fs->server);
    free(fs);
}

void whdfs_disconnect(whdfs_client *client)
{
    if (!client)
        return;
    for (wh_fs *fs; (fs = client->file_systems);) {
        client->file_systems = fs->next;
        fs_free(fs);
    }
    wh_http_free(client->http);
    wh_settings_free(&client->settings);
    whdfs_config_free(client->config);
    free(client->default_cluster);
    free(client->user);
    free(client->proxy_user);
    free(client);
}

void whdfs_cancel(whdfs_client *client)
{
    client->canceled = true;
}

void whdfs_resume(whdfs_client *client)
{
    client->canceled = false;
}

const whdfs_config *whdfs_client_config(const whdfs_client *client)
{
    return client->config;
}

const char *whdfs_client_user(const whdfs_client *client)
{
    return client->proxy_user ? client->proxy_user : client->user;
}

static int attach_server(wh_fs *fs, whdfs_error *err)
{
    whdfs_client *client = fs->client;
    int64_t timeout = client->settings.read_timeout_ms;
    wh_login_source source = {client->config,          &client->settings, &fs->cluster,
                              client->default_cluster, client->user,      client->proxy_user};
    int rc = client->http ? WHDFS_OK : wh_http_new(&client->http, &client->http_options, err);

    if (rc)
        return rc;
    if (!(fs->server = calloc(1, sizeof(*fs->server))))
        return wh_no_memory(err);
    fs->ops = &wh_remote_ops;
    fs->server->http = client->http;
    fs->server->endpoints = &fs->cluster.endpoints;
    fs->server->settings = &client->settings;
    fs->server->retry = &client->retry;
    fs->server->give_up_ms = timeout ? wh_deadline(timeout, timeout) : WHDFS_FOREVER;
    fs->server->sent.rate = fs->server->received.rate = client->settings.bwlimit;
    fs->server->lease_timeout_ms = client->settings.lease_timeout_ms;
    return wh_login_new(&fs->server->login, &source, err);
}

/* The next three run under the process lock. */
static int add_fs(wh_fs **out, whdfs_client *client, const char *name, bool is_mounted,
                  whdfs_error *err)
{
    wh_fs *fs = calloc(1, sizeof(*fs));
    int rc;

    if (!fs)
        return wh_no_memory(err);
    *fs = (wh_fs){&wh_local_ops, client, .is_mounted = is_mounted, .next = client->file_systems};
    rc = (is_mounted ? wh_cluster_find_mounted : wh_cluster_find)(&fs->cluster, client->config,
                                                                  name, err);
    if (rc || (fs->cluster.mounts && (rc = wh_view_init(fs, err))) ||
        (fs->cluster.endpoints.count && (rc = attach_server(fs, err)))) {
        fs_free(fs);
        return rc;
    }

    *out = client->file_systems = fs;
    return WHDFS_OK;
}

static int find_default(whdfs_client *client, whdfs_error *err)
{
    return client->default_fs
               ? WHDFS_OK
               : add_fs(&client->default_fs, client, client->default_cluster, false, err);
}

static int find_fs(wh_fs **out, whdfs_client *client, const wh_uri *uri, bool is_mounted,
                   whdfs_error *err)
{
    bool is_local = wh_uri_has_scheme(uri, "file");
    char *name;
    int rc = is_local || is_mounted ? WHDFS_OK : find_default(client, err);

    if (!is_local && !is_mounted && !uri->authority_length) {
        *out = client->default_fs;
        if (!uri->scheme_length || (rc && !wh_uri_has_scheme(uri, "viewfs")))
            return rc;
        /* A script's hdfs:///path means the cluster, however that is reached. */
        if (!rc && (*out)->ops != &wh_local_ops &&
            (wh_uri_has_scheme(uri, "hdfs") ||
             strncasecmp((*out)->cluster.uri, uri->scheme, uri->scheme_length + 1) == 0))
            return WHDFS_OK;
    }
    name = is_local ? strdup("file://")
                    : wh_format("%.*s://%.*s", (int)uri->scheme_length, uri->scheme,
                                (int)uri->authority_length, uri->authority);
    if (!name)
        return wh_no_memory(err);
    for (*out = client->file_systems; *out; *out = (*out)->next)
        if ((*out)->is_mounted == is_mounted && strcasecmp((*out)->cluster.uri, name) == 0)
            break;
    rc = *out ? WHDFS_OK : add_fs(out, client, is_local ? "file:///" : name, is_mounted, err);
    free(name);
    return rc;
}

int wh_fs_find(wh_fs **out, whdfs_client *client, const wh_uri *uri, bool is_mounted,
               whdfs_error *err)
{
    int rc;

    wh_process_lock();
    rc = find_fs(out, client, uri, is_mounted, err);
    wh_process_unlock();
    return rc;
}

bool wh_fs_same(const wh_fs *a, const wh_fs *b)
{
    if (!a->server || !b->server)
        return a->server == b->server;
    for (size_t i = 0; i < a->cluster.endpoints.count; i++)
        for (size_t j = 0; j < b->cluster.endpoints.count; j++)
            if (strcasecmp(a->cluster.endpoints.items[i], b->cluster.endpoints.items[j]) == 0)
                return true;
    return false;
}

bool wh_fs_may_recover(const wh_fs *fs, int code)
{
    /* A DataNode reports a broken pipeline or a bad replica as a nameless failure. */
    return code == WHDFS_EAGAIN ||
           (fs->server && (code == WHDFS_ENETWORK || code == WHDFS_EPROTOCOL || code == WHDFS_EIO));
}

bool wh_fs_is_open(wh_fs *fs, const char *path)
{
    bool is_open = false;

    return fs->server && !wh_webhdfs_is_open(&is_open, fs->server, path, nullptr) && is_open;
}
