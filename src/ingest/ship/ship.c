/* The shipper's set-up and its two loops. ship.h has the invariants. */
#include "ingest/ship/ship.h"

#include "record/charset.h"
#include "util/descriptors.h"
#include "util/path.h"
#include "util/pattern.h"

#include <inttypes.h>
#include <isa-l/crc64.h>
#include <stdlib.h>
#include <string.h>

enum {
    COMPLAINT_MS = 60 * 1000,
    /* With WHDFS_SHIP_ONCE, for files that are in the middle of a rotation. */
    MAX_LOOKS = 100,
    MAX_LOOK_PAUSE_MS = 100,
    MAX_HELD_FDS = 1024
};

uint64_t wh_ship_hash(const char *text)
{
    return crc64_ecma_refl(0, (const unsigned char *)text, strlen(text));
}

void wh_ship_emit(const wh_ship *ship, const whdfs_ship_event *event)
{
    if (ship->options.on_event)
        ship->options.on_event(event, ship->options.context);
}

void wh_ship_report(wh_ship *ship, whdfs_ship_event_kind kind, const whdfs_error *problem)
{
    uint64_t hash = wh_ship_hash(problem->message) + kind;
    struct wh_complaint *last = &ship->complaints[hash % WH_COUNT(ship->complaints)];

    if (ship->client->canceled ||
        (last->hash == hash && wh_clock_ms() - last->at_ms < COMPLAINT_MS))
        return;
    *last = (struct wh_complaint){hash, wh_clock_ms()};
    if (kind == WHDFS_SHIP_FAILED && !ship->first_failure.code)
        ship->first_failure = *problem;
    wh_ship_emit(ship, &(whdfs_ship_event){kind, .problem = problem});
}

static void report_lag(const wh_ship *ship)
{
    whdfs_ship_event lag = {.kind = WHDFS_SHIP_LAG};

    for (size_t i = 0; i < ship->stream_count; i++) {
        lag.bytes += wh_stream_lag(ship->streams[i]);
        lag.files += wh_stream_lag(ship->streams[i]) > 0;
    }
    wh_ship_emit(ship, &lag);
}

static const char *text_or(const char *given, const char *otherwise)
{
    return given ? given : otherwise;
}

static int adopt_options(wh_ship *ship, const whdfs_ship_options *given, whdfs_error *err)
{
    const wh_settings *settings = &ship->client->settings;
    whdfs_ship_options *options = &ship->options;
    wh_charset trial = {};
    int rc;

    if ((rc = wh_options_copy(options, sizeof(*options), given, err)) ||
        (rc = wh_check_flags(options->flags,
                             WHDFS_SHIP_ONCE | WHDFS_SHIP_APPEND | WHDFS_SHIP_LOCAL_TIME, err)))
        return rc;
    if (options->interval_ms < 0 || options->roll_size < 0 || !ship->globs[0])
        return wh_fail(err, WHDFS_EINVAL, "there is no pattern, or a negative interval or size");
    options->interval_ms = wh_duration_or(options->interval_ms, settings->ship.interval_ms);
    options->roll_time_ms = wh_duration_or(options->roll_time_ms, settings->ship.roll_time_ms);
    options->roll_size = options->roll_size ? options->roll_size : settings->ship.roll_size;
    options->compress = text_or(options->compress, settings->ship.compress);
    options->charset = text_or(options->charset, settings->ship.charset);
    options->format = text_or(options->format, settings->ship.format);
    options->fields = text_or(options->fields, settings->ship.fields);
    options->delimiter = text_or(options->delimiter, settings->ship.delimiter);
    rc = wh_charset_open(&trial, options->charset, "", 0, err);
    wh_charset_close(&trial);
    if (rc || (rc = wh_converter_open(&ship->converter, options->format, options->fields,
                                      options->delimiter, err)))
        return rc;
    return wh_interceptors_new(&ship->interceptors, options->steps, options->step_count, err);
}

static void share_descriptors(wh_ship *ship)
{
    int64_t workers = ship->client->settings.workers;

    ship->workers = (size_t)workers;
    ship->spare_fds = (size_t)WH_MIN(wh_spare_descriptors(workers) / 2, MAX_HELD_FDS);
}

