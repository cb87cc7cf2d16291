/* `whdfs ship`. */
#include "cli/commands.h"
#include "cli/monitor.h"
#include "cli/time_zone.h"

#include <inttypes.h>
#include <stdlib.h>

/* From INCLUDE to MULTILINE, in the order of whdfs_ship_step_kind. */
enum {
    STATE,
    TO,
    ONCE,
    APPEND,
    INCLUDE,
    EXCLUDE,
    REPLACE,
    MULTILINE,
    KAFKA,
    STATUS,
    METRICS,
    BWLIMIT,
    OPTION_COUNT
};

static const cli_option options[OPTION_COUNT] = {
    [STATE] = {"state", 0, "DIR", "Where the shipper keeps its place"},
    [TO] = {"to", 0, "PATH",
            "A directory, which may hold %Y %m %d %H and %{host}; or a kafka:// URL"},
    [ONCE] = {"once", 0, nullptr, "Ship what is there, and exit"},
    [APPEND] = {"append", 0, nullptr, "Add lines to the current file at each interval"},
    [INCLUDE] = {"include", 0, "RE", "Keep only the records that match"},
    [EXCLUDE] = {"exclude", 0, "RE", "Drop the records that match"},
    [REPLACE] = {"replace", 0, "RE TEXT", "Put TEXT, which may hold $1, in place of each match"},
    [MULTILINE] = {"multiline", 0, "RE", "Join each line that does not match to the one before"},
    [KAFKA] = {"kafka", 0, "KEY=VALUE", "A property for librdkafka; may be repeated"},
    [STATUS] = {"status", 0, nullptr, "Show each file's lag, the counters and the last error"},
    [METRICS] = {"metrics", 0, "FILE", "Keep the counters in FILE, for Prometheus"},
    [BWLIMIT] = {"bwlimit", 0, nullptr, nullptr},
};

const cli_syntax cli_ship_syntax = {
    "ship",
    "--state DIR --to DEST [OPTION...] GLOB...",
    "Follows the log files that match, through rotations, and stores each line exactly\n"
    "once in HDFS or Kafka. Put each GLOB in quotes, so that new files are found too.",
    "whdfs ship --state /var/lib/whdfs/app --to '/logs/dt=%Y-%m-%d' '/var/log/app/*.log*'",
    options,
    OPTION_COUNT,
};

typedef struct reporter {
    cli_monitor monitor;
    bool has_reported_failure;
} reporter;

static void print_event(cli *run, const whdfs_ship_event *event)
{
    bool is_gap = event->kind == WHDFS_SHIP_GAP;
    wh_buf line = {};

    wh_json_begin(&line, nullptr);
    wh_json_add_text(&line, "event", is_gap ? "gap" : "stored");
    wh_json_add_text(&line, "path", event->path);
    wh_json_add_int(&line, "offset", event->offset);
    wh_json_add_int(&line, "bytes", event->bytes);
    if (!is_gap) {
        wh_json_add_text(&line, "target", event->target);
        wh_json_add_int(&line, "records", event->records);
        wh_json_add_int(&line, "dropped", event->dropped);
        wh_json_add_int(&line, "replaced", event->replaced);
    }
    cli_print_json(run, &line);
    fflush(run->out);
    wh_buf_free(&line);
}

static void on_event(const whdfs_ship_event *event, void *context)
{
    reporter *report = context;
    cli_monitor *monitor = &report->monitor;
    cli *run = monitor->run;

    if (run->json && (event->kind == WHDFS_SHIP_STORED || event->kind == WHDFS_SHIP_GAP))
        print_event(run, event);
    switch (event->kind) {
    case WHDFS_SHIP_STORED:
        cli_monitor_commit(monitor, event->records, event->bytes);
        cli_monitor_add(monitor, CLI_DROPPED, event->dropped);
        cli_monitor_add(monitor, CLI_REPLACED, event->replaced);
        if (event->replaced)
            cli_warn(run, "whdfs: %s: replaced %" PRId64 " invalid byte sequence%s with U+FFFD",
                     event->path, event->replaced, event->replaced == 1 ? "" : "s");
        break;
    case WHDFS_SHIP_GAP:
        report->has_reported_failure |= event->bytes > 0;
        cli_monitor_add(monitor, CLI_GAPS, 1);
        cli_monitor_add(monitor, CLI_GAP_BYTES, event->bytes);
        /* fall through */
    case WHDFS_SHIP_WARNING:
        cli_warn(run, "whdfs: %s", event->problem->message);
        break;
    case WHDFS_SHIP_FAILED:
        report->has_reported_failure = true;
        cli_monitor_error(monitor, event->problem);
        cli_fail(run, event->problem);
        break;
    case WHDFS_SHIP_LAG:
        cli_monitor_lag(monitor, event->files, event->bytes);
        break;
    }
}

