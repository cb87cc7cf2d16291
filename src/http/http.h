/*
 * HTTP requests as blocking calls, driven on the caller's thread. Nothing here
 * follows a redirect or sends a request twice.
 */
#ifndef WH_HTTP_HTTP_H
#define WH_HTTP_HTTP_H

#include "util/buf.h"

#include <stdatomic.h>
#include <whdfs/client.h>

/* Idle connections, shared by all threads. */
typedef struct wh_http wh_http;

typedef struct wh_http_options {
    int64_t connect_timeout_ms;
    int64_t idle_timeout_ms;
    const atomic_bool *canceled;
    void (*on_request)(const whdfs_trace *trace, void *context);
    void *context;
} wh_http_options;

int wh_http_new(wh_http **out, const wh_http_options *options, whdfs_error *err);
void wh_http_free(wh_http *http);

typedef struct wh_request {
    const char *method; /* a constant */
    const char *url;
    int64_t body_length; /* -1 for a chunked body */
    bool is_bulk;        /* worth large buffers */
    bool is_cleanup;     /* still gets a moment after a cancel */
} wh_request;

typedef struct wh_reply {
    int status;
    const char *location; /* empty if there is none; borrowed from the exchange */
} wh_reply;

/* One request and its reply. */
typedef struct wh_exchange wh_exchange;

/* Connects. If this fails, the server has seen nothing; after it, it may have. */
int wh_exchange_open(wh_exchange **out, wh_http *http, const wh_request *request, whdfs_error *err);
/* WHDFS_END if the server has already answered, and so wants no more. */
int wh_exchange_send(wh_exchange *exchange, const void *data, size_t size, whdfs_error *err);
/* Ends the body and waits for the reply's headers. */
int wh_exchange_reply(wh_reply *reply, wh_exchange *exchange, whdfs_error *err);
/* A count of 0 is the end of a body that arrived whole. */
int wh_exchange_read(size_t *count, wh_exchange *exchange, void *buffer, size_t size,
                     whdfs_error *err);
int wh_exchange_read_all(wh_buf *body, wh_exchange *exchange, size_t limit, whdfs_error *err);
/* "host:port", for messages. */
const char *wh_exchange_peer(const wh_exchange *exchange);
/* An exchange that is not over has its connection cut. */
void wh_exchange_close(wh_exchange *exchange);

#endif
