/* libcurl's handles, kept between requests so that their connections are too. */
#ifndef WH_HTTP_CONNECTION_H
#define WH_HTTP_CONNECTION_H

#include "http/http.h"
#include "http/spares.h"

#include <curl/curl.h>

typedef struct wh_connection {
    struct wh_connection *next;
    CURLM *multi;
    CURL *easy;
    unsigned generation;
    bool is_to_datanode;      /* see wh_request */
    wh_spares *spares;        /* NULL unless the request in hand takes one */
    bool has_taken_spare;     /* for the socket that libcurl is opening */
    const struct wh_tls *tls; /* NULL until it has been used for https */
    bool awaits_verdict;      /* a server has asked for our certificate, and not yet replied */
} wh_connection;

struct wh_http {
    wh_http_options options;
    char *csrf_header;
    struct wh_tls *_Atomic tls; /* NULL until https is used */
    /* Under the process lock. DataNodes have their own, so as to tie up no kept connection. */
    wh_connection *idle[2];
    wh_spares spares;
};

/* The easy handle comes with the options that every request shares, and no others. */
int wh_connection_take(wh_connection **out, wh_http *http, bool is_to_datanode, whdfs_error *err);
/* Whether it was made before a fork, and so must be left alone. */
bool wh_connection_is_inherited(const wh_connection *connection);
/* Moves what bytes it can without waiting. False if memory runs out. */
bool wh_connection_perform(wh_connection *connection);
void wh_connection_return(wh_http *http, wh_connection *connection);

#endif
