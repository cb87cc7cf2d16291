/* From a stream's bytes to records: lines, the charset, the interceptors and the converter. */
#include "ingest/ship/ship.h"

#include "record/charset.h"
#include "record/framing.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <whdfs/writer.h>

typedef struct pump {
    wh_haul *haul;
    wh_sink *sink;
    const wh_ship *ship;
    wh_log log;
    wh_charset charset;
    bool is_plain; /* no record needs a look */
    whdfs_error *err;

    wh_buf input;
    int64_t at;    /* the offset of the first byte that is not yet dealt with */
    int64_t taken; /* and of the first that belongs to no record that went out or was dropped */
    int64_t dropped;

    wh_passage passage;
    wh_buf line;
    wh_buf first_line;      /* of the next record, while the one before goes out */
    wh_buf joined;          /* without its last line end */
    const char *joined_end; /* that; NULL if no lines are waiting */
    int64_t joined_at;
    wh_buf output;
    wh_buf scratch;
} pump;

static void take(pump *p, int64_t offset, int64_t replaced)
{
    p->taken = offset;
    p->haul->stored.dropped = p->dropped;
    p->haul->stored.replaced = replaced;
}

/* A record that is longer than the roll size gets a file of its own. */
static bool must_take_one(const pump *p)
{
    return !p->haul->stored.records && !p->haul->is_append;
}

static int put(pump *p, const char *data, size_t size, int64_t records)
{
    int rc = p->sink->put(p->sink, data, size, p->err);

    if (rc) {
        p->haul->is_input_at_fault = rc == WHDFS_ELIMIT;
        return rc;
    }
    p->haul->room -= (int64_t)size;
    p->haul->stored.records += records;
    return WHDFS_OK;
}

static int64_t count_lines(const char *data, size_t size)
{
    int64_t count = 0;

    for (const char *c = data; (c = memchr(c, '\n', (size_t)(data + size - c))); c++)
        count++;
    return count;
}

/* This and the functions below give WHDFS_END once the haul is full. */
static int pass_plain(pump *p, const char *data, size_t size)
{
    size_t whole = wh_framing_fit(WHDFS_LINES, data, size, size);
    size_t part = wh_framing_fit(WHDFS_LINES, data, whole,
                                 (size_t)WH_MIN(WH_MAX(p->haul->room, 0), (int64_t)whole));
    int rc;

    if (!part && whole && must_take_one(p))
        part = wh_framing_first(WHDFS_LINES, data, whole);
    if (part && (rc = put(p, data, part, count_lines(data, part))))
        return rc;
    p->taken = p->at += (int64_t)part;
    return part < whole ? WHDFS_END : WHDFS_OK;
}

static int emit(pump *p, const char *line_end)
{
    const whdfs_ship_record *record = &p->passage.record;
    wh_buf *output = &p->output;
    int rc = wh_intercept_record(&p->passage, p->err);

    p->dropped += rc == WHDFS_END;
    if (rc)
        return rc == WHDFS_END ? WHDFS_OK : rc;
    wh_buf_truncate(output, 0);
    if (p->ship->converter.makes_json)
        wh_converter_add(output, &p->ship->converter, record, &p->scratch);
    else
        wh_buf_add(output, record->data, record->size);
    if (!p->sink->takes_records)
        wh_buf_add_text(output, line_end);
    if (output->failed || p->scratch.failed)
        return wh_no_memory(p->err);
    if ((int64_t)output->length > p->haul->room && !must_take_one(p))
        return WHDFS_END;
    return put(p, wh_buf_text(output), output->length, 1);
}

static void set_record(pump *p, const char *data, size_t size, int64_t offset)
{
    const wh_stream *stream = p->haul->stream;

    p->passage.record =
        (whdfs_ship_record){data, size, p->ship->host, stream->name, offset, stream->cut_ms};
}

static int emit_joined(pump *p, int64_t replaced)
{
    int rc;

    if (!p->joined_end)
        return WHDFS_OK;
    set_record(p, wh_buf_text(&p->joined), p->joined.length, p->joined_at);
    if ((rc = emit(p, p->joined_end)))
        return rc;
    p->joined_end = nullptr;
    wh_buf_truncate(&p->joined, 0);
    take(p, p->at, replaced);
    return WHDFS_OK;
}