static void show_file(const whdfs_ship_file *file, void *monitor)
{
    cli_monitor_show_file(monitor, file->path, file->offset, file->lag);
}

static int show_status(cli_monitor *monitor)
{
    whdfs_error err;
    int rc = whdfs_ship_status(monitor->dir, show_file, monitor, &err);

    /* One that has never reached its output has no files yet, but has its error. */
    return rc && rc != WHDFS_ENOENT ? cli_fail(monitor->run, &err) : cli_monitor_show(monitor, !rc);
}

static int run_shipper(reporter *report, const char *const *values, const char *const *globs,
                       whdfs_ship_options *ship)
{
    cli *run = report->monitor.run;
    whdfs_error err;
    int rc;

    ship->flags |=
        (values[ONCE] ? WHDFS_SHIP_ONCE : 0U) | (values[APPEND] ? WHDFS_SHIP_APPEND : 0U);
    ship->on_event = on_event;
    ship->context = report;
    if (cli_connect(run, &err))
        return cli_fail(run, &err);
    cli_catch_signals(run->client);
    rc = whdfs_ship(run->client, values[STATE], values[TO], globs, ship, &err);
    cli_monitor_end(&report->monitor);
    if (!rc || (rc == WHDFS_ECANCELED && !values[ONCE]))
        return CLI_SUCCESS;
    if (report->has_reported_failure)
        return CLI_FAILURE;
    return rc == WHDFS_EINVAL
               ? cli_misuse(run, &cli_ship_syntax, "%s", err.message + sizeof("ship:"))
               : cli_fail(run, &err);
}

static int gather_and_run(reporter *report, const char *const *values, int argc, char **argv,
                          bool is_local_time)
{
    cli *run = report->monitor.run;
    whdfs_ship_options ship = WHDFS_SHIP_OPTIONS_INIT;
    whdfs_ship_step *steps = calloc(run->given_count, sizeof(*steps));
    const char **kafka = calloc(run->given_count + 1, sizeof(*kafka));
    size_t properties = 0;
    int status = CLI_FAILURE;

    if (!steps || !kafka) {
        cli_error(run, WHDFS_ENOMEM, nullptr, "whdfs: out of memory");
    } else {
        for (const cli_given *use = run->given; use < run->given + run->given_count; use++) {
            if (use->option >= INCLUDE && use->option <= MULTILINE)
                steps[ship.step_count++] = (whdfs_ship_step){
                    (whdfs_ship_step_kind)(use->option - INCLUDE), use->value, .text = use->second};
            else if (use->option == KAFKA)
                kafka[properties++] = use->value;
        }
        ship.steps = steps;
        ship.kafka = kafka;
        ship.flags = is_local_time ? WHDFS_SHIP_LOCAL_TIME : 0;
        argv[argc] = nullptr;
        status = run_shipper(report, values, (const char *const *)argv, &ship);
    }
    free(steps);
    free(kafka);
    return status;
}

int cli_ship(cli *run, int argc, char **argv)
{
    const char *values[OPTION_COUNT];
    reporter report;
    cli_time_zone zone;
    int status = cli_parse(values, &argc, argv, run, &cli_ship_syntax);

    if (status != CLI_GO_ON)
        return status;
    if (!values[STATE])
        return cli_misuse(run, &cli_ship_syntax, "--state is missing");
    report = (reporter){
        .monitor = {run, "ship", values[STATE], values[STATE], .metrics = values[METRICS]}};
    if (values[STATUS])
        return show_status(&report.monitor);
    if (!values[TO] || !argc)
        return cli_misuse(run, &cli_ship_syntax, "%s is missing", values[TO] ? "GLOB" : "--to");
    if ((status = cli_enter_time_zone(&zone, run, &cli_ship_syntax)) == CLI_GO_ON)
        status = gather_and_run(&report, values, argc, argv, zone.is_local);
    cli_leave_time_zone(&zone);
    return status;
}
