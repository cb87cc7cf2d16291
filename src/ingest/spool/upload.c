/* The uploader's set-up and its two loops. spool.h has the invariants. */
#include "ingest/spool/spool.h"

#include "util/path.h"
#include "util/pattern.h"

#include <stdlib.h>
#include <string.h>

enum { WATCH_POLL_MS = 1000, MIN_WATCH_POLL_MS = 50, LAG_EVERY_MS = 10 * 1000 };

static bool watches(const wh_spool *spool)
{
    return spool->options.flags & WHDFS_UPLOAD_WATCH;
}

void wh_spool_report(wh_spool *spool, whdfs_upload_event_kind kind, const whdfs_error *problem)
{
    if (kind == WHDFS_UPLOAD_FAILED && !spool->first_failure.code)
        spool->first_failure = *problem;
    if (spool->options.on_event)
        spool->options.on_event(&(whdfs_upload_event){kind, .problem = problem},
                                spool->options.context);
}

void wh_spool_report_waiting(wh_spool *spool, const char *dir, const char *name)
{
    /* For a watcher, waiting is the normal state of things. */
    char *path = spool->options.on_event && !watches(spool) ? wh_path_join(dir, name) : nullptr;

    if (path)
        spool->options.on_event(&(whdfs_upload_event){WHDFS_UPLOAD_WAITING, .path = path},
                                spool->options.context);
    free(path);
}

static int check_output(const wh_spool *spool, whdfs_error *err)
{
    struct tm time = wh_stamp_fields(0);
    wh_place place = {};
    const char *problem;
    char *sample;
    int rc = wh_pattern_expand(&sample, spool->output, &time, nullptr, err);

    if (!rc && !(rc = wh_place_find_hdfs(&place, spool->client, sample, err)) &&
        (problem = wh_path_hdfs_problem(place.path)))
        rc = wh_fail(err, WHDFS_EINVAL, "%s", problem);
    free(sample);
    return wh_place_leave(&place, rc, "upload to", spool->output, err);
}

static bool holds(const char *dir, const char *real_path)
{
    char *real_dir;
    bool is_within =
        !wh_os_real_path(&real_dir, dir, nullptr) && wh_path_is_within(real_path, real_dir);

    free(real_dir);
    return is_within;
}

static int find_directories(wh_spool *spool, const char *source, whdfs_error *err)
{
    const char *pending = spool->options.pending_dir;
    struct stat status;
    int rc;

    if ((rc = wh_os_real_path(&spool->source, source, err)) ||
        (rc = wh_os_stat(&status, source, err)))
        return wh_wrap(err, rc, "upload");
    if (!S_ISDIR(status.st_mode))
        return wh_fail(err, WHDFS_ENOTDIR, "upload: %s is not a directory", source);
    spool->pending = pending ? strdup(pending) : wh_path_join(spool->source, ".whdfs-pending");
    if (!spool->pending)
        return wh_no_memory(err);
    if (holds(spool->pending, spool->source))
        return wh_fail(err, WHDFS_EINVAL,
                       "upload: the pending directory cannot be, or hold, the source");
    return WHDFS_OK;
}

static int adopt_options(wh_spool *spool, const whdfs_upload_options *given, whdfs_error *err)
{
    const wh_settings *settings = &spool->client->settings;
    whdfs_upload_options *options = &spool->options;
    int rc;

    if ((rc = wh_options_copy(options, sizeof(*options), given, err)) ||
        (rc = wh_check_flags(options->flags,
                             WHDFS_UPLOAD_WATCH | WHDFS_UPLOAD_FLAT | WHDFS_UPLOAD_LOCAL_TIME |
                                 WHDFS_UPLOAD_FIGURES,
                             err)))
        return rc;
    if (!options->pending_dir)
        options->pending_dir = settings->upload.pending_dir;
    if (!options->match)
        options->match = settings->upload.match ? settings->upload.match : "";
    options->settle_ms = wh_duration_or(options->settle_ms, settings->upload.settle_ms);
    options->keep_ms = wh_duration_or(options->keep_ms, settings->upload.keep_ms);
    options->interval_ms = wh_duration_or(options->interval_ms, settings->upload.interval_ms);
    if (*options->match)
        rc = wh_glob_new(&spool->glob, options->match, err);
    return wh_wrap(err, rc, "match %s", options->match);
}

static int open_spool(wh_spool *spool, const char *source, const whdfs_upload_options *given,
                      whdfs_error *err)
{
    wh_place disk;
    char *pending;
    int rc;

    if ((rc = adopt_options(spool, given, err)) ||
        (rc = wh_place_find(&disk, spool->client, "file:/", err)))
        return rc;
    spool->disk = disk.fs;
    free(disk.path);
    if ((rc = check_output(spool, err)) || (rc = find_directories(spool, source, err)))
        return rc;
    pending = spool->pending;
    spool->pending = nullptr;
    rc = wh_pending_open(&spool->pending, &spool->lock, pending, err);
    free(pending);
    return wh_wrap(err, rc, "upload");
}

