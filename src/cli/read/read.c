/* `whdfs read`. */
#include "cli/read/parts.h"
#include "cli/read/printer.h"
#include "cli/read/request.h"

#include "util/clock.h"
#include "util/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>

enum { NOTICE_LIMIT = 65536, SAVE_EVERY_MS = 1000, PIPE_PATIENCE_MS = 2000, MOST_BAD_SHOWN = 10 };

typedef struct job {
    cli *run;
    read_request request;
    whdfs_reader *reader;
    bool follows;
    read_printer *printer;
    bool is_pipe_closed;
    read_parts parts;
    wh_buf input; /* the path whose records go to the present part */
    int64_t saved_ms;
    int64_t bad_count;
    int status;
    bool must_stop;
    whdfs_error last_failure;
} job;

static void count_bad(const whdfs_error *error, void *context)
{
    job *work = context;

    if (work->bad_count++ < MOST_BAD_SHOWN || work->follows)
        cli_warn(work->run, "%s; skipped", error->message);
}

/* A follower meets the same failure at each poll, and says it once. */
static void note_failure(job *work, const whdfs_error *err)
{
    if (!work->follows || strcmp(err->message, work->last_failure.message) != 0)
        cli_fail(work->run, err);
    work->last_failure = *err;
    if (!work->follows || (err->code != WHDFS_ECANCELED && !whdfs_code_is_transient(err->code)))
        work->status = CLI_FAILURE;
    work->must_stop |=
        err->code == WHDFS_ECANCELED || err->code == WHDFS_ENOMEM || work->request.output;
}

static int write_output(void *context, const void *data, size_t size, whdfs_error *err)
{
    job *work = context;
    int rc;

    if (work->request.output)
        return read_parts_write(&work->parts, data, size, err);
    rc = wh_os_write(fileno(work->run->out), data, size, err);
    work->is_pipe_closed = rc && errno == EPIPE;
    return wh_wrap(err, rc, "standard output");
}

/*
 * What lies in a pipe is lost with its reader, as when that cannot start. The wait is bounded,
 * since a reader may wait for our end before it reads.
 */
static int await_pipe(job *work, whdfs_error *err)
{
    struct pollfd out = {.fd = fileno(work->run->out)};
    int64_t until_ms = wh_clock_ms() + PIPE_PATIENCE_MS;
    struct stat status;
    int unread;

    if (fstat(out.fd, &status) || !S_ISFIFO(status.st_mode))
        return WHDFS_OK;
    while (!ioctl(out.fd, FIONREAD, &unread) && unread && wh_clock_ms() < until_ms) {
        if ((work->is_pipe_closed = out.revents))
            return wh_fail(err, WHDFS_EIO, "standard output is closed");
        poll(&out, 1, 1);
    }
    return WHDFS_OK;
}

/* The state never runs ahead of the output. */
static int flush_and_save(job *work, whdfs_error *err)
{
    int rc = read_printer_flush(work->printer, err);

    if (!rc && work->request.reader.state_file)
        rc = await_pipe(work, err);
    if (!rc)
        rc = whdfs_reader_save(work->reader, err);
    work->saved_ms = wh_clock_ms();
    return rc;
}

/* As with map tasks, each input file gets a part of its own. */
static int choose_part(job *work, const char *path, whdfs_error *err)
{
    int rc;

    if (strcmp(path, wh_buf_text(&work->input)) == 0)
        return WHDFS_OK;
    wh_buf_truncate(&work->input, 0);
    wh_buf_add_text(&work->input, path);
    if ((rc = wh_buf_check(&work->input, err)) || (rc = read_printer_flush(work->printer, err)))
        return rc;
    return read_parts_next(&work->parts, err);
}

static int print_record(job *work, const whdfs_record *record, whdfs_error *err)
{
    int rc = work->request.output ? choose_part(work, record->path, err) : WHDFS_OK;

    if (rc || (rc = read_printer_add(work->printer, record, err)))
        return rc;
    if (work->request.reader.state_file && wh_clock_ms() - work->saved_ms >= SAVE_EVERY_MS)
        return flush_and_save(work, err);
    return WHDFS_OK;
}

static void print_all(job *work)
{
    const whdfs_record *record;
    whdfs_error err;
    int rc = WHDFS_OK;

    while (!rc && !work->must_stop) {
        int outcome = whdfs_reader_next(&record, work->reader, &err);

        if (outcome == WHDFS_END)
            break;
        if (outcome)
            note_failure(work, &err);
        else
            rc = print_record(work, record, &err);
    }
    if (!rc && (!work->request.output || !work->must_stop))
        rc = flush_and_save(work, &err);
    if (rc && !work->is_pipe_closed)
        work->status = cli_fail(work->run, &err);
    work->must_stop |= rc != WHDFS_OK;
}

static void wait_for_more(job *work)
{
    whdfs_error err;

    if (!work->must_stop && whdfs_reader_wait(work->reader, &err))
        note_failure(work, &err);
}

static void read_paths(job *work, int count, char **paths)
{
    whdfs_error err;

    for (int i = 0; i < count; i++) {
        if (whdfs_reader_add(work->reader, paths[i], &err)) {
            work->status = cli_fail(work->run, &err);
            return;
        }
    }
    for (print_all(work); work->follows && !work->must_stop; print_all(work))
        wait_for_more(work);
}

