#include "http/connection.h"

#include "http/tls.h"
#include "util/address.h"
#include "util/clock.h"
#include "util/process.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Hadoop's servers close a connection that has been idle for 60 s. */
enum { MAX_IDLE_SECONDS = 50 };

static pthread_once_t once = PTHREAD_ONCE_INIT;
static CURLcode init_result;

static void init_curl(void)
{
    init_result = curl_global_init(CURL_GLOBAL_DEFAULT);
}

static int check_proxy(const char *url, whdfs_error *err)
{
    static const char *const schemes[] = {"http://", "socks5://", "socks5h://", "socks4://",
                                          "socks4a://"};
    wh_address address;

    for (size_t i = 0; url && i < WH_COUNT(schemes); i++)
        if (wh_starts_with(url, schemes[i]) && wh_address_parse(&address, url) && address.port)
            return WHDFS_OK;
    /* The value is not shown, since it may hold a password. */
    return url ? wh_fail(err, WHDFS_EINVAL,
                         "whdfs.proxy must be http://HOST:PORT or socks5h://HOST:PORT, with any "
                         "USER:PASSWORD@ percent-encoded")
               : WHDFS_OK;
}

bool wh_http_is_header_name(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (name[i] <= ' ' || name[i] > '~' || strchr("\"(),/:;<=>?@[\\]{}", name[i]))
            return false;
    return length != 0;
}

static int make_csrf_header(char **out, const whdfs_config *config, whdfs_error *err)
{
    static const char key[] = "dfs.webhdfs.rest-csrf.custom-header";
    char *name;
    int rc = whdfs_config_get(&name, config, key, err);

    if (!rc && !wh_http_is_header_name(name, strlen(name)))
        rc = wh_fail(err, WHDFS_EINVAL, "%s is not the name of a header", key);
    if (!rc && !(*out = wh_format("%s: whdfs", name)))
        rc = wh_no_memory(err);
    free(name);
    return rc;
}

int wh_http_new(wh_http **out, const wh_http_options *options, whdfs_error *err)
{
    wh_http *http;
    int rc;

    *out = nullptr;
    pthread_once(&once, init_curl);
    if (init_result)
        return wh_fail(err, WHDFS_EIO, "libcurl: %s", curl_easy_strerror(init_result));
    if (!(http = calloc(1, sizeof(*http))))
        return wh_no_memory(err);
    http->options = *options;
    if ((rc = check_proxy(options->settings->proxy.url, err)) ||
        (rc = make_csrf_header(&http->csrf_header, options->config, err))) {
        free(http);
        return rc;
    }
    *out = http;
    return WHDFS_OK;
}

bool wh_connection_is_inherited(const wh_connection *connection)
{
    return connection->generation != wh_process_generation();
}

/*
 * With TLS, libcurl takes OpenSSL's locks, and older ones write in a way that raises SIGPIPE,
 * which would kill the application.
 */
static CURLMcode shielded(wh_connection *connection, CURLMcode (*action)(wh_connection *))
{
    sigset_t sigpipe;
    sigset_t before;
    CURLMcode result;

    if (!connection->tls)
        return action(connection);
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
    wh_process_hold_forks();
    result = action(connection);
    wh_process_allow_forks();
    if (!sigismember(&before, SIGPIPE))
        sigtimedwait(&sigpipe, nullptr, &(struct timespec){});
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return result;
}

static CURLMcode perform(wh_connection *connection)
{
    int running;

    return curl_multi_perform(connection->multi, &running);
}

static CURLMcode detach(wh_connection *connection)
{
    return curl_multi_remove_handle(connection->multi, connection->easy);
}

static CURLMcode clean_up(wh_connection *connection)
{
    curl_easy_cleanup(connection->easy);
    return curl_multi_cleanup(connection->multi);
}

bool wh_connection_perform(wh_connection *connection)
{
    return shielded(connection, perform) == CURLM_OK;
}

static void connection_free(wh_connection *connection)
{
    if (!wh_connection_is_inherited(connection))
        shielded(connection, clean_up);
    free(connection);
}

static wh_connection *take_idle(wh_http *http, bool is_to_datanode)
{
    wh_connection *connection;

    wh_process_lock();
    if ((connection = http->idle[is_to_datanode]))
        http->idle[is_to_datanode] = connection->next;
    wh_process_unlock();
    return connection;
}

void wh_http_free(wh_http *http)
{
    wh_connection *connection;

    if (!http)
        return;
    while ((connection = take_idle(http, false)) || (connection = take_idle(http, true)))
        connection_free(connection);
    wh_spares_expire(&http->spares, INT64_MAX);
    wh_tls_free(http->tls);
    free(http->csrf_header);
    free(http);
}

static curl_socket_t open_socket(void *context, curlsocktype, struct curl_sockaddr *address)
{
    wh_connection *connection = context;
    int fd = connection->spares
                 ? wh_spares_take(connection->spares, &address->addr, address->addrlen)
                 : -1;

    connection->has_taken_spare = fd >= 0;
    return fd >= 0 ? fd : wh_socket_open(address->family, address->socktype, address->protocol);
}

static int describe_socket(void *connection, curl_socket_t, curlsocktype)
{
    return ((wh_connection *)connection)->has_taken_spare ? CURL_SOCKOPT_ALREADY_CONNECTED
                                                          : CURL_SOCKOPT_OK;
}

static int close_socket(void *, curl_socket_t fd)
{
    return wh_socket_close(fd);
}

static bool set_common_options(wh_connection *connection, const wh_http *http)
{
    CURL *easy = connection->easy;
    const char *proxy = http->options.settings->proxy.url;
    const char *direct = http->options.settings->proxy.except;

    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, (long)MAX_IDLE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)WH_MIN(http->options.connect_timeout_ms, INT_MAX));
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, connection);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, describe_socket);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, connection);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    /* Hadoop ignores http_proxy, which on most hosts is meant for the internet. */
    return !curl_easy_setopt(easy, CURLOPT_PROXY, proxy ? proxy : "") &&
           !curl_easy_setopt(easy, CURLOPT_NOPROXY, direct ? direct : "") &&
           !curl_easy_setopt(easy, CURLOPT_USERAGENT, "whdfs/" WHDFS_VERSION);
}

int wh_connection_take(wh_connection **out, wh_http *http, bool is_to_datanode, whdfs_error *err)
{
    wh_connection *connection;

    *out = nullptr;
    wh_spares_expire(&http->spares, wh_clock_ms());
    while ((connection = take_idle(http, is_to_datanode)) && wh_connection_is_inherited(connection))
        connection_free(connection);
    if (!connection) {
        if (!(connection = calloc(1, sizeof(*connection))))
            return wh_no_memory(err);
        connection->generation = wh_process_generation();
        connection->is_to_datanode = is_to_datanode;
        wh_process_hold_forks();
        connection->multi = curl_multi_init();
        connection->easy = curl_easy_init();
        wh_process_allow_forks();
    }
    if (!connection->multi || !connection->easy || !set_common_options(connection, http)) {
        connection_free(connection);
        return wh_no_memory(err);
    }
    *out = connection;
    return WHDFS_OK;
}

void wh_connection_return(wh_http *http, wh_connection *connection)
{
    if (wh_connection_is_inherited(connection)) {
        connection_free(connection);
        return;
    }
    shielded(connection, detach);
    curl_easy_reset(connection->easy);
    wh_process_lock();
    connection->next = http->idle[connection->is_to_datanode];
    http->idle[connection->is_to_datanode] = connection;
    wh_process_unlock();
}
