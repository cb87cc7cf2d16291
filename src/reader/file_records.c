#include "reader/file_records.h"

#include "util/cores.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_BOM "\xEF\xBB\xBF"

enum { HEAD_SIZE = 4 };

static int start(wh_file_records *file, size_t record_size, int64_t offset, int64_t end,
                 whdfs_error *err)
{
    wh_content *content = &file->content;
    wh_xml_plan plan = {&file->schema->xml, wh_content_read, content,
                        .range_size = WH_TRANSFER_BUFFER_SIZE};
    int rc;

    wh_framer_reset(&file->framer, record_size, file->schema->delimiter);
    file->start = file->offset = offset;
    file->is_drained = file->is_dropping = false;
    wh_content_open(content, offset, end, file->to != INT64_MAX);
    /* A notice announces bytes as they are stored. */
    if (!offset && file->tail != WH_TAIL_IS_WRONG &&
        (rc = wh_content_detect(content, !record_size, err)))
        return rc;
    if (content->codec && file->tail == WH_TAIL_MAY_GROW)
        return wh_fail(err, WHDFS_ENOTSUP, "a compressed file cannot be followed or resumed");
    if (!file->schema->is_xml)
        return WHDFS_OK;
    plan.workers = wh_cores_to_use();
    return wh_xml_open(&file->xml, &plan, file->to, err);
}

int wh_file_records_start(wh_file_records *file, size_t record_size, int64_t offset, int64_t end,
                          whdfs_error *err)
{
    file->from = 0;
    file->to = INT64_MAX;
    return start(file, record_size, offset, end, err);
}

/* A rolled file may start anywhere in its writer's input, so its first bytes are no mark. */
static int check_encoding(const wh_file_records *file, const void *head, size_t size,
                          whdfs_error *err)
{
    const wh_schema *schema = file->schema;

    if (file->framer.record_size || schema->is_xml || wh_content_is_rolled(&file->content))
        return WHDFS_OK;
    return wh_framing_check_text(head, size, err);
}

static int inspect_head(bool *is_compressed, wh_file_records *file, whdfs_error *err)
{
    wh_content *content = &file->content;
    int rc;

    file->framer.record_size = file->schema->record_size;
    wh_content_open(content, 0, WH_MIN(content->status.length, HEAD_SIZE), true);
    if (!(rc = wh_content_detect(content, !file->framer.record_size, err)) && !content->codec)
        rc = check_encoding(file, content->stored.at, content->stored.left, err);
    *is_compressed = content->codec;
    wh_content_close(content);
    return rc;
}

int wh_file_records_start_share(wh_file_records *file, int64_t from, int64_t to, whdfs_error *err)
{
    const wh_schema *schema = file->schema;
    bool is_compressed = false;
    int rc;

    if ((from || to != INT64_MAX) && (rc = inspect_head(&is_compressed, file, err)))
        return rc;
    if (is_compressed && from)
        return WHDFS_END;
    file->from = from;
    file->to = is_compressed ? INT64_MAX : to;
    /* Only all that comes before shows whether a tag is in a comment, CDATA or another record. */
    from = schema->is_xml ? 0 : wh_framing_safe_start(schema->record_size, schema->delimiter, from);
    return start(file, schema->record_size, from, -1, err);
}

static int too_long(wh_file_records *file, int64_t offset, whdfs_error *err)
{
    file->is_skippable = true;
    return wh_fail(err, WHDFS_ELIMIT,
                   "the record at byte %" PRId64 " is longer than whdfs.record.max-size", offset);
}

static size_t measure_mark(const char *data, size_t size)
{
    size_t mark = strlen(UTF8_BOM);

    return size >= mark && memcmp(data, UTF8_BOM, mark) == 0 ? mark : 0;
}

static int read_more(wh_file_records *file, whdfs_error *err)
{
    wh_framer *framer = &file->framer;
    int64_t offset = file->offset;
    size_t mark = offset ? 0 : measure_mark(framer->bytes.data, framer->bytes.length);
    size_t count;
    char *room;
    int rc;

    if (!offset && (rc = check_encoding(file, framer->bytes.data, framer->bytes.length, err)))
        return rc;
    if (file->is_dropping || wh_framer_unended(framer) > file->schema->max_size + mark) {
        file->offset += (int64_t)wh_framer_unended(framer);
        framer->at += wh_framer_unended(framer);
        if (!file->is_dropping) {
            file->is_dropping = true;
            return too_long(file, offset, err);
        }
    }
    if (!(room = wh_framer_room(framer, WH_TRANSFER_BUFFER_SIZE)))
        return wh_no_memory(err);
    rc = wh_content_read(&count, &file->content, room, WH_TRANSFER_BUFFER_SIZE, err);
    wh_framer_commit(framer, count);
    file->is_drained = !rc && !count;
    return rc;
}