static int join(pump *p, bool starts_record, const char *line_end, int64_t replaced_before)
{
    const whdfs_ship_record *record = &p->passage.record;
    wh_buf *line = &p->first_line;
    int rc;

    if (p->joined_end && !starts_record &&
        (int64_t)(p->joined.length + record->size) < p->ship->client->settings.record_max_size) {
        wh_buf_add_text(&p->joined, p->joined_end);
        wh_buf_add(&p->joined, record->data, record->size);
    } else {
        wh_buf_truncate(line, 0);
        wh_buf_add(line, record->data, record->size);
        if ((rc = wh_buf_check(line, p->err)) || (rc = emit_joined(p, replaced_before)))
            return rc;
        wh_buf_add(&p->joined, line->data, line->length);
        p->joined_at = p->at;
    }
    p->joined_end = line_end;
    return wh_buf_check(&p->joined, p->err);
}

/* Makes the line the record in hand, and gives its line end. */
static const char *decode(pump *p, const char *data, size_t size)
{
    bool has_return;

    if (p->charset.converts) {
        wh_buf_truncate(&p->line, 0);
        wh_charset_convert(&p->line, &p->charset, data, size);
        data = wh_buf_text(&p->line);
        size = p->line.length;
    }
    if (!p->at && size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0) {
        data += 3;
        size -= 3;
    }
    size -= size && data[size - 1] == '\n';
    has_return = size && data[size - 1] == '\r';
    set_record(p, data, size - has_return, p->at);
    /* Where line ends are left out, those inside a record are all alike. */
    return has_return && !p->ship->converter.makes_json && !p->sink->takes_records ? "\r\n" : "\n";
}

static int pass_line(pump *p, const char *data, size_t size)
{
    int64_t replaced_before = p->charset.replaced;
    const char *line_end = decode(p, data, size);
    bool starts_record;
    int rc = wh_buf_check(&p->line, p->err);

    if (rc || (rc = wh_intercept_line(&starts_record, &p->passage, p->err)) > WHDFS_END)
        return rc;
    if (rc == WHDFS_END)
        p->dropped++;
    else if ((rc = wh_interceptors_join(p->ship->interceptors)
                       ? join(p, starts_record, line_end, replaced_before)
                       : emit(p, line_end)))
        return rc;
    p->at += (int64_t)size;
    if (!p->joined_end)
        take(p, p->at, p->charset.replaced);
    return WHDFS_OK;
}

static int pass_input(pump *p)
{
    int64_t before = p->at;
    const char *data = p->input.data;
    size_t left = p->input.length;
    int rc = p->is_plain ? pass_plain(p, data, left) : WHDFS_OK;

    for (size_t size; !p->is_plain && !rc && (size = wh_charset_line(&p->charset, data, left));
         data += size, left -= size)
        rc = pass_line(p, data, size);
    wh_buf_consume(&p->input, (size_t)(p->at - before));
    return rc;
}

static int read_more(pump *p)
{
    wh_buf *input = &p->input;
    int64_t limit = p->ship->client->settings.record_max_size;
    int64_t from = p->at + (int64_t)input->length;
    /* Doubling keeps the search for the end of a long line linear. */
    int64_t wanted = (int64_t)WH_MAX(input->length, WH_TRANSFER_BUFFER_SIZE);
    size_t size = (size_t)WH_MIN(WH_MIN(wanted, p->haul->end - from),
                                 limit + (int64_t)p->charset.unit - (int64_t)input->length);
    int rc;

    if (!size)
        return wh_fail(p->err, WHDFS_ELIMIT, "the line is longer than whdfs.record.max-size");
    if (p->ship->client->canceled)
        return wh_canceled(p->err);
    if (!wh_buf_reserve(input, size))
        return wh_no_memory(p->err);
    if (!(rc = wh_log_read(&p->log, input->data + input->length, size, from, p->err)))
        input->length += size;
    return rc;
}