/* Many hosts are called "localhost", and clones share a machine id; few share both. */
static int learn_identity(wh_ship *ship, whdfs_error *err)
{
    wh_buf machine = {};
    int rc = wh_pattern_expand(&ship->host, "%{host}", nullptr, nullptr, err);

    if (rc)
        return rc;
    wh_os_read_file(&machine, "/etc/machine-id", 64, nullptr);
    wh_buf_add_text(&machine, ship->host);
    ship->host_key = (uint32_t)wh_ship_hash(wh_buf_text(&machine));
    ship->job_key = (uint32_t)wh_ship_hash(ship->state_dir);
    ship->id = wh_os_random();
    ship->serial = wh_os_random() % (1U << 19);
    rc = wh_buf_check(&machine, err);
    wh_buf_free(&machine);
    if (!rc && !(ship->owner = wh_format("%s-%08" PRIx32 "%08" PRIx32, ship->host, ship->host_key,
                                         ship->job_key)))
        return wh_no_memory(err);
    return rc;
}

static int open_state(wh_ship *ship, const char *dir, whdfs_error *err)
{
    whdfs_error problem;
    char *lock;
    int rc;

    if ((rc = wh_os_mkdirs(dir, 0777, true, err)) ||
        (rc = wh_os_real_path(&ship->state_dir, dir, err)) || (rc = learn_identity(ship, err)))
        return rc;
    lock = wh_path_join(ship->state_dir, "lock");
    rc = lock ? wh_os_lock(&ship->lock, lock, err) : wh_no_memory(err);
    free(lock);
    if (rc == WHDFS_EBUSY)
        return wh_fail(err, rc, "another shipper is using the state in %s", dir);
    if (rc)
        return rc;
    if ((rc = wh_ship_load(ship, &problem)) == WHDFS_ECORRUPT) {
        wh_error_prefix(&problem, "ship");
        wh_error_suffix(&problem, "; it is rebuilt from the output");
        wh_ship_report(ship, WHDFS_SHIP_WARNING, &problem);
    } else if (rc && rc != WHDFS_ENOENT) {
        return wh_pass(err, rc, &problem);
    }
    wh_reserves_adopt(ship);
    report_lag(ship);
    return WHDFS_OK;
}

static int settle(wh_ship *ship, whdfs_error *err)
{
    int rc = ship->output->settle(ship, err);

    if (!rc && !ship->has_state)
        ship->has_state = ship->is_dirty = true;
    if (!rc)
        rc = wh_ship_save(ship, err);
    else if (!ship->has_state)
        wh_streams_free(ship);
    ship->is_settled = !rc;
    return rc;
}

typedef struct shift {
    int64_t until_ms; /* no round but the first begins after this */
    bool may_settle;
    bool has_shipped;
    bool has_more;
} shift;

static int ship_due(wh_ship *ship, shift *work, whdfs_error *err)
{
    int rc;

    while (!(rc = wh_ship_round(&work->has_more, ship, err)) && work->has_more) {
        work->has_shipped = true;
        report_lag(ship);
        if (ship->client->canceled || wh_clock_ms() >= work->until_ms)
            break;
    }
    return rc ? rc : ship->output->tend(ship, err);
}

/* One look at the files, and the rounds that follow. The files are tended in an outage too. */
static int work_shift(wh_ship *ship, shift *work, whdfs_error *err)
{
    int rc = !ship->is_settled && work->may_settle ? settle(ship, err) : WHDFS_OK;

    if (ship->has_state && !ship->client->canceled) {
        int scanned = wh_ship_scan(ship, rc ? nullptr : err);

        wh_ship_stamp(ship);
        if (!rc && !(rc = scanned) && ship->is_settled)
            rc = ship_due(ship, work, err);
        ship->is_settled &= !rc;
        wh_reserves_update(ship);
    }
    if (ship->has_state) {
        int saved = wh_ship_save(ship, rc ? nullptr : err);

        rc = rc ? rc : saved;
    }
    report_lag(ship);
    return wh_wrap(err, rc, "ship to %s", ship->destination);
}

static bool is_worth_another_try(int rc)
{
    return whdfs_code_is_transient(rc) || rc == WHDFS_EUNCERTAIN || rc == WHDFS_ECORRUPT ||
           rc == WHDFS_ECHANGED || rc == WHDFS_EBUSY || rc == WHDFS_ENOENT || rc == WHDFS_EIO;
}

