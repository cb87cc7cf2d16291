/*
 * The progress bar. A thread draws it, so that a stall shows too. The lock of
 * run->err keeps it apart from other output, which wipes it first.
 */
#include "cli/cli.h"

#include "util/clock.h"
#include "util/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DRAW_MS = 400, DRAW_EVERY_MS = 200, RATE_SAMPLES = 25, MAX_BAR = 30, MIN_BAR = 8 };

typedef struct sample {
    int64_t ms;
    int64_t bytes;
} sample;

struct cli_progress {
    FILE *terminal;
    const char *done;
    int64_t started_ms;
    _Atomic int64_t files, bytes, all_files, all_bytes;

    pthread_t thread;
    sample samples[RATE_SAMPLES]; /* a ring, for the rate of the last seconds */
    size_t sample_count;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool is_over; /* under `lock` */

    atomic_bool is_showing; /* under the terminal's lock, which ThreadSanitizer cannot see */
};

static void add_size(wh_buf *text, int64_t bytes)
{
    static const char units[] = "KMGTPE";
    double size = (double)bytes / 1024;
    size_t unit = 0;

    for (; size >= 999.95; unit++)
        size /= 1024;
    if (bytes < 1000)
        wh_buf_printf(text, "%" PRId64 " B", bytes);
    else
        wh_buf_printf(text, "%.1f %ciB", size, units[unit]);
}

static void add_time(wh_buf *text, int64_t seconds)
{
    if (seconds >= 3600)
        wh_buf_printf(text, "%" PRId64 "h%02" PRId64 "m", seconds / 3600, seconds / 60 % 60);
    else if (seconds >= 60)
        wh_buf_printf(text, "%" PRId64 "m%02" PRId64 "s", seconds / 60, seconds % 60);
    else
        wh_buf_printf(text, "%" PRId64 "s", seconds);
}

static int64_t rate_between(sample from, sample to)
{
    return (int64_t)((double)WH_MAX(to.bytes - from.bytes, 0) * 1000 /
                     (double)WH_MAX(to.ms - from.ms, 1));
}

static int64_t recent_rate(cli_progress *progress, int64_t bytes)
{
    sample *slot = &progress->samples[progress->sample_count % RATE_SAMPLES];
    sample oldest =
        progress->sample_count++ < RATE_SAMPLES ? (sample){progress->started_ms, 0} : *slot;

    *slot = (sample){wh_clock_ms(), bytes};
    return rate_between(oldest, *slot);
}

/* Gives the share that is done, or -1 if the whole is not known. */
static double describe(wh_buf *text, cli_progress *progress)
{
    int64_t bytes = progress->bytes;
    int64_t all_bytes = progress->all_bytes;
    int64_t files = progress->files;
    int64_t all_files = progress->all_files;
    int64_t rate = recent_rate(progress, bytes);
    bool is_known = all_bytes > 0 && bytes <= all_bytes;

    add_size(text, bytes);
    if (is_known) {
        wh_buf_add_text(text, " of ");
        add_size(text, all_bytes);
    }
    wh_buf_add_text(text, ", ");
    add_size(text, rate);
    wh_buf_add_text(text, "/s");
    if (is_known && rate) {
        wh_buf_add_text(text, ", ");
        add_time(text, (all_bytes - bytes) / rate + 1);
        wh_buf_add_text(text, " left");
    }
    if (all_files > 1 && files <= all_files)
        wh_buf_printf(text, ", %" PRId64 "/%" PRId64 " files", files, all_files);
    else if (files > 1)
        wh_buf_printf(text, ", %" PRId64 " files", files);
    return is_known ? (double)bytes / (double)all_bytes : -1;
}

static void draw(cli_progress *progress)
{
    static const char full[] = "##############################";
    int fd = fileno(progress->terminal);
    pid_t foreground = tcgetpgrp(fd);
    struct winsize window = {};
    wh_buf text = {};
    double share = describe(&text, progress);
    int room = (ioctl(fd, TIOCGWINSZ, &window) || !window.ws_col ? 80 : window.ws_col) - 1;
    /* The same width whatever the figures are, so that it does not jitter. */
    int bar = WH_MIN(room - 66, MAX_BAR);

    if (foreground <= 0 || foreground == getpgrp()) {
        flockfile(progress->terminal);
        fputc('\r', progress->terminal);
        if (share >= 0)
            room -= fprintf(progress->terminal, "%3d%% ", (int)(share * 100));
        if (share >= 0 && bar >= MIN_BAR)
            room -= fprintf(progress->terminal, "[%-*.*s] ", bar, (int)(share * bar), full);
        fprintf(progress->terminal, "%.*s\033[K", WH_MAX(room, 0), wh_buf_text(&text));
        fflush(progress->terminal);
        progress->is_showing = true;
        funlockfile(progress->terminal);
    }
    wh_buf_free(&text);
}

