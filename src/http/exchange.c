/* Driving a transfer from blocking calls. */
#include "http/exchange.h"

#include "http/secrets.h"
#include "util/clock.h"
#include "util/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CLEANUP_TIMEOUT_MS = 2000,
    LEAST_PROGRESS = 1024, /* bytes of a reply's body in each idle time-out */
    /* After an upload's last byte, the server still has to close the file. */
    CLOSE_PATIENCE = 3
};

static bool is_overdue(const wh_exchange *x)
{
    bool is_awaited = x->request.body_length ? !x->is_sent : !x->status;

    return x->request.patience_ms && is_awaited &&
           wh_clock_ms() - x->started_ms > x->request.patience_ms;
}

static int check_patience(const wh_exchange *x, int64_t quiet_ms, whdfs_error *err)
{
    const wh_http_options *options = &x->http->options;
    int64_t patience = x->request.body_length && x->is_body_ended ? CLOSE_PATIENCE : 1;

    if (*options->canceled && (!x->request.is_cleanup || quiet_ms > CLEANUP_TIMEOUT_MS))
        return wh_canceled(err);
    if (wh_is_needless())
        return wh_canceled(err);
    if (is_overdue(x))
        return wh_fail(err, WHDFS_ENETWORK, "%s did not answer within %.1f s", x->peer,
                       (double)x->request.patience_ms / 1000);
    if (x->is_sent && options->idle_timeout_ms && quiet_ms / patience > options->idle_timeout_ms)
        return wh_fail(err, WHDFS_ENETWORK, "%s was silent for %.1f s", x->peer,
                       (double)quiet_ms / 1000);
    return WHDFS_OK;
}

/* On a thin link, sending one buffer can take longer than the time-out. */
static bool has_uploaded_more(wh_exchange *x)
{
    curl_off_t before = x->uploaded;

    curl_easy_getinfo(x->connection->easy, CURLINFO_SIZE_UPLOAD_T, &x->uploaded);
    return x->uploaded != before;
}

/* The one wait. It ends well only when `is_ready` holds or the transfer is over. */
static int drive(wh_exchange *x, bool (*is_ready)(const wh_exchange *), whdfs_error *err)
{
    CURLM *multi = x->connection->multi;
    int64_t moved_ms = wh_clock_ms();
    int running;
    int rc;

    if (wh_connection_is_inherited(x->connection))
        return wh_fail(err, WHDFS_ENETWORK, "the connection belongs to the parent process");
    if ((x->is_paused || x->is_holding) && !x->is_done && !is_ready(x)) {
        x->is_paused = x->is_holding = false;
        curl_easy_pause(x->connection->easy, CURLPAUSE_CONT);
    }
    while (!x->is_done && !is_ready(x)) {
        const CURLMsg *message;

        if ((rc = check_patience(x, wh_clock_ms() - moved_ms, err)))
            return rc;
        x->has_moved = false;
        if (!wh_connection_perform(x->connection))
            return wh_no_memory(err);
        if ((message = curl_multi_info_read(multi, &running))) {
            x->is_done = true;
            x->result = message->data.result;
        } else if (has_uploaded_more(x) || x->has_moved) {
            moved_ms = wh_clock_ms();
        } else if (!is_ready(x) && curl_multi_poll(multi, nullptr, 0, WH_CANCEL_POLL_MS, nullptr)) {
            return wh_fail(err, WHDFS_EIO, "cannot wait for %s", x->peer);
        }
    }
    return WHDFS_OK;
}

static bool is_sent(const wh_exchange *x)
{
    return x->is_sent;
}

static bool is_answered(const wh_exchange *x)
{
    return x->status != 0;
}

static bool is_decided(const wh_exchange *x)
{
    return x->has_consent || is_answered(x);
}

static bool is_drained(const wh_exchange *x)
{
    return !x->outgoing_size || is_answered(x);
}

static bool has_received(const wh_exchange *x)
{
    return x->incoming_count != 0;
}

int wh_exchange_open(wh_exchange **out, wh_http *http, const wh_request *request, whdfs_error *err)
{
    wh_exchange *x = calloc(1, sizeof(*x) + strlen(request->url) + 1);
    wh_uri uri = wh_uri_split(request->url);
    int rc;

    *out = nullptr;
    if (!x)
        return wh_no_memory(err);
    x->http = http;
    x->request = *request;
    x->request.url = memcpy(x + 1, request->url, strlen(request->url));
    x->started_ms = wh_clock_ms();
    snprintf(x->peer, sizeof(x->peer), "%.*s", (int)strcspn(uri.authority, "/?"), uri.authority);
    if (!(rc = wh_connection_take(&x->connection, http, request->is_to_datanode, err)) &&
        !(rc = wh_exchange_wire(x, err)))
        rc = drive(x, is_sent, err);
    if (request->journey && x->connection)
        wh_exchange_describe(request->journey, x);
    if (x->is_sent) {
        *out = x;
        return WHDFS_OK;
    }
    if (!rc)
        rc = wh_exchange_failure(x, err);
    wh_exchange_close(x);
    return rc;
}

int wh_exchange_await_consent(wh_exchange *exchange, whdfs_error *err)
{
    int rc = drive(exchange, is_decided, err);

    if (rc || is_answered(exchange))
        return rc ? rc : WHDFS_END;
    return exchange->has_consent ? WHDFS_OK : wh_exchange_failure(exchange, err);
}

