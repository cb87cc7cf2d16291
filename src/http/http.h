/*
 * HTTP requests as blocking calls, driven on the caller's thread. Nothing here
 * follows a redirect or sends a request twice.
 */
#ifndef WH_HTTP_HTTP_H
#define WH_HTTP_HTTP_H

#include "config/settings.h"
#include "util/buf.h"

#include <stdatomic.h>
#include <whdfs/client.h>

#define WH_PROXY_REFUSAL "the proxy refused the login; put USER:PASSWORD@ in whdfs.proxy"

/* Idle connections, shared by all threads. */
typedef struct wh_http wh_http;

typedef struct wh_http_options {
    int64_t connect_timeout_ms;
    int64_t idle_timeout_ms;
    const atomic_bool *canceled;
    void (*on_request)(const whdfs_trace *trace, void *context);
    void *context;
    const whdfs_config *config; /* these two say how to use TLS and proxies */
    const wh_settings *settings;
} wh_http_options;

int wh_http_new(wh_http **out, const wh_http_options *options, whdfs_error *err);
void wh_http_free(wh_http *http);

typedef enum wh_leg { WH_LEG_LOOKUP, WH_LEG_CONNECT, WH_LEG_TLS, WH_LEG_COUNT } wh_leg;

/* How making a connection went. */
typedef struct wh_journey {
    wh_leg failed_leg; /* WH_LEG_COUNT if none */
    int64_t took_us[WH_LEG_COUNT];
    char ip[46]; /* that was dialed, if known */
} wh_journey;

bool wh_http_is_header_name(const char *name, size_t length);

typedef struct wh_request {
    const char *method; /* a constant */
    const char *url;
    int64_t body_length; /* -1 for a chunked body */
    bool is_bulk;        /* worth large buffers */
    bool is_to_datanode; /* which keeps no connection open */
    bool takes_spare;    /* it can bear a connection whose host has died unnoticed */
    bool has_sequel;     /* the reply will call for another connection to this server */
    bool is_cleanup;     /* still gets a moment after a cancel */
    /* Unless 0, the longest wait for the connection and, if there is no body, the reply. */
    int64_t patience_ms;
    /* "host:port" to dial instead of the URL's, which stays the TLS name and the Host header. */
    const char *connect_to;
    const wh_strings *headers; /* more lines, or NULL; copied */
    bool asks_first;           /* no body flows until the server wants it, or has answered */
    wh_journey *journey;       /* if set, opening makes a new connection, and fills this */
} wh_request;

/* The texts are borrowed from the exchange, and are empty if the header is absent. */
typedef struct wh_reply {
    int status;
    const char *location;
    const char *challenges; /* each WWW-Authenticate, on a line of its own */
    const char *cookies;    /* each Set-Cookie, likewise */
} wh_reply;

/* One request and its reply. */
typedef struct wh_exchange wh_exchange;

/* Connects. If this fails, the server has seen nothing; after it, it may have. */
int wh_exchange_open(wh_exchange **out, wh_http *http, const wh_request *request, whdfs_error *err);
/* With `asks_first`, waits until the server wants the body. WHDFS_END if it answers instead. */
int wh_exchange_await_consent(wh_exchange *exchange, whdfs_error *err);
/* WHDFS_END if the server has already answered, and so wants no more. */
int wh_exchange_send(wh_exchange *exchange, const void *data, size_t size, whdfs_error *err);
/* Ends the body and waits for the reply's headers. */
int wh_exchange_reply(wh_reply *reply, wh_exchange *exchange, whdfs_error *err);
/* A count of 0 is the end of a body that arrived whole. */
int wh_exchange_read(size_t *count, wh_exchange *exchange, void *buffer, size_t size,
                     whdfs_error *err);
int wh_exchange_read_all(wh_buf *body, wh_exchange *exchange, size_t limit, whdfs_error *err);
/* Reads a short body to its end, which lets the connection be kept. */
void wh_exchange_drain(wh_exchange *exchange);
/* "host:port", for messages. */
const char *wh_exchange_peer(const wh_exchange *exchange);
/* With its secrets. */
const char *wh_exchange_url(const wh_exchange *exchange);
/* The request's line that starts with `name`, such as "Cookie:", or else "". */
const char *wh_exchange_header(const wh_exchange *exchange, const char *name);
/* Takes the request's secrets out of a server's text, which may quote them. */
void wh_exchange_mask(const wh_exchange *exchange, char *text);
/* An exchange that is not over has its connection cut. */
void wh_exchange_close(wh_exchange *exchange);

#endif
