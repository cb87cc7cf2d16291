/* Results on stdout and failures on stderr. */
#include "cli/dfs/shell.h"
#include "util/utf8.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

/* A reader that has had enough is no failure. */
static void lose_output(dfs *sh)
{
    int cause = errno;

    sh->output_lost = true;
    if (!sh->command || !(sh->command->traits & DFS_NARRATES))
        sh->stopped = true;
    if (cause != EPIPE && cause != EINTR)
        dfs_report_failure(sh, "Unable to write to output stream: %s", strerror(cause));
    /* The failure is dealt with, so leave nothing for a later flush to trip over. */
    __fpurge(sh->run->out);
    clearerr(sh->run->out);
}

void dfs_write(dfs *sh, const void *data, size_t size)
{
    if (!sh->output_lost && (fwrite(data, 1, size, sh->run->out) < size || ferror(sh->run->out)))
        lose_output(sh);
}

void dfs_flush(dfs *sh)
{
    if (!sh->output_lost && fflush(sh->run->out))
        lose_output(sh);
}

void dfs_write_text(dfs *sh, const char *text, size_t size)
{
    if (!sh->terminal) {
        dfs_write(sh, text, size);
        return;
    }
    for (const char *end = text + size; text < end;) {
        const char *start = text;
        uint32_t c = wh_utf8_next(&text) & ~WH_UTF8_STRAY;

        if ((c < ' ' && c != '\n' && c != '\t') || (c >= 0x7F && c < 0xA0))
            dfs_write(sh, "?", 1);
        else
            dfs_write(sh, start, (size_t)(text - start));
    }
}

void dfs_print(dfs *sh, const char *format, ...)
{
    va_list args;
    char *text;

    if (sh->output_lost)
        return;
    va_start(args, format);
    if (!sh->terminal) {
        if (vfprintf(sh->run->out, format, args) < 0)
            lose_output(sh);
    } else if (vasprintf(&text, format, args) < 0) {
        dfs_no_memory(sh);
    } else {
        dfs_write_text(sh, text, strlen(text));
        free(text);
    }
    va_end(args);
}

static void warn(dfs *sh, const char *dash, const char *format, va_list args)
{
    char *text;

    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    cli_warn(sh->run, "%s%s: %s", dash, sh->command ? sh->command->name : "dfs",
             text ? text : "out of memory");
    free(text);
}

void dfs_warn(dfs *sh, const char *format, ...)
{
    va_list args;

    dfs_flush(sh);
    va_start(args, format);
    warn(sh, "", format, args);
    va_end(args);
}

void dfs_report_failure(dfs *sh, const char *format, ...)
{
    va_list args;

    dfs_flush(sh); /* keeps the order where both streams go to one place */
    va_start(args, format);
    warn(sh, "", format, args);
    va_end(args);
    sh->status = WH_MAX(sh->status, CLI_FAILURE);
}

void dfs_report_misuse(dfs *sh, const char *format, ...)
{
    va_list args;

    dfs_flush(sh);
    va_start(args, format);
    warn(sh, sh->command && !sh->direct ? "-" : "", format, args);
    va_end(args);
    dfs_print_usage(sh);
    sh->status = DFS_EXIT_USAGE;
    sh->stopped = true;
}

const char *dfs_path_problem(int code)
{
    switch (code) {
    case WHDFS_ENOENT:
        return "No such file or directory";
    case WHDFS_EEXIST:
        return "File exists";
    case WHDFS_EISDIR:
        return "Is a directory";
    case WHDFS_ENOTDIR:
        return "Is not a directory";
    case WHDFS_ENOTEMPTY:
        return "Directory is not empty";
    default:
        return NULL;
    }
}

void dfs_report_error(dfs *sh, const char *shown)
{
    const whdfs_error *error = &sh->error;
    const char *cause = error->message + error->cause_at;

    if (error->code == WHDFS_ECANCELED) {
        sh->stopped = true;
        sh->status = WH_MAX(sh->status, CLI_FAILURE);
    } else if (*error->exception || !shown || error->code == WHDFS_ECONFIG) {
        dfs_report_failure(sh, "%s", cause);
    } else if (dfs_path_problem(error->code)) {
        dfs_fail_path(sh, shown, error->code);
    } else {
        dfs_report_failure(sh, "`%s': %s", shown, cause);
    }
}

bool dfs_stopped(const dfs *sh)
{
    return sh->stopped || cli_caught_signal();
}

bool dfs_pause(dfs *sh, int64_t ms)
{
    /* Short naps, since a signal may come just before one starts. */
    enum { NAP_MS = 200 };

    dfs_flush(sh);
    for (; ms > 0 && !dfs_stopped(sh); ms -= NAP_MS) {
        /* With no events asked for, only a pipe whose reader has gone ends the nap. */
        struct pollfd out = {.fd = sh->output_lost ? -1 : fileno(sh->run->out)};

        if (poll(&out, 1, (int)WH_MIN(ms, NAP_MS)) > 0) {
            errno = EPIPE;
            lose_output(sh);
        }
    }
    return !dfs_stopped(sh);
}