static int pass_unfinished_end(pump *p)
{
    wh_haul *haul = p->haul;
    wh_buf *input = &p->input;
    int rc = WHDFS_OK;

    if (!input->length && !p->joined_end)
        return WHDFS_OK;
    if (!wh_stream_has_ended(haul->stream) && p->log.look.size != haul->end)
        haul->ending = WH_END_NOTHING;
    if (input->length && haul->ending == WH_END_LINE && wh_stream_has_writer(haul->stream))
        haul->ending = WH_END_RECORD;
    if (input->length && haul->ending < WH_END_LINE)
        return WHDFS_OK;
    if (input->length && p->is_plain) {
        wh_buf_add_text(input, "\n");
        if (!(rc = wh_buf_check(input, p->err)) && !(rc = pass_input(p)))
            p->taken = haul->end;
    } else if (input->length) {
        rc = pass_line(p, input->data, input->length);
    }
    if (rc || haul->ending == WH_END_NOTHING ||
        (haul->ending == WH_END_RECORD_IF_CLOSED && wh_stream_has_writer(haul->stream)))
        return rc;
    return emit_joined(p, p->charset.replaced);
}

static int begin(pump *p)
{
    const wh_ship *ship = p->ship;
    const wh_stream *stream = p->haul->stream;
    int rc;

    if ((rc = wh_stream_open(&p->log, ship, stream, p->err)) ||
        (rc = wh_log_open_charset(&p->charset, &p->log, &stream->head, p->haul->end,
                                  ship->options.charset, p->err)))
        return rc;
    /* A big-endian character after a hole may itself begin with a NUL. */
    p->at = WH_MAX(wh_stream_start(stream), p->haul->start);
    p->taken = p->at -= stream->done.offset ? 0 : p->at % (int64_t)p->charset.unit;
    p->is_plain = wh_ship_is_plain(ship);
    p->haul->stored = (whdfs_ship_event){WHDFS_SHIP_STORED, stream->path, .offset = p->at};
    return WHDFS_OK;
}

static int pass_all(pump *p)
{
    wh_haul *haul = p->haul;
    int rc = WHDFS_OK;

    while (!rc && p->at + (int64_t)p->input.length < haul->end)
        if (!(rc = read_more(p)))
            rc = pass_input(p);
    if (!rc)
        rc = pass_unfinished_end(p);
    haul->stored.bytes = p->taken - haul->stored.offset;
    /* The records before a bad one go out, and the next haul meets it first. */
    haul->is_full = rc == WHDFS_END || (rc && haul->is_input_at_fault && haul->stored.bytes &&
                                        rc != WHDFS_ECHANGED && rc != WHDFS_ECANCELED);
    if (rc && haul->is_input_at_fault)
        wh_error_prefix(p->err, "at offset %" PRId64, p->taken);
    return haul->is_full ? WHDFS_OK : rc;
}

/* Invariant 2. */
static int seal(pump *p)
{
    wh_haul *haul = p->haul;
    int rc = haul->stored.bytes ? wh_log_mark(&haul->next, &p->log, p->taken, p->err) : WHDFS_OK;

    if (haul->stored.bytes && !wh_stream_has_ended(haul->stream))
        fdatasync(p->log.fd); /* some file systems cannot, and shipping is no worse for that */
    return rc ? rc : wh_log_check(&p->log, haul->stream->seen, p->err);
}

int wh_pump(wh_haul *haul, wh_sink *sink)
{
    pump p = {haul, sink, haul->ship, .err = &haul->error,
              .passage.chain = haul->ship->interceptors};
    int rc;

    haul->is_input_at_fault = true;
    if (!(rc = begin(&p)) && !(rc = pass_all(&p)))
        rc = seal(&p);
    haul->error.code = rc;
    haul->is_input_at_fault &= rc != WHDFS_OK;
    wh_log_close(&p.log);
    wh_charset_close(&p.charset);
    wh_passage_free(&p.passage);
    wh_buf_free(&p.input);
    wh_buf_free(&p.line);
    wh_buf_free(&p.first_line);
    wh_buf_free(&p.joined);
    wh_buf_free(&p.output);
    wh_buf_free(&p.scratch);
    return rc;
}
