/* The input is the body of the server's reply. */
#include "fuzz.h"

#include "webhdfs/attributes.h"
#include "webhdfs/call.h"
#include "webhdfs/cookies.h"
#include "webhdfs/flat.h"
#include "webhdfs/reply.h"
#include "webhdfs/shortcuts.h"
#include "webhdfs/storage.h"
#include "webhdfs/token.h"

#include <inttypes.h>

enum { MOST_PAGES = 8 };

static const wh_buf *body;
static fuzz_drip stream;
static size_t step;
static int pages;

int answer_whole(cJSON **reply, wh_call *call, whdfs_error *err) REPLACES(wh_call_run);
int answer(wh_exchange **out, wh_call *call, whdfs_error *err) REPLACES(wh_call_stream);
int read_answer(size_t *count, wh_exchange *exchange, void *buffer, size_t size, whdfs_error *err)
    REPLACES(wh_exchange_read);
void end_answer(wh_exchange *exchange) REPLACES(wh_exchange_close);

int answer_whole(cJSON **reply, wh_call *call, whdfs_error *)
{
    wh_buf_free(&call->query);
    if (reply)
        *reply = cJSON_Parse(body->data);
    return WHDFS_OK;
}

/* Every page is the same, so a listing has to find its end by itself. */
int answer(wh_exchange **out, wh_call *call, whdfs_error *)
{
    CHECK(++pages <= MOST_PAGES + (int)body->length);
    wh_buf_free(&call->query);
    stream = fuzz_drip_of(body, step);
    *out = (wh_exchange *)&stream;
    return WHDFS_OK;
}

int read_answer(size_t *count, wh_exchange *exchange, void *buffer, size_t size, whdfs_error *err)
{
    return fuzz_pull(count, exchange, buffer, size, err);
}

void end_answer(wh_exchange *)
{
}

static wh_webhdfs new_server(void)
{
    static const atomic_bool never;
    static atomic_uint setbacks;
    static const wh_retry_policy once = {.attempts = 1, .canceled = &never, .setbacks = &setbacks};

    return (wh_webhdfs){.retry = &once, .give_up_ms = WHDFS_FOREVER};
}

static void add_status(wh_buf *out, const whdfs_status *status)
{
    CHECK(status->length >= 0 && status->block_size >= 0 && status->mode <= 01777);
    wh_buf_printf(out, "%s %s %s %d %o %x %" PRId64 " %" PRId64 " %" PRIu64 "\n", status->name,
                  status->owner, status->group, (int)status->type, status->mode, status->flags,
                  status->length, status->modified_ms, status->id);
}

static void ask_about_files(wh_webhdfs *server)
{
    whdfs_checksum checksum;
    whdfs_status status;
    whdfs_xattr *xattrs;
    whdfs_block *blocks;
    wh_buf names = {};
    whdfs_error err;
    size_t count;
    bool is_open;
    char *text;

    if (!wh_webhdfs_stat(&status, &names, server, "/a", &err))
        CHECK(status.length >= 0 && strlen(status.owner) + strlen(status.group) < body->length);
    wh_buf_free(&names);
    if (!wh_webhdfs_checksum(&checksum, server, "/a", &err))
        CHECK(strlen(checksum.hex) < sizeof(checksum.hex));
    wh_webhdfs_blocks(&blocks, &count, server, "/a", &err);
    for (size_t i = 1; i < count; i++)
        CHECK(blocks[i].offset == blocks[i - 1].offset + blocks[i - 1].length);
    free(blocks);
    wh_webhdfs_is_open(&is_open, server, "/a", &err);
    if (!wh_webhdfs_get_xattrs(&xattrs, server, "/a", nullptr, &err)) {
        for (const whdfs_xattr *xattr = xattrs; xattr->name; xattr++)
            CHECK(xattr->value[xattr->size] == '\0');
        free(xattrs);
    }
    if (!wh_webhdfs_get_acl(&text, server, "/a", &err))
        free(text);
    if (!wh_webhdfs_ec_policy(&text, server, "/a", &err))
        free(text);
}