int wh_exchange_send(wh_exchange *exchange, const void *data, size_t size, whdfs_error *err)
{
    int rc;

    exchange->outgoing = data;
    exchange->outgoing_size = size;
    rc = drive(exchange, is_drained, err);
    if (!rc && exchange->outgoing_size)
        rc = is_answered(exchange) ? WHDFS_END : wh_exchange_failure(exchange, err);
    exchange->outgoing_size = 0;
    return rc;
}

static void dial_for_sequel(wh_exchange *x)
{
    const char *ip;
    long port;

    if (!wh_connection_is_inherited(x->connection) &&
        !curl_easy_getinfo(x->connection->easy, CURLINFO_PRIMARY_IP, &ip) && ip &&
        !curl_easy_getinfo(x->connection->easy, CURLINFO_PRIMARY_PORT, &port))
        wh_spares_dial(&x->http->spares, ip, (int)port);
}

int wh_exchange_reply(wh_reply *reply, wh_exchange *exchange, whdfs_error *err)
{
    int rc;

    if (exchange->request.has_sequel)
        dial_for_sequel(exchange);
    /* After an early answer the body stays unfinished, so that it cannot pass for whole. */
    exchange->is_body_ended = !is_answered(exchange);
    rc = drive(exchange, is_answered, err);
    if (!rc && !is_answered(exchange))
        rc = wh_exchange_failure(exchange, err);
    *reply = (wh_reply){exchange->status, wh_buf_text(&exchange->location),
                        wh_buf_text(&exchange->challenges), wh_buf_text(&exchange->cookies)};
    return rc;
}

/* A byte now and then must not put off the time-out for ever. */
static int await_body(wh_exchange *x, whdfs_error *err)
{
    int64_t timeout_ms = x->http->options.idle_timeout_ms;
    int64_t started_ms = wh_clock_ms();
    int rc;

    if (x->progress >= LEAST_PROGRESS)
        x->progress = 0, x->waited_ms = 0;
    if (timeout_ms && x->waited_ms > timeout_ms && !x->is_done)
        return wh_fail(err, WHDFS_ENETWORK, "%s answers too slowly: %zu bytes in %.1f s", x->peer,
                       x->progress, (double)x->waited_ms / 1000);
    rc = drive(x, has_received, err);
    x->waited_ms += wh_clock_ms() - started_ms;
    return rc;
}

int wh_exchange_read(size_t *count, wh_exchange *exchange, void *buffer, size_t size,
                     whdfs_error *err)
{
    wh_buf *spill = &exchange->spill;
    int rc;

    if ((*count = WH_MIN(size, spill->length - exchange->spill_taken))) {
        memcpy(buffer, spill->data + exchange->spill_taken, *count);
        exchange->spill_taken += *count;
        return WHDFS_OK;
    }
    wh_buf_truncate(spill, 0);
    exchange->spill_taken = 0;
    exchange->incoming = buffer;
    exchange->incoming_room = size;
    rc = await_body(exchange, err);
    *count = exchange->incoming_count;
    exchange->incoming = nullptr;
    exchange->incoming_room = exchange->incoming_count = 0;
    return !rc && !*count && exchange->result ? wh_exchange_failure(exchange, err) : rc;
}

int wh_exchange_read_all(wh_buf *body, wh_exchange *exchange, size_t limit, whdfs_error *err)
{
    char buffer[CURL_MAX_WRITE_SIZE];
    size_t count;
    int rc;

    while (!(rc = wh_exchange_read(&count, exchange, buffer, sizeof(buffer), err)) && count) {
        wh_buf_add(body, buffer, count);
        if (body->failed)
            return wh_no_memory(err);
        if (body->length > limit)
            return wh_fail(err, WHDFS_ELIMIT, "the reply of %s is larger than %zu bytes",
                           exchange->peer, limit);
    }
    return rc;
}

void wh_exchange_drain(wh_exchange *exchange)
{
    wh_buf ignored = {};

    wh_exchange_read_all(&ignored, exchange, UINT16_MAX, nullptr);
    wh_buf_free(&ignored);
}

const char *wh_exchange_peer(const wh_exchange *exchange)
{
    return exchange->peer;
}

const char *wh_exchange_url(const wh_exchange *exchange)
{
    return exchange->request.url;
}

/* The exchange is over, so its copy of the URL is free to change. */
static void report(wh_exchange *x)
{
    const wh_http_options *options = &x->http->options;
    char *url = (char *)(x + 1);

    wh_mask_urls(url);
    options->on_request(
        &(whdfs_trace){x->request.method, url, x->status, wh_clock_ms() - x->started_ms},
        options->context);
}

void wh_exchange_close(wh_exchange *exchange)
{
    if (!exchange)
        return;
    if (exchange->connection)
        wh_connection_return(exchange->http, exchange->connection);
    if (exchange->http->options.on_request)
        report(exchange);
    curl_slist_free_all(exchange->headers);
    curl_slist_free_all(exchange->connect_to);
    wh_buf_free(&exchange->location);
    wh_buf_free(&exchange->challenges);
    wh_buf_free(&exchange->cookies);
    wh_buf_free(&exchange->spill);
    free(exchange);
}