/* WHDFS_OK with the last line, if that has no LF. */
static int take_tail(const char **data, size_t *size, wh_file_records *file, whdfs_error *err)
{
    wh_framer *framer = &file->framer;
    size_t left = wh_framer_left(framer);
    int rc;

    if (!left || file->is_dropping || file->tail == WH_TAIL_MAY_GROW)
        return WHDFS_END;
    if (file->tail == WH_TAIL_IS_FINAL && (rc = wh_content_confirm_end(&file->content, err)))
        return rc;
    /* Other programs may leave out the last newline. Our writer does so only if it is killed. */
    if (framer->record_size || file->tail == WH_TAIL_IS_WRONG ||
        (wh_content_is_rolled(&file->content) && !framer->delimiter)) {
        framer->at += left;
        file->is_skippable = true;
        return wh_fail(err, WHDFS_ECORRUPT,
                       "it ends with a partial record: %zu bytes at offset %" PRId64, left,
                       file->offset);
    }
    if (wh_framer_next(data, size, framer, true))
        return WHDFS_OK;
    *data = framer->bytes.data + framer->at;
    *size = left;
    framer->at += left;
    return !file->offset && measure_mark(*data, left) == left ? WHDFS_END : WHDFS_OK;
}

static int frame(const char **data, size_t *size, wh_file_records *file, whdfs_error *err)
{
    int rc = WHDFS_OK;

    while (!rc && !wh_framer_next(data, size, &file->framer, false)) {
        if (file->is_drained)
            return take_tail(data, size, file, err);
        rc = read_more(file, err);
    }
    return rc;
}

static int next_framed(whdfs_record *record, wh_file_records *file, whdfs_error *err)
{
    wh_schema *schema = file->schema;
    wh_framer *framer = &file->framer;
    const char *data;
    size_t size;
    size_t mark;
    int rc;

    record->offset = file->offset;
    if (file->offset >= file->to)
        return WHDFS_END;
    if ((rc = frame(&data, &size, file, err)) ||
        (!file->offset && (rc = check_encoding(file, data, size, err))))
        return rc;
    mark = !file->offset && !framer->record_size ? measure_mark(data, size) : 0;
    /* After a mark, the offsets within a run could not be told from its data. */
    if (schema->gives_runs && !mark && !file->is_dropping && file->offset >= file->from)
        wh_framer_extend(&size, framer, data,
                         (size_t)WH_MIN(file->to - file->offset, (int64_t)schema->max_size));
    file->offset += framer->bytes.data + framer->at - data;
    record->data = data + mark;
    record->size = size - mark;
    if (file->is_dropping) {
        file->is_dropping = false;
        record->offset = -1; /* which no share holds */
    } else if (record->size > schema->max_size) {
        return too_long(file, record->offset, err);
    }
    return schema->members && !schema->gives_runs
               ? wh_schema_decode(&schema->values, schema, data, err)
               : WHDFS_OK;
}

int wh_file_records_next(whdfs_record *record, wh_file_records *file, whdfs_error *err)
{
    /* One pass would end at bad XML, so every later share does. */
    bool passes_bad = !file->xml || file->schema->xml.skips_bad;
    int rc;

    do {
        file->is_skippable = false;
        rc = file->xml ? wh_xml_next(record, file->schema->values.fields, &file->is_skippable,
                                     file->xml, err)
                       : next_framed(record, file, err);
    } while (record->offset < file->from && (!rc || (file->is_skippable && passes_bad)));
    record->record_size = file->framer.record_size;
    return rc;
}

void wh_file_records_stop(wh_file_records *file)
{
    wh_xml_close(file->xml);
    wh_content_close(&file->content);
    free(file->content.place.path);
    file->content.place.path = nullptr;
    file->xml = nullptr;
}

void wh_file_records_free(wh_file_records *file)
{
    wh_file_records_stop(file);
    wh_buf_free(&file->framer.bytes);
}
