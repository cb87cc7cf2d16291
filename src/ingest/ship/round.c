/* What is due, and what a round's hauls have made of it. */
#include "ingest/ship/hdfs.h"

#include "util/pool.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_HAULS = 256,
    MAX_SPLIT = 3,
    /* Appends are held in memory, and a transaction must end in time. */
    PROMPT_ROUND_SIZE = 16 << 20,
    MOST_HALVINGS = 8,
    BRISK_ROUND_MS = 10 * 1000, /* twice this is well within the usual time-out, a minute */
    FILE_RETRY_MS = 10 * 1000
};

/* Whether records go out at each look, and not once they are worth a file. */
static bool is_prompt(const wh_ship *ship)
{
    return ship->kafka || ship->options.flags & WHDFS_SHIP_APPEND;
}

static bool has_been_quiet(const wh_stream *stream, int64_t duration_ms)
{
    return wh_wall_ms() - stream->active_ms >= duration_ms;
}

static wh_ending ending_of(const wh_ship *ship, const wh_stream *stream)
{
    const wh_settings *settings = &ship->client->settings;

    if (stream->phase >= WH_DELETED ||
        has_been_quiet(stream, stream->phase == WH_LIVE ? settings->ship.line_wait_ms
                                                        : settings->ship.settle_ms))
        return WH_END_LINE;
    if (!wh_interceptors_join(ship->interceptors))
        return WH_END_NOTHING;
    if (has_been_quiet(stream, settings->ship.settle_ms))
        return WH_END_RECORD;
    return wh_ship_is_once(ship) ? WH_END_RECORD_IF_CLOSED : WH_END_NOTHING;
}

static bool has_news(const wh_ship *ship, wh_stream *stream)
{
    wh_ending ending = ending_of(ship, stream);

    if (stream->seen.offset > stream->examined)
        return true;
    if (ending <= stream->examined_ending || wh_clock_ms() < stream->recheck_at_ms)
        return false;
    /* A program that buffers its output leaves half a line for as long as it is idle. */
    stream->recheck_at_ms = wh_clock_ms() + ship->client->settings.ship.settle_ms;
    return stream->examined_ending < WH_END_RECORD || !wh_stream_has_writer(stream);
}

static bool is_same_partition(const wh_ship *ship, int64_t a_ms, int64_t b_ms)
{
    char *a = nullptr;
    char *b = nullptr;
    bool is_same = !ship->hdfs || a_ms == b_ms || wh_hdfs_partition(&a, ship, a_ms, nullptr) ||
                   wh_hdfs_partition(&b, ship, b_ms, nullptr) || strcmp(a, b) == 0;

    free(a);
    free(b);
    return is_same;
}

static void stamp(wh_ship *ship, wh_stream *stream)
{
    int64_t now_ms = wh_wall_ms();

    if (!wh_stream_lag(stream)) {
        stream->since_ms = 0;
    } else if (!stream->since_ms && has_news(ship, stream)) {
        stream->since_ms = now_ms;
        ship->is_dirty = true;
    }
    stream->is_overdue = stream->since_ms && !is_same_partition(ship, stream->since_ms, now_ms);
    if (!stream->is_overdue) {
        stream->cut = stream->seen.offset;
        stream->cut_ms = now_ms;
    }
}

void wh_ship_stamp(wh_ship *ship)
{
    for (size_t i = 0; i < ship->stream_count; i++)
        stamp(ship, ship->streams[i]);
}

static bool is_due(const wh_ship *ship, const wh_stream *stream)
{
    if (!stream->since_ms || !wh_stream_lag(stream) || stream->is_stale || stream->misses ||
        wh_clock_ms() < stream->retry_at_ms)
        return false;
    if (wh_ship_is_once(ship) || is_prompt(ship) || stream->is_overdue ||
        wh_stream_lag(stream) >= ship->options.roll_size || stream->phase >= WH_DELETED)
        return true;
    /* A clock that was set back must not hold it up either. */
    return llabs(wh_wall_ms() - stream->since_ms) >= ship->options.roll_time_ms ||
           (stream->phase == WH_ROTATED &&
            has_been_quiet(stream, ship->client->settings.ship.settle_ms));
}

/* Where a file that begins at `start` ends, or 0 if that takes more than a glance. */
static int64_t find_roll(const wh_haul *haul, int64_t start)
{
    char bytes[WH_MARK_SPAN];
    size_t size = (size_t)WH_MIN(haul->room, WH_MARK_SPAN);
    int64_t from = start + haul->room - (int64_t)size;
    const char *last = nullptr;
    wh_log log;

    if (!wh_stream_open(&log, haul->ship, haul->stream, nullptr) &&
        !wh_log_read(&log, bytes, size, from, nullptr))
        last = memrchr(bytes, '\n', size);
    wh_log_close(&log);
    return last ? from + (last + 1 - bytes) : 0;
}

/* A backlog's files are uploaded side by side. Gives the number of hauls, from 1 to `most`. */
static size_t split(wh_haul *hauls, size_t most)
{
    const wh_ship *ship = hauls->ship;
    size_t count = 1;

    for (wh_haul *haul = hauls; count < most; haul++, count++) {
        int64_t start = WH_MAX(haul->start, wh_stream_start(haul->stream));
        int64_t roll = haul->end - start > haul->room ? find_roll(haul, start) : 0;

        if (!roll || (haul->end - roll < haul->room && !wh_ship_is_once(ship)))
            break;
        haul[1] = *haul;
        haul[1].start = haul->end = roll;
        haul->has_sequel = true;
        haul->ending = WH_END_NOTHING;
    }
    return count;
}

