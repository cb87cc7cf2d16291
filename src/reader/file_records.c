#include "reader/file_records.h"

#include "reader/discover.h"
#include "record/file_id.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_BOM "\xEF\xBB\xBF"

static bool is_rolled(const wh_file_records *file)
{
    wh_file_name name;

    return wh_file_name_parse(&name, file->place.path);
}

static void open_source(wh_file_records *file, int64_t offset, int64_t end)
{
    wh_fs *fs = file->place.fs;
    bool is_whole = !offset && (end < 0 || end == file->status.length);

    wh_source_open(&file->source, fs, file->place.path, &file->status,
                   is_whole && fs->client->settings.verify);
    wh_source_seek(&file->source, offset);
    file->source.range.end = end;
    /* Under a rolled file's name, each byte has one offset for good. */
    file->source.range.is_trusted |= is_rolled(file);
}

void wh_file_records_start(wh_file_records *file, size_t record_size, int64_t offset, int64_t end)
{
    wh_framer_reset(&file->framer, record_size);
    file->start = file->offset = offset;
    file->is_drained = false;
    open_source(file, offset, end);
}

/* The writer has renamed the file, or put a copy in its place. */
static int chase(wh_file_records *file, whdfs_error *err)
{
    int64_t position = file->source.range.position;
    int64_t end = file->source.range.end;
    int rc;

    wh_source_close(&file->source);
    if ((rc = wh_discover_current(&file->status, &file->place, err)))
        return rc;
    if (file->status.length < WH_MAX(position, end))
        return wh_fail(err, WHDFS_ECHANGED, "the file was cut while it was being read");
    open_source(file, position, end);
    return WHDFS_OK;
}

/* A rolled file may start anywhere in its writer's input, so its first bytes are no mark. */
static int check_encoding(const wh_file_records *file, const char *data, size_t size,
                          whdfs_error *err)
{
    if (file->offset || file->framer.record_size || is_rolled(file))
        return WHDFS_OK;
    return wh_framing_check_text(data, size, err);
}

static int read_more(wh_file_records *file, whdfs_error *err)
{
    const whdfs_client *client = file->place.fs->client;
    char *room = wh_framer_room(&file->framer, WH_TRANSFER_BUFFER_SIZE);
    size_t count;
    int rc;

    if (!room)
        return wh_no_memory(err);
    if ((rc = check_encoding(file, file->framer.bytes.data, file->framer.bytes.length, err)))
        return rc;
    if (wh_framer_left(&file->framer) > (uint64_t)client->settings.record_max_size + 1)
        return wh_fail(err, WHDFS_ELIMIT,
                       "the record at byte %" PRId64 " is longer than whdfs.record.max-size",
                       file->offset);
    for (int64_t tries = 1;; tries++) {
        rc = wh_source_read(&count, &file->source, room, WH_TRANSFER_BUFFER_SIZE, err);
        if ((rc != WHDFS_ENOENT && rc != WHDFS_ECHANGED) || !is_rolled(file) ||
            tries >= client->retry.attempts || (rc = chase(file, err)))
            break;
    }
    wh_framer_commit(&file->framer, count);
    file->is_drained = !rc && !count;
    return rc;
}

static bool has_grown(wh_file_records *file)
{
    whdfs_status now;

    return file->place.fs->server && (wh_fs_is_open(file->place.fs, file->place.path) ||
                                      (!wh_discover_current(&now, &file->place, NULL) &&
                                       now.length != file->source.range.position));
}

/* WHDFS_OK if the bytes after the last line end are a line too. */
static int judge_tail(wh_file_records *file, whdfs_error *err)
{
    size_t left = wh_framer_left(&file->framer);

    if (!left || file->tail == WH_TAIL_MAY_GROW ||
        (file->tail == WH_TAIL_IS_FINAL && has_grown(file)))
        return WHDFS_END;
    /* Other programs may leave out the last newline. Our writer does so only if it is killed. */
    if (!file->framer.record_size && file->tail == WH_TAIL_IS_FINAL && !is_rolled(file))
        return WHDFS_OK;
    return wh_fail(err, WHDFS_ECORRUPT,
                   "it ends with a partial record: %zu bytes at offset %" PRId64, left,
                   file->offset);
}

/* WHDFS_OK with the last line, if that has no LF. */
static int take_tail(const char **data, size_t *size, wh_file_records *file, whdfs_error *err)
{
    wh_framer *framer = &file->framer;
    int rc = judge_tail(file, err);

    if (rc || wh_framer_next(data, size, framer, true))
        return rc;
    *data = framer->bytes.data + framer->at;
    *size = wh_framer_left(framer);
    framer->at += *size;
    return !file->offset && *size == strlen(UTF8_BOM) && memcmp(*data, UTF8_BOM, *size) == 0
               ? WHDFS_END
               : WHDFS_OK;
}

int wh_file_records_next(whdfs_record *record, wh_file_records *file, whdfs_error *err)
{
    wh_framer *framer = &file->framer;
    const char *data;
    size_t size;
    int rc = WHDFS_OK;

    while (!wh_framer_next(&data, &size, framer, false)) {
        bool is_tail = file->is_drained;

        if ((rc = is_tail ? take_tail(&data, &size, file, err) : read_more(file, err)))
            return rc;
        if (is_tail)
            break;
    }
    *record = (whdfs_record){data, size, NULL, file->offset, framer->record_size};
    if (!file->offset && !framer->record_size) {
        if ((rc = check_encoding(file, data, size, err)))
            return rc;
        if (size >= strlen(UTF8_BOM) && memcmp(data, UTF8_BOM, strlen(UTF8_BOM)) == 0) {
            record->data = data + strlen(UTF8_BOM);
            record->size -= strlen(UTF8_BOM);
        }
    }
    file->offset += framer->bytes.data + framer->at - data;
    return WHDFS_OK;
}

void wh_file_records_stop(wh_file_records *file)
{
    wh_source_close(&file->source);
    free(file->place.path);
    file->place.path = NULL;
}

void wh_file_records_free(wh_file_records *file)
{
    wh_file_records_stop(file);
    wh_buf_free(&file->framer.bytes);
}