static void ask_about_storage(wh_webhdfs *server)
{
    wh_server_defaults defaults;
    whdfs_capacity capacity;
    whdfs_summary summary;
    wh_strings roots = {};
    whdfs_quotas quotas;
    whdfs_error err;
    char *root;

    if (!wh_webhdfs_summary(&summary, server, "/a", &err))
        CHECK(summary.length >= 0 && summary.files >= 0 && summary.directories >= 0);
    if (!wh_webhdfs_defaults(&defaults, server, &err))
        CHECK(defaults.block_size > 0 && defaults.bytes_per_crc > 0);
    if (!wh_webhdfs_capacity(&capacity, server, "/a", &err))
        CHECK(capacity.total >= 0 && capacity.used >= 0 && capacity.available >= 0);
    if (!wh_webhdfs_quotas(&quotas, server, "/a", &err))
        CHECK(quotas.names.used >= 0 && quotas.space.used >= 0);
    if (!wh_webhdfs_trash_root(&root, server, "/a", &err))
        free(root);
    wh_webhdfs_trash_roots(&roots, server, &err);
    wh_strings_free(&roots);
}

static void keep_cookies(const char *lines)
{
    wh_cookies jar = {};
    wh_buf elsewhere = {};

    wh_cookies_keep(&jar, "http://a:1/", lines);
    wh_cookies_add(&elsewhere, &jar, "http://a:12/");
    CHECK(!elsewhere.length);
    wh_cookies_add(&elsewhere, &jar, "http://a:1/b");
    CHECK(!strpbrk(wh_buf_text(&elsewhere), "\r\n"));
    wh_buf_free(&elsewhere);
    wh_cookies_free(&jar);
}

/* Its token must go to no other server. */
static void keep_shortcut(const char *location)
{
    static const wh_settings settings = {.takes_shortcuts = true};
    wh_webhdfs server = new_server();
    wh_buf url = {};

    server.settings = &settings;
    wh_shortcuts_learn(&server, "/d/a", location);
    CHECK(!wh_shortcuts_take(&url, &server, "/e/b"));
    if (wh_shortcuts_take(&url, &server, "/d/b"))
        CHECK(strcmp(wh_origin_of(url.data).text, wh_origin_of(location).text) == 0);
    wh_shortcuts_free(&server);
    wh_buf_free(&url);
}

void fuzz_reply(const wh_buf *input)
{
    wh_webhdfs server = new_server();
    whdfs_error err;

    body = input;
    ask_about_files(&server);
    ask_about_storage(&server);
    CHECK(wh_reply_classify(input->data, 400 + (int)fuzz_choice(104), "a:1", &err) > WHDFS_END);
    keep_cookies(input->data);
    keep_shortcut(input->data);
}

static void list(wh_buf *out, size_t bytes_at_once)
{
    wh_webhdfs server = new_server();
    whdfs_status entry;
    wh_cursor *cursor;
    whdfs_error err;
    int rc;

    step = bytes_at_once;
    pages = 0;
    CHECK(!wh_webhdfs_list(&cursor, &server, "/a", "", &err));
    while (!(rc = cursor->next(&entry, cursor, &err))) {
        CHECK(!strchr(entry.name, '/') && strcmp(entry.name, "..") != 0);
        add_status(out, &entry);
    }
    wh_buf_add_text(out, whdfs_code_name(rc));
    cursor->close(cursor);
}

static void describe(wh_buf *out, const cJSON *json)
{
    whdfs_status status;

    if (!wh_json_status(&status, json, nullptr))
        add_status(out, &status);
}

static void compare_flat_with_cjson(const char *text)
{
    char *copy = strdup(text);
    cJSON *json = cJSON_Parse(text);
    wh_buf expected = {};
    wh_buf found = {};
    wh_flat flat;

    if (wh_flat_parse(&flat, copy)) {
        describe(&expected, json);
        describe(&found, &flat.object);
        fuzz_expect(&expected, &found);
    } else {
        CHECK(strcmp(copy, text) == 0);
    }
    wh_buf_free(&expected);
    cJSON_Delete(json);
    free(copy);
}

void fuzz_listing(const wh_buf *input)
{
    const char *array = strchr(input->data, '[');
    wh_buf expected = {};
    wh_buf found = {};

    body = input;
    list(&expected, SIZE_MAX);
    list(&found, 1 + fuzz_choice(300));
    fuzz_expect(&expected, &found);
    wh_buf_free(&expected);
    if (array)
        compare_flat_with_cjson(array + 1);
}