static size_t choose(wh_haul *hauls, wh_ship *ship)
{
    int64_t prompt_size = PROMPT_ROUND_SIZE >> ship->halvings;
    int64_t room = ship->kafka ? prompt_size : ship->options.roll_size;
    int64_t budget = is_prompt(ship) ? prompt_size : INT64_C(1) << 30;
    size_t first = ship->turn;
    size_t count = 0;

    ship->turn = 0;
    for (size_t i = 0; i < ship->stream_count; i++) {
        size_t at = (first + i) % ship->stream_count;
        wh_stream *stream = ship->streams[at];
        int64_t end = WH_MIN(stream->cut, stream->seen.offset);

        if (!is_due(ship, stream))
            continue;
        if (count == MAX_HAULS || budget <= 0) {
            ship->turn = at;
            break;
        }
        hauls[count++] = (wh_haul){
            ship, stream, end, end < stream->seen.offset ? WH_END_NOTHING : ending_of(ship, stream),
            .room = room};
        if (count < ship->workers && wh_ship_is_plain(ship) && !is_prompt(ship))
            count += split(&hauls[count - 1], WH_MIN(ship->workers - count + 1, MAX_SPLIT)) - 1;
        budget -= WH_MIN(wh_stream_lag(stream), room);
    }
    return count;
}

void wh_hauls_run(wh_haul *hauls, size_t count, void (*task)(void *haul))
{
    wh_pool *pool = nullptr;

    if (count > 1)
        wh_pool_new(&pool, hauls->ship->workers, nullptr);
    for (wh_haul *haul = hauls; haul < hauls + count; haul++) {
        if (!haul->error.code && pool)
            wh_pool_run(pool, task, haul);
        else if (!haul->error.code)
            task(haul);
    }
    if (pool)
        wh_pool_free(pool);
}

int wh_hauls_check(const wh_haul *hauls, size_t count, whdfs_error *err)
{
    for (const wh_haul *haul = hauls; haul < hauls + count; haul++)
        if (haul->error.code && !haul->is_input_at_fault)
            return wh_pass(err, haul->error.code, &haul->error);
    return WHDFS_OK;
}

static void blame_file(wh_haul *haul)
{
    wh_ship *ship = haul->ship;
    wh_stream *stream = haul->stream;
    int rc = haul->error.code;

    if (wh_stream_has_ended(stream) && (rc == WHDFS_ECHANGED || rc == WHDFS_ENOENT)) {
        wh_stream_report_gap(ship, stream, 0, "destroyed, as was its reserve");
        stream->seen = stream->done;
        ship->is_dirty = true;
    } else if (rc == WHDFS_ECHANGED) {
        stream->is_stale = ship->must_look_again = true;
    } else {
        stream->retry_at_ms = wh_ship_is_once(ship) ? WHDFS_FOREVER : wh_clock_ms() + FILE_RETRY_MS;
        wh_error_prefix(&haul->error, "ship %s", stream->path);
        wh_ship_report(ship, WHDFS_SHIP_FAILED, &haul->error);
    }
}

static void credit(wh_haul *haul)
{
    wh_ship *ship = haul->ship;
    wh_stream *stream = haul->stream;
    char *target = haul->target ? wh_fs_spell(ship->hdfs->root.fs, "", haul->target) : nullptr;

    wh_stream_advance(stream, haul->next);
    ship->is_dirty = true;
    haul->stored.target = ship->kafka ? ship->destination : target;
    if (haul->stored.bytes && haul->stored.path)
        wh_ship_emit(ship, &haul->stored);
    haul->stored.target = nullptr;
    free(target);
    /* A sequel that held no record says nothing of the haul before it, which may have failed. */
    if (haul->is_full || haul->has_sequel || haul->start > stream->done.offset)
        return;
    stream->examined = haul->end;
    stream->examined_ending = haul->ending;
    stream->recheck_at_ms =
        wh_ship_is_once(ship) ? WHDFS_FOREVER : wh_clock_ms() + ship->options.interval_ms;
    stream->since_ms = 0;
    stamp(ship, stream);
}

void wh_hauls_conclude(wh_haul *hauls, size_t count)
{
    for (wh_haul *haul = hauls; haul < hauls + count; haul++) {
        if (haul->warning)
            wh_ship_report(haul->ship, WHDFS_SHIP_WARNING, haul->warning);
        if (haul->is_committed)
            credit(haul);
        else if (haul->is_input_at_fault)
            blame_file(haul);
        free(haul->warning);
        free(haul->target);
        wh_buf_free(&haul->payload);
    }
}

/* On a thin link a full transaction outlasts its time-out, and would do so again and again. */
static int deliver(wh_ship *ship, wh_haul *hauls, size_t count, whdfs_error *err)
{
    int64_t started_ms = wh_clock_ms();
    int rc = ship->output->deliver(ship, hauls, count, err);

    if (ship->kafka && rc)
        ship->halvings = WH_MIN(ship->halvings + 2, MOST_HALVINGS);
    else if (ship->halvings && wh_clock_ms() - started_ms < BRISK_ROUND_MS)
        ship->halvings--;
    return rc;
}

int wh_ship_round(bool *has_worked, wh_ship *ship, whdfs_error *err)
{
    wh_haul *hauls = malloc(WH_MIN(ship->stream_count + ship->workers, MAX_HAULS) * sizeof(*hauls));
    size_t count = hauls ? choose(hauls, ship) : 0;
    int rc = hauls ? WHDFS_OK : wh_no_memory(err);

    if ((*has_worked = count > 0))
        rc = deliver(ship, hauls, count, err);
    wh_hauls_conclude(hauls, count);
    free(hauls);
    return rc;
}