/* Whoever removes the logs after a run should know. A file that is still open speaks for itself. */
static void report_unfinished_ends(wh_ship *ship)
{
    for (size_t i = 0; i < ship->stream_count; i++) {
        const wh_stream *stream = ship->streams[i];
        whdfs_error problem;

        if (!wh_stream_lag(stream) || stream->examined < stream->seen.offset ||
            wh_stream_has_writer(stream))
            continue;
        wh_error_set(&problem, WHDFS_EAGAIN,
                     "ship: the last %" PRId64 " bytes of %s have no line end, and wait for a "
                     "later run; --line-wait 0 ships them at once",
                     wh_stream_lag(stream), stream->path);
        wh_ship_report(ship, WHDFS_SHIP_WARNING, &problem);
    }
}

static void ship_once(wh_ship *ship)
{
    wh_retry retry = {.policy = &ship->client->retry};
    whdfs_error problem;

    for (int64_t looks = 0; looks < MAX_LOOKS && !ship->client->canceled;) {
        shift work = {WHDFS_FOREVER, .may_settle = true};
        int rc = work_shift(ship, &work, &problem);

        if (work.has_shipped)
            retry.failures = 0;
        if (!rc && !ship->must_look_again)
            break;
        if (!rc) {
            wh_sleep(WH_MIN(looks * looks, MAX_LOOK_PAUSE_MS), &ship->client->canceled, nullptr);
            if (++looks == MAX_LOOKS) {
                wh_error_set(&problem, WHDFS_EAGAIN,
                             "ship: a file seems to be in the middle of a rotation, and waits for "
                             "a later run");
                wh_ship_report(ship, WHDFS_SHIP_WARNING, &problem);
            }
        } else if (is_worth_another_try(rc) && !wh_retry_after(&retry, rc, nullptr)) {
            wh_error_suffix(&problem, "; trying again");
            wh_ship_report(ship, WHDFS_SHIP_WARNING, &problem);
        } else {
            wh_ship_report(ship, WHDFS_SHIP_FAILED, &problem);
            break;
        }
    }
    report_unfinished_ends(ship);
}

static void ship_for_ever(wh_ship *ship)
{
    const wh_retry_policy *retry = &ship->client->retry;
    int64_t pause_ms = 0;
    int64_t next_try_ms = 0;
    whdfs_error problem;

    while (!ship->client->canceled) {
        shift work = {wh_deadline(wh_clock_ms(), ship->options.interval_ms),
                      .may_settle = wh_clock_ms() >= next_try_ms};

        if (work_shift(ship, &work, &problem)) {
            wh_ship_report(ship, WHDFS_SHIP_FAILED, &problem);
            if (work.may_settle) {
                pause_ms = WH_MIN(WH_MAX(pause_ms * 2, retry->delay_ms), retry->max_delay_ms);
                next_try_ms = wh_clock_ms() + pause_ms;
            }
        } else if (ship->is_settled) {
            pause_ms = 0;
        }
        if (!work.has_more || !ship->is_settled)
            wh_sleep(work.until_ms - wh_clock_ms(), &ship->client->canceled, nullptr);
    }
}

int whdfs_ship(whdfs_client *client, const char *state_dir, const char *destination,
               const char *const *globs, const whdfs_ship_options *options, whdfs_error *err)
{
    wh_ship ship = {.client = client, .destination = destination, .globs = globs, .lock = -1};
    wh_uri uri = wh_uri_split(destination);
    int rc;

    ship.output = wh_uri_has_scheme(&uri, "kafka") ? &wh_kafka_output : &wh_hdfs_output;
    share_descriptors(&ship);
    if ((rc = adopt_options(&ship, options, err)) || (rc = ship.output->open(&ship, err)) ||
        (rc = open_state(&ship, state_dir, err))) {
        wh_error_prefix(err, "ship");
    } else {
        (wh_ship_is_once(&ship) ? ship_once : ship_for_ever)(&ship);
        rc = client->canceled ? wh_canceled(err)
                              : wh_pass(err, ship.first_failure.code, &ship.first_failure);
    }
    ship.output->close(&ship);
    wh_streams_free(&ship);
    wh_os_close(ship.lock);
    wh_interceptors_free(ship.interceptors);
    wh_converter_free(&ship.converter);
    free(ship.state_dir);
    free(ship.host);
    free(ship.owner);
    return rc;
}