static void add_notice(job *work, const char *line, size_t length, const char *file, size_t number)
{
    whdfs_notice *notice = nullptr;
    whdfs_error err;
    int rc;

    if (strlen(line) != length)
        rc = wh_fail(&err, WHDFS_EINVAL, "a notice is a line of UTF-8; is this UTF-16?");
    else if (!line[strspn(line, " \t\r")])
        return;
    else if (!(rc = whdfs_notice_parse(&notice, line, &err)))
        rc = whdfs_reader_add_notice(work->reader, notice, &err);
    whdfs_free(notice);
    if (wh_wrap(&err, rc, "%s, line %zu", file, number)) {
        note_failure(work, &err);
        work->must_stop |= strlen(line) != length;
    }
}

static void add_notice_lines(job *work, wh_buf *text, const char *file, size_t *number)
{
    size_t at = 0;

    for (char *end; !work->must_stop && (end = memchr(text->data + at, '\n', text->length - at));) {
        *end = '\0';
        add_notice(work, text->data + at, (size_t)(end - text->data) - at, file, ++*number);
        at = (size_t)(end + 1 - text->data);
    }
    wh_buf_consume(text, at);
}

static int read_notice_text(size_t *count, wh_buf *text, int fd, whdfs_error *err)
{
    int rc;

    *count = 0;
    if (text->length > NOTICE_LIMIT)
        return wh_fail(err, WHDFS_ELIMIT, "a line is too long to be a notice");
    if (!wh_buf_reserve(text, NOTICE_LIMIT))
        return wh_no_memory(err);
    if (cli_await_input(fd, -1) < 0)
        return wh_canceled(err);
    rc = wh_os_read(count, fd, text->data + text->length, NOTICE_LIMIT, -1, err);
    text->length += *count;
    return rc;
}

static void read_notices(job *work, const char *file)
{
    bool is_stdin = strcmp(file, "-") == 0;
    bool is_over = false;
    wh_buf text = {};
    size_t number = 0;
    whdfs_error err;
    size_t count;
    int fd = work->run->in;
    int rc = is_stdin ? WHDFS_OK : wh_os_open(&fd, file, O_RDONLY, 0, &err);

    while (!rc && !is_over && !work->must_stop &&
           !(rc = read_notice_text(&count, &text, fd, &err))) {
        if ((is_over = !count && (is_stdin || !work->follows)))
            wh_buf_add(&text, "\n", 1);
        else if (!count)
            wait_for_more(work);
        add_notice_lines(work, &text, is_stdin ? "standard input" : file, &number);
        print_all(work);
    }
    if (wh_wrap(&err, rc, "notices"))
        note_failure(work, &err);
    wh_buf_free(&text);
    if (!is_stdin)
        wh_os_close(fd);
}

static void read_into_parts(job *work, int count, char **paths)
{
    const read_request *request = &work->request;
    read_parts *parts = &work->parts;
    whdfs_error err;
    int rc;

    *parts = (read_parts){work->run->client, request->overwrites, request->reader.split_index,
                          .split_count = request->reader.split_count};
    rc = read_parts_open(parts, request->output, paths, count, &err);
    if (!rc)
        read_paths(work, count, paths);
    if (rc || (!work->status && read_parts_commit(parts, &err)))
        work->status = cli_fail(work->run, &err);
    read_parts_close(parts);
}

static int open_reader(job *work)
{
    read_request *request = &work->request;
    cli *run = work->run;
    whdfs_error err;
    int rc;

    work->follows = request->reader.flags & WHDFS_READER_FOLLOW;
    request->reader.on_bad = request->skips_bad ? count_bad : nullptr;
    request->reader.context = work;
    if (cli_connect(run, &err))
        return cli_fail(run, &err);
    rc =
        whdfs_reader_open(&work->reader, run->client, request->record_size, &request->reader, &err);
    /* With a state file, it is that which may be at fault. */
    if (rc == WHDFS_EINVAL && !request->reader.state_file)
        return cli_misuse(run, &cli_read_syntax, "%s", err.message);
    if (!rc)
        rc = read_printer_open(&work->printer,
                               &(read_printer_plan){work->reader, request->format,
                                                    request->reader.xml, write_output, work},
                               &err);
    return rc ? cli_fail(run, &err) : CLI_GO_ON;
}

static int read_all(job *work, int count, char **paths)
{
    cli_catch_signals(work->run->client);
    if (work->request.notices)
        read_notices(work, work->request.notices);
    else if (work->request.output)
        read_into_parts(work, count, paths);
    else
        read_paths(work, count, paths);
    if (work->bad_count)
        cli_warn(work->run, "skipped %" PRId64 " bad record%s", work->bad_count,
                 work->bad_count == 1 ? "" : "s");
    return work->status;
}

int cli_read(cli *run, int argc, char **argv)
{
    job work = {.run = run};
    int status = read_parse(&work.request, &argc, argv, run);

    if (status == CLI_GO_ON && (status = open_reader(&work)) == CLI_GO_ON)
        status = read_all(&work, argc, argv);
    read_printer_close(work.printer);
    whdfs_reader_close(work.reader);
    whdfs_free(work.request.hadoop_tag);
    wh_buf_free(&work.input);
    return status;
}
