/* A request as libcurl's options, and the callbacks that feed it and take the reply. */
#include "http/exchange.h"

#include "http/secrets.h"
#include "http/tls.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    BULK_BUFFER_SIZE = 256 * 1024,
    PAUSE_FROM_SIZE = 64 * 1024,
    OWN_HEADERS = 3 /* that set_headers puts before the caller's */
};

/* If a kept connection dies unanswered, libcurl resends on a new one, repeating any change. */
static int before_sending(void *context, char *, char *, int, int)
{
    wh_exchange *x = context;

    if (x->is_sent)
        return CURL_PREREQFUNC_ABORT;
    x->is_sent = x->has_moved = true;
    return CURL_PREREQFUNC_OK;
}

static size_t give_body(char *buffer, size_t one, size_t room, void *context)
{
    wh_exchange *x = context;
    size_t size = WH_MIN(one * room, x->outgoing_size);

    x->has_consent = true;
    if (!size) {
        x->is_paused = !x->is_body_ended && x->request.body_length != 0;
        return x->is_paused ? CURL_READFUNC_PAUSE : 0;
    }
    memcpy(buffer, x->outgoing, size);
    x->outgoing += size;
    x->outgoing_size -= size;
    x->has_moved = true;
    return size;
}

static void keep_header(wh_buf *values, const char *name, const char *line, size_t end)
{
    size_t start = strlen(name);

    if (end <= start || strncasecmp(line, name, start) != 0)
        return;
    start += strspn(line + start, " \t");
    if (values->length)
        wh_buf_add_text(values, "\n");
    wh_buf_add(values, line + start, end - start);
}

static size_t take_header(char *line, size_t one, size_t size, void *context)
{
    wh_exchange *x = context;
    size_t end = size;
    long status = 0;

    if ((x->headers_size += size) > WH_MAX_HEADERS_KIB << 10)
        return 0;
    while (end && strchr(" \t\r\n", line[end - 1]))
        end--;
    if (!end) {
        curl_easy_getinfo(x->connection->easy, CURLINFO_RESPONSE_CODE, &status);
        x->connection->awaits_verdict = false;
        x->status = status >= 200 ? (int)status : 0;
    }
    if (!x->location.length)
        keep_header(&x->location, "Location:", line, end);
    keep_header(&x->challenges, "WWW-Authenticate:", line, end);
    keep_header(&x->cookies, "Set-Cookie:", line, end);
    return x->location.failed || x->challenges.failed || x->cookies.failed ? 0 : one * size;
}

static size_t take_body(char *data, size_t one, size_t size, void *context)
{
    wh_exchange *x = context;
    size_t direct = WH_MIN(size, x->incoming_room - x->incoming_count);

    if (direct)
        memcpy(x->incoming + x->incoming_count, data, direct);
    x->incoming_count += direct;
    if (size > direct)
        wh_buf_add(&x->spill, data + direct, size - direct);
    /* Left alone, libcurl reads on for as long as the server keeps up. */
    if (x->spill.length && x->incoming_count + x->spill.length >= PAUSE_FROM_SIZE &&
        !x->is_holding) {
        x->is_holding = true;
        curl_easy_pause(x->connection->easy, CURLPAUSE_RECV);
    }
    x->has_moved = true;
    x->progress += size;
    return x->spill.failed ? 0 : one * size;
}

static bool add_line(struct curl_slist **list, const char *line)
{
    struct curl_slist *longer = line ? curl_slist_append(*list, line) : nullptr;

    if (longer)
        *list = longer;
    return longer != nullptr;
}

static bool set_headers(wh_exchange *x)
{
    const wh_strings *more = x->request.headers;
    /* By default we do not ask: a DataNode says "continue" before it has checked anything. */
    bool is_ok =
        add_line(&x->headers, x->request.asks_first ? "Expect: 100-continue" : "Expect:") &&
        /* HttpFS takes no other type. */
        add_line(&x->headers, "Content-Type: application/octet-stream") &&
        add_line(&x->headers, x->http->csrf_header);

    for (size_t i = 0; is_ok && more && i < more->count; i++)
        is_ok = add_line(&x->headers, more->items[i]);
    return is_ok && !curl_easy_setopt(x->connection->easy, CURLOPT_HTTPHEADER, x->headers);
}

static bool set_connect_to(wh_exchange *x)
{
    char *rule = wh_format("::%s", x->request.connect_to);
    bool is_ok = add_line(&x->connect_to, rule);

    free(rule);
    return is_ok && !curl_easy_setopt(x->connection->easy, CURLOPT_CONNECT_TO, x->connect_to);
}

int wh_exchange_wire(wh_exchange *x, whdfs_error *err)
{
    const wh_request *request = &x->request;
    CURL *easy = x->connection->easy;
    int rc;

    x->connection->awaits_verdict = false;
    x->connection->spares = request->takes_spare ? &x->http->spares : nullptr;
    if (wh_starts_with(request->url, "https:") && (rc = wh_tls_apply(x->connection, x->http, err)))
        return rc;
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, x->problem);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, x);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, x);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, x);
    if (*request->method == 'P') {
        curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(easy, CURLOPT_INFILESIZE_LARGE, (curl_off_t)request->body_length);
        curl_easy_setopt(easy, CURLOPT_READFUNCTION, give_body);
        curl_easy_setopt(easy, CURLOPT_READDATA, x);
    }
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)(request->journey != nullptr));
    if (request->is_bulk)
        curl_easy_setopt(easy,
                         request->body_length ? CURLOPT_UPLOAD_BUFFERSIZE : CURLOPT_BUFFERSIZE,
                         (long)BULK_BUFFER_SIZE);
    if (!set_headers(x) || (request->connect_to && !set_connect_to(x)) ||
        curl_easy_setopt(easy, CURLOPT_URL, request->url) ||
        curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method) ||
        curl_multi_add_handle(x->connection->multi, easy))
        return wh_no_memory(err);
    return WHDFS_OK;
}

const char *wh_exchange_header(const wh_exchange *exchange, const char *name)
{
    for (const struct curl_slist *line = exchange->headers; line; line = line->next)
        if (strncasecmp(line->data, name, strlen(name)) == 0)
            return line->data;
    return "";
}

void wh_exchange_mask(const wh_exchange *exchange, char *text)
{
    size_t index = 0;

    wh_mask_urls(text);
    for (const struct curl_slist *line = exchange->headers; line; line = line->next)
        if (index++ >= OWN_HEADERS)
            wh_mask_header(text, line->data);
}
