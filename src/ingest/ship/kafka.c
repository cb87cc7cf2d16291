/*
 * The Kafka output. A round is one transaction, which also writes each stream's position to
 * the ledger: the key is "TRANSACTIONAL-ID/STREAM", and the value "1,OFFSET,HASH,INODE,KEY".
 */
#include "ingest/ship/kafka_client.h"
#include "ingest/ship/ship.h"

#include "util/path.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEDGER_SUFFIX ".whdfs-positions"

enum { VERSION, OFFSET, HASH, INODE, KEY, FIELD_COUNT };
enum { MAX_TOPIC = 249 - sizeof(LEDGER_SUFFIX) + 1 };

typedef struct wh_kafka {
    char *brokers;
    const char *topic;
    char *ledger;
    wh_producer *producer;
    char *key_prefix;
    char nonce[32];
    wh_strings forgotten; /* keys for the next transaction to delete */
} wh_kafka;

static int open_kafka(wh_ship *ship, whdfs_error *err)
{
    static const char legal[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    wh_uri uri = wh_uri_split(ship->destination);
    const char *topic = uri.path + (*uri.path == '/');
    wh_kafka *kafka;

    if (!uri.authority_length || memchr(uri.authority, '@', uri.authority_length) || !*topic ||
        topic[strspn(topic, legal)] || strlen(topic) > MAX_TOPIC)
        return wh_fail(err, WHDFS_EINVAL,
                       "the destination is not kafka://HOST:PORT[,HOST:PORT...]/TOPIC, with a "
                       "topic of letters, digits and ._-");
    if (ship->options.compress || ship->options.flags & WHDFS_SHIP_APPEND)
        return wh_fail(err, WHDFS_EINVAL,
                       "appending and compressing are for HDFS; Kafka has compression.type");
    if (!(kafka = ship->kafka = calloc(1, sizeof(*kafka))) ||
        !(kafka->brokers = strndup(uri.authority, uri.authority_length)) ||
        !(kafka->ledger = wh_format("%s" LEDGER_SUFFIX, topic)))
        return wh_no_memory(err);
    kafka->topic = topic;
    ship->options.roll_size = INT64_MAX;
    return wh_producer_new(&kafka->producer, ship->client, kafka->brokers, ship->options.kafka,
                           err);
}

static void close_kafka(wh_ship *ship)
{
    wh_kafka *kafka = ship->kafka;

    if (!kafka)
        return;
    wh_producer_free(kafka->producer);
    wh_strings_free(&kafka->forgotten);
    free(kafka->brokers);
    free(kafka->ledger);
    free(kafka->key_prefix);
    free(kafka);
}

/* The log is still the one that we saw, but the position was reached in other bytes. */
static bool is_of_a_clone(const wh_ship *ship, const wh_stream *stream, wh_mark position)
{
    wh_log log = {.fd = -1};
    bool is_other = stream->phase == WH_LIVE && position.offset > stream->done.offset &&
                    !wh_stream_open(&log, ship, stream, nullptr) &&
                    wh_log_check(&log, position, nullptr) == WHDFS_ECHANGED &&
                    !wh_log_check(&log, stream->seen, nullptr);

    wh_log_close(&log);
    return is_other;
}

static void advance(wh_ship *ship, wh_stream *stream, wh_mark position)
{
    whdfs_error problem;

    if (!is_of_a_clone(ship, stream, position)) {
        wh_stream_advance(stream, position);
        return;
    }
    wh_error_set(&problem, WHDFS_ECHANGED,
                 "ship: a position in %s does not fit %s, and is ignored; does another shipper "
                 "have a copy of this state?",
                 ship->kafka->ledger, stream->path);
    wh_ship_report(ship, WHDFS_SHIP_WARNING, &problem);
}

static int take_position(wh_ship *ship, uint64_t id, const wh_strings *fields, whdfs_error *err)
{
    uint64_t numbers[FIELD_COUNT];
    wh_stream *stream;
    int rc;

    if (fields->count != FIELD_COUNT || strcmp(fields->items[VERSION], "1") != 0)
        return wh_fail(err, WHDFS_ENOTSUP, "a position in %s needs a newer whdfs",
                       ship->kafka->ledger);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        numbers[i] = strtoull(fields->items[i], nullptr, 10);
    if ((rc = wh_stream_get(&stream, ship, id, err)))
        return rc;
    advance(ship, stream, (wh_mark){(int64_t)numbers[OFFSET], numbers[HASH]});
    ship->is_dirty = true;
    if (stream->path)
        return WHDFS_OK;
    stream->look.inode = numbers[INODE];
    stream->head.key = (uint32_t)numbers[KEY];
    /* A state that does not know it has forgotten it. */
    if (ship->has_state && stream->phase == WH_RECALLED) {
        stream->phase = WH_GONE;
        stream->active_ms = wh_wall_ms();
    }
    return WHDFS_OK;
}

static int take_message(wh_message message, void *context, whdfs_error *err)
{
    wh_ship *ship = context;
    const wh_kafka *kafka = ship->kafka;
    wh_strings fields = {};
    char value[256];
    const char *id;
    int rc;

    if (!message.value || !wh_starts_with(message.key, kafka->key_prefix))
        return WHDFS_OK;
    id = message.key + strlen(kafka->key_prefix);
    snprintf(value, sizeof(value), "%.*s", (int)message.size, message.value);
    if (strlen(id) != 16)
        return !*id && strcmp(value, kafka->nonce) == 0 ? WHDFS_END : WHDFS_OK;
    if (!(rc = wh_split_list(&fields, value, err)))
        rc = take_position(ship, strtoull(id, nullptr, 16), &fields, err);
    wh_strings_free(&fields);
    return rc;
}

static int connect_anew(const wh_ship *ship, whdfs_error *err)
{
    wh_kafka *kafka = ship->kafka;
    char *id = wh_format("whdfs-ship-%s-%s", ship->owner, kafka->topic);
    int rc = id ? wh_producer_connect(kafka->producer, id, kafka->topic, kafka->ledger, err)
                : wh_no_memory(err);

    free(id);
    free(kafka->key_prefix);
    kafka->key_prefix = wh_format("%s/", wh_producer_id(kafka->producer));
    return rc || kafka->key_prefix ? rc : wh_no_memory(err);
}

static int settle(wh_ship *ship, whdfs_error *err)
{
    wh_kafka *kafka = ship->kafka;
    wh_message nonce = {.value = kafka->nonce};
    int rc;

    for (size_t i = 0; i < ship->stream_count; i++)
        if (ship->streams[i]->intent.next.offset)
            return wh_fail(err, WHDFS_EINVAL,
                           "the state has an unfinished commit to HDFS; run that shipper first");
    if ((rc = connect_anew(ship, err)))
        return rc;
    /* An open transaction of another's hides all after it, so only this proves the end. */
    nonce.key = kafka->key_prefix;
    nonce.size = (size_t)snprintf(kafka->nonce, sizeof(kafka->nonce), "%" PRIx64, wh_os_random());
    if ((rc = wh_producer_begin(kafka->producer, err)) ||
        (rc = wh_producer_send_to_ledger(kafka->producer, nonce, err)) ||
        (rc = wh_producer_commit(kafka->producer, err)))
        return rc;
    return wh_producer_read_ledger(kafka->producer, take_message, ship, err);
}

typedef struct topic_sink {
    wh_sink sink;
    wh_producer *producer;
    char *key;
    bool has_sent;
} topic_sink;

static int put(wh_sink *sink, const char *data, size_t size, whdfs_error *err)
{
    topic_sink *topic = (topic_sink *)sink;
    int rc = wh_producer_send(topic->producer, (wh_message){topic->key, data, size}, err);

    topic->has_sent |= !rc;
    return rc;
}

static char *ledger_key(const wh_kafka *kafka, const wh_stream *stream)
{
    return wh_format("%s%016" PRIx64, kafka->key_prefix, stream->id);
}

static int send_position(const wh_haul *haul, whdfs_error *err)
{
    const wh_stream *stream = haul->stream;
    char *key = ledger_key(haul->ship->kafka, stream);
    char value[128];
    int size = snprintf(value, sizeof(value), "1,%" PRId64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu32,
                        haul->next.offset, haul->next.hash, stream->look.inode, stream->head.key);
    int rc = key ? wh_producer_send_to_ledger(haul->ship->kafka->producer,
                                              (wh_message){key, value, (size_t)size}, err)
                 : wh_no_memory(err);

    free(key);
    return rc;
}

/* WHDFS_END if the haul failed after some of its records were sent. */
static int send_haul(wh_haul *haul, whdfs_error *err)
{
    /* One key keeps a file's records in one partition, and so in order. */
    topic_sink topic = {{put, .takes_records = true},
                        haul->ship->kafka->producer,
                        .key = wh_format("%s:%s", haul->ship->host, haul->stream->name)};
    int rc;

    if (!topic.key)
        return wh_no_memory(err);
    rc = wh_pump(haul, &topic.sink);
    free(topic.key);
    if (rc && !haul->is_input_at_fault)
        return wh_pass(err, rc, &haul->error);
    if (rc)
        return topic.has_sent ? WHDFS_END : WHDFS_OK;
    return haul->next.offset ? send_position(haul, err) : WHDFS_OK;
}

static int deliver(wh_ship *ship, wh_haul *hauls, size_t count, whdfs_error *err)
{
    wh_kafka *kafka = ship->kafka;
    int rc = wh_ship_save(ship, err);

    if (rc || (rc = wh_producer_begin(kafka->producer, err)))
        return rc;
    for (size_t i = 0; i < kafka->forgotten.count && !rc; i++)
        rc = wh_producer_send_to_ledger(kafka->producer,
                                        (wh_message){.key = kafka->forgotten.items[i]}, err);
    for (size_t i = 0; i < count && !rc; i++)
        rc = send_haul(&hauls[i], err);
    if (rc == WHDFS_END)
        return wh_producer_abort(kafka->producer, err);
    if (rc || (rc = wh_producer_commit(kafka->producer, err)))
        return rc;
    wh_strings_free(&kafka->forgotten);
    for (wh_haul *haul = hauls; haul < hauls + count; haul++)
        haul->is_committed = !haul->error.code;
    return WHDFS_OK;
}

static void forget(wh_ship *ship, const wh_stream *stream)
{
    char *key = ledger_key(ship->kafka, stream);

    if (key)
        wh_strings_add(&ship->kafka->forgotten, key, nullptr);
    free(key);
}

static int tend(wh_ship *ship, whdfs_error *)
{
    wh_streams_expire(ship, forget);
    return WHDFS_OK;
}

const wh_output wh_kafka_output = {open_kafka, settle, deliver, tend, close_kafka};