static void *keep_drawing(void *argument)
{
    cli_progress *progress = argument;

    pthread_mutex_lock(&progress->lock);
    for (int64_t pause_ms = FIRST_DRAW_MS; !progress->is_over; pause_ms = DRAW_EVERY_MS) {
        int64_t at_ms = wh_wall_ms() + pause_ms;

        if (pthread_cond_timedwait(&progress->wake, &progress->lock,
                                   &(struct timespec){at_ms / 1000, at_ms % 1000 * 1000000}))
            draw(progress);
    }
    pthread_mutex_unlock(&progress->lock);
    return nullptr;
}

/* The other end of a pipe may be a pager, which has the screen. */
static bool is_watched(const cli *run)
{
    const char *kind = getenv("TERM");
    struct stat out;

    return !run->json && !run->line && isatty(fileno(run->err)) &&
           !(kind && strcmp(kind, "dumb") == 0) && !fstat(fileno(run->out), &out) &&
           !S_ISFIFO(out.st_mode) && !S_ISSOCK(out.st_mode);
}

void cli_progress_start(cli *run, const char *done)
{
    cli_progress *progress =
        !run->progress && is_watched(run) ? malloc(sizeof(*progress)) : nullptr;

    if (!progress)
        return;
    *progress = (cli_progress){.terminal = run->err,
                               .done = done,
                               .started_ms = wh_clock_ms(),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .wake = PTHREAD_COND_INITIALIZER};
    if (wh_thread_start(&progress->thread, keep_drawing, progress))
        free(progress);
    else
        run->progress = progress;
}

void cli_progress_expect(cli *run, int64_t files, int64_t bytes)
{
    if (run->progress) {
        run->progress->all_files += files;
        run->progress->all_bytes += bytes;
    }
}

void cli_progress_add(cli *run, int64_t files, int64_t bytes)
{
    if (run->progress) {
        run->progress->files += files;
        run->progress->bytes += bytes;
    }
}

void cli_begin_output(cli *run)
{
    if (!run->progress)
        return;
    flockfile(run->err);
    if (run->progress->is_showing) {
        fputs("\r\033[K", run->err);
        fflush(run->err);
    }
    run->progress->is_showing = false;
}

void cli_end_output(cli *run)
{
    if (run->progress)
        funlockfile(run->err);
}

static void add_elapsed(wh_buf *text, int64_t ms)
{
    if (ms < 10000)
        wh_buf_printf(text, "%.2fs", (double)ms / 1000);
    else
        add_time(text, ms / 1000);
}

static void summarize(wh_buf *text, cli_progress *progress)
{
    sample end = {wh_clock_ms(), progress->bytes};
    int64_t files = progress->files;

    wh_buf_printf(text, "%s ", progress->done);
    if (files || progress->all_files)
        wh_buf_printf(text, "%" PRId64 " file%s, ", files, files == 1 ? "" : "s");
    add_size(text, end.bytes);
    wh_buf_add_text(text, " in ");
    add_elapsed(text, end.ms - progress->started_ms);
    wh_buf_add_text(text, " (");
    add_size(text, rate_between((sample){progress->started_ms, 0}, end));
    wh_buf_add_text(text, "/s)\n");
}

/* Without the bytes: those of an unfinished file are taken back, even if a rerun will use them. */
static void summarize_stop(wh_buf *text, cli_progress *progress)
{
    int64_t files = progress->files;

    wh_buf_add_text(text, "Stopped after ");
    add_elapsed(text, wh_clock_ms() - progress->started_ms);
    wh_buf_printf(text, ", with %" PRId64 " file%s done\n", files, files == 1 ? "" : "s");
}

void cli_progress_finish(cli *run)
{
    cli_progress *progress = run->progress;
    wh_buf text = {};

    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->is_over = true;
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, nullptr);

    /* Hadoop's shell is silent about a quick copy. */
    if (progress->sample_count || strcmp(run->program, "whdfs") == 0) {
        if (cli_caught_signal())
            summarize_stop(&text, progress);
        else if (progress->files || progress->bytes)
            summarize(&text, progress);
    }
    cli_begin_output(run);
    fputs(wh_buf_text(&text), run->err);
    cli_end_output(run);
    wh_buf_free(&text);
    run->progress = nullptr;
    free(progress);
}