static void close_spool(wh_spool *spool)
{
    wh_os_close(spool->lock);
    wh_glob_free(spool->glob);
    free(spool->source);
    free(spool->pending);
}

static void report_lag(wh_spool *spool)
{
    if (wh_spool_wants_figures(spool))
        wh_spool_report_lag(spool, false, nullptr);
    spool->next_lag_ms = wh_clock_ms() + LAG_EVERY_MS;
}

static int note(wh_spool *spool, int rc, const whdfs_error *problem)
{
    if (rc && !spool->client->canceled)
        wh_spool_report(spool, WHDFS_UPLOAD_FAILED, problem);
    return rc;
}

/* A batch that fails does not hold up the next, unless the cluster is out. Says whether it is. */
static bool work_off_backlog(wh_spool *spool)
{
    wh_backlog_item *items;
    whdfs_error problem;
    bool is_out = false;
    size_t count;

    note(spool, wh_pending_survey(&items, &count, spool->pending, false, &problem), &problem);
    for (size_t i = 0; i < count && !spool->client->canceled; i++) {
        /* Purging needs no cluster, and the disk may need the room. */
        if (!is_out || items[i].list == WH_LIST_DONE) {
            int rc = note(spool, wh_batch_advance(spool, &items[i], &problem), &problem);

            is_out |= whdfs_code_is_transient(rc) || rc == WHDFS_EUNCERTAIN;
        }
    }
    free(items);
    report_lag(spool);
    return is_out;
}

static bool take_new_files(wh_spool *spool)
{
    whdfs_error problem;
    bool has_tried = false;

    return note(spool, wh_claim_ready_files(&has_tried, spool, &problem), &problem) || has_tried;
}

static void watch(wh_spool *spool)
{
    int64_t interval_ms = spool->options.interval_ms;
    int64_t poll_ms = WH_MAX(WH_MIN(interval_ms, WATCH_POLL_MS), MIN_WATCH_POLL_MS);
    wh_retry retry = {.policy = &spool->client->retry};
    int64_t next_batch_ms = 0;
    int64_t next_backlog_ms = 0;

    while (!spool->client->canceled) {
        spool->first_failure.code = WHDFS_OK;
        if (wh_clock_ms() >= next_batch_ms && take_new_files(spool)) {
            next_batch_ms = wh_deadline(wh_clock_ms(), interval_ms);
            next_backlog_ms = 0;
        }
        if (wh_clock_ms() >= next_backlog_ms) {
            if (work_off_backlog(spool)) {
                wh_retry_pause(&retry, nullptr);
                continue;
            }
            retry.failures = 0;
            next_backlog_ms = wh_deadline(wh_clock_ms(), WH_MAX(interval_ms, WATCH_POLL_MS));
        }
        if (wh_clock_ms() >= spool->next_lag_ms)
            report_lag(spool);
        wh_sleep(poll_ms, &spool->client->canceled, nullptr);
    }
}

int whdfs_upload(whdfs_client *client, const char *source, const char *output,
                 const whdfs_upload_options *options, whdfs_error *err)
{
    wh_spool spool = {.client = client, .output = output, .lock = -1};
    int rc = open_spool(&spool, source, options, err);

    if (!rc && !client->settings.verify) {
        whdfs_error problem;

        wh_error_set(&problem, WHDFS_EINVAL,
                     "whdfs.verify is off, so what is uploaded now will never be purged from %s",
                     spool.pending);
        wh_spool_report(&spool, WHDFS_UPLOAD_WARNING, &problem);
    }
    if (!rc && watches(&spool)) {
        report_lag(&spool);
        watch(&spool);
    } else if (!rc) {
        take_new_files(&spool);
        work_off_backlog(&spool);
    }
    if (!rc)
        rc = client->canceled ? wh_canceled(err)
                              : wh_pass(err, spool.first_failure.code, &spool.first_failure);
    close_spool(&spool);
    return rc;
}

int whdfs_upload_status(whdfs_client *client, const char *source,
                        const whdfs_upload_options *options, whdfs_error *err)
{
    wh_spool spool = {.client = client, .lock = -1};
    int rc;

    if (!(rc = adopt_options(&spool, options, err)) &&
        !(rc = find_directories(&spool, source, err)) && spool.options.on_event)
        rc = wh_spool_report_lag(&spool, true, err);
    close_spool(&spool);
    return rc;
}
