/* The public reader: a queue of paths and notices, and a position in each file. */
#include "reader/discover.h"
#include "reader/file_records.h"
#include "reader/positions.h"
#include "reader/prefetch.h"
#include "reader/share.h"
#include "record/file_id.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A listing can miss a file that is being renamed, so a position outlives its file for long. */
static constexpr int64_t REMEMBER_MS = INT64_C(7 * 24 * 3600 * 1000);

typedef struct queued_notice {
    struct queued_notice *next;
    whdfs_notice *notice;
} queued_notice;

struct whdfs_reader {
    whdfs_client *client;
    wh_schema schema;
    wh_share share;
    void (*on_bad)(const whdfs_error *error, void *context);
    void *context;
    bool follows;
    bool keeps_positions;
    wh_positions positions;

    queued_notice *notices;
    queued_notice **notices_end;
    wh_strings patterns;
    size_t next_pattern;
    whdfs_list *files; /* of the pattern in hand */
    size_t next_file;
    wh_prefetch prefetch;
    size_t next_ahead;    /* the first file that has not been considered for it */
    wh_share share_ahead; /* as `share` will be at that file */
    bool is_stuck;        /* a file has held up the rest, and none has been read to its end since */
    int64_t round_ms;     /* when the pass over all patterns began */
    bool has_round_failed;

    wh_file_records file;
    char *shown;
    wh_position *position;
    whdfs_record record;
};

static int check_options(const whdfs_reader_options *options, whdfs_error *err)
{
    if ((options->split_count || options->split_index) &&
        options->split_index >= options->split_count)
        return wh_fail(err, WHDFS_EINVAL,
                       "shares are counted from 0 to one less than their number");
    if ((options->flags & WHDFS_READER_FOLLOW || options->state_file) &&
        (options->xml || options->split_count))
        return wh_fail(err, WHDFS_EINVAL, "%s cannot be followed or resumed",
                       options->xml ? "XML" : "a split");
    return wh_check_flags(options->flags,
                          WHDFS_READER_FOLLOW | WHDFS_READER_PACKED | WHDFS_READER_BIG_ENDIAN |
                              WHDFS_READER_RUNS,
                          err);
}

int whdfs_reader_open(whdfs_reader **out, whdfs_client *client, size_t record_size,
                      const whdfs_reader_options *options, whdfs_error *err)
{
    whdfs_reader_options own;
    whdfs_reader *reader;
    wh_schema *schema;
    int rc = wh_options_copy(&own, sizeof(own), options, err);

    *out = nullptr;
    if (rc || (rc = check_options(&own, err)))
        return rc;
    if (!(reader = calloc(1, sizeof(*reader))))
        return wh_no_memory(err);
    reader->client = client;
    reader->file.schema = schema = &reader->schema;
    reader->share = (wh_share){.index = own.split_index, .count = own.split_count};
    reader->on_bad = own.on_bad;
    reader->context = own.context;
    reader->follows = own.flags & WHDFS_READER_FOLLOW;
    reader->keeps_positions = reader->follows || own.state_file;
    reader->notices_end = &reader->notices;
    reader->round_ms = wh_wall_ms();
    if ((rc = wh_schema_make(schema, client, record_size, &own, err)) ||
        (own.state_file && (rc = wh_positions_load(&reader->positions, own.state_file,
                                                   schema->record_size, schema->delimiter, err)))) {
        whdfs_reader_close(reader);
        return rc;
    }
    reader->record.fields = schema->values.fields;
    reader->record.field_count = schema->members && schema->gives_runs ? 0 : schema->names.count;
    *out = reader;
    return WHDFS_OK;
}

/* A local file's number is given to the next new file, which would inherit its offset. */
static int check_followable(const wh_place *place, whdfs_error *err)
{
    return place->fs->ops == &wh_local_ops
               ? wh_fail(err, WHDFS_ENOTSUP, "only files in HDFS can be followed or resumed")
               : WHDFS_OK;
}

int whdfs_reader_add(whdfs_reader *reader, const char *path, whdfs_error *err)
{
    wh_place place;
    int rc = wh_place_find_named(&place, reader->client, path, err);

    if (!rc && reader->schema.record_size == WHDFS_ANY_RECORDS)
        rc = wh_fail(err, WHDFS_EINVAL, "a reader of paths needs a record size");
    if (!rc && reader->share.count && reader->next_pattern)
        rc = wh_fail(err, WHDFS_EINVAL, "a split needs all its paths before the first record");
    if (!rc && reader->keeps_positions)
        rc = check_followable(&place, err);
    if (!rc)
        rc = wh_strings_add(&reader->patterns, path, err);
    return wh_place_leave(&place, rc, "read", path, err);
}

int whdfs_reader_add_notice(whdfs_reader *reader, const whdfs_notice *notice, whdfs_error *err)
{
    queued_notice *entry;
    int rc;

    if (reader->schema.is_xml || reader->schema.delimiter || reader->share.count)
        return wh_fail(err, WHDFS_EINVAL, "notices cannot be read as XML, by a delimiter or split");
    if (reader->schema.record_size != WHDFS_ANY_RECORDS &&
        reader->schema.record_size != notice->record_size)
        return wh_fail(err, WHDFS_EINVAL, "the notice is for records of another kind or size");
    if (notice->offset < 0 || notice->length < 0 || notice->length > INT64_MAX - notice->offset ||
        notice->record_size > (uint64_t)reader->client->settings.record_max_size)
        return wh_fail(err, WHDFS_EINVAL, "the notice has an impossible range or record size");
    if (!(entry = calloc(1, sizeof(*entry))))
        return wh_no_memory(err);
    if ((rc = whdfs_notice_copy(&entry->notice, notice, err))) {
        free(entry);
        return rc;
    }
    *reader->notices_end = entry;
    reader->notices_end = &entry->next;
    return WHDFS_OK;
}

static void stop_file(whdfs_reader *reader)
{
    wh_file_records_stop(&reader->file);
    free(reader->shown);
    reader->shown = nullptr;
    reader->position = nullptr;
}

/* Leaves `out` NULL for a file that has no position, unless it may add one. */
static int find_position(wh_position **out, whdfs_reader *reader, const wh_place *place,
                         const whdfs_status *status, bool may_add, whdfs_error *err)
{
    /* The clusters of a mount table may have the same paths, and the same ids. */
    char *path = wh_fs_spell(place->fs, "", place->path);
    char *key = path ? wh_discover_key(path, status) : nullptr;
    bool is_out_of_memory = !key;

    if (!(*out = key ? wh_positions_find(&reader->positions, key) : nullptr) && key && may_add)
        is_out_of_memory = !(*out = wh_positions_add(&reader->positions, key));
    if (*out)
        (*out)->seen_ms = wh_wall_ms();
    free(key);
    free(path);
    return is_out_of_memory ? wh_no_memory(err) : WHDFS_OK;
}

static int locate(whdfs_reader *reader, const char *path, whdfs_error *err)
{
    if (!(reader->shown = strdup(path)))
        return wh_no_memory(err);
    return wh_place_find(&reader->file.content.place, reader->client, path, err);
}

/* WHDFS_END if there is nothing to read in it. */
static int start_notice(whdfs_reader *reader, const whdfs_notice *notice, whdfs_error *err)
{
    wh_file_records *file = &reader->file;
    int64_t end = notice->offset + notice->length;
    int64_t offset = notice->offset;
    int rc;

    file->tail = WH_TAIL_IS_WRONG;
    file->start = file->offset = offset;
    rc = locate(reader, notice->path, err);
    if (!rc && reader->positions.file &&
        !(rc = find_position(&reader->position, reader, &file->content.place, &(whdfs_status){},
                             true, err)))
        file->start = file->offset = offset = WH_MAX(offset, reader->position->offset);
    if (!rc && reader->position && reader->position->has_gap)
        return wh_fail(err, WHDFS_ECORRUPT, "left unread, since an earlier notice for it failed");
    if (rc || offset >= end ||
        (rc = wh_discover_current(&file->content.status, &file->content.place, err)))
        return rc ? rc : WHDFS_END;
    if (file->content.status.length < end)
        return wh_fail(err, WHDFS_ECORRUPT,
                       "it has %" PRId64 " bytes, but a notice announces %" PRId64,
                       file->content.status.length, end);
    return wh_file_records_start(file, notice->record_size, offset, end, err);
}

static bool is_unread(whdfs_reader *reader, const whdfs_status *file)
{
    wh_position *position = nullptr;
    wh_place place;

    if (!wh_place_find(&place, reader->client, file->path, nullptr))
        find_position(&position, reader, &place, file, false, nullptr);
    free(place.path);
    return position && !position->offset && file->length && file->length != position->read_length;
}

static bool will_be_read_whole(whdfs_reader *reader, const whdfs_status *file)
{
    int64_t from;
    int64_t to;

    if (reader->keeps_positions)
        return is_unread(reader, file);
    return wh_share_take(&from, &to, &reader->share_ahead, file) && !from && to == INT64_MAX;
}

/* From the next file on. What is opened past a large one would wait too long. */
static void look_ahead(whdfs_reader *reader)
{
    if (reader->next_ahead <= reader->next_file) {
        reader->next_ahead = reader->next_file;
        reader->share_ahead = reader->share;
    }
    for (; reader->next_ahead < whdfs_list_count(reader->files) &&
           wh_prefetch_has_room(&reader->prefetch, reader->client);
         reader->next_ahead++) {
        const whdfs_status *file = whdfs_list_get(reader->files, reader->next_ahead);

        if (file->length > WH_FILE_AHEAD_SIZE)
            break;
        if (will_be_read_whole(reader, file) && reader->next_ahead > reader->next_file)
            wh_prefetch_add(&reader->prefetch, reader->client, file, reader->next_ahead,
                            reader->keeps_positions ? file->length : -1);
    }
}

/* Likewise. */
static int start_listed(whdfs_reader *reader, const whdfs_status *status, whdfs_error *err)
{
    wh_file_records *file = &reader->file;
    wh_position *position;
    wh_file_name name;
    int64_t from;
    int64_t to;
    int rc = locate(reader, status->path, err);

    file->content.status = *status;
    file->tail = reader->keeps_positions ? WH_TAIL_MAY_GROW : WH_TAIL_IS_FINAL;
    if (rc)
        return rc;
    wh_prefetch_hand_over(&reader->prefetch, reader->next_file - 1, &file->content);
    if (!reader->keeps_positions)
        return wh_share_take(&from, &to, &reader->share, status)
                   ? wh_file_records_start_share(file, from, to, err)
                   : WHDFS_END;
    if ((rc = find_position(&position, reader, &file->content.place, status, false, err)))
        return rc;
    /* Our writer cuts a file only to put the same bytes back. */
    if (position && status->length < position->offset && !wh_file_name_parse(&name, status->path)) {
        position->offset = position->read_length = 0;
        reader->positions.has_changed = true;
        reader->next_file--;
        return wh_fail(err, WHDFS_ECHANGED,
                       "the file was truncated, and is read again from its start");
    }
    if (!(reader->position = position) || status->length == position->read_length ||
        status->length <= position->offset)
        return WHDFS_END;
    return wh_file_records_start(file, reader->schema.record_size, position->offset, status->length,
                                 err);
}

static int note_new_files(bool *has_new, whdfs_reader *reader, whdfs_error *err)
{
    const wh_position *newest = reader->positions.first;
    int rc = WHDFS_OK;

    for (size_t i = 0; !rc && i < whdfs_list_count(reader->files); i++) {
        const whdfs_status *status = whdfs_list_get(reader->files, i);
        wh_position *position;
        wh_place place;

        if (!(rc = wh_place_find(&place, reader->client, status->path, err)) &&
            !(rc = check_followable(&place, err)))
            rc = find_position(&position, reader, &place, status, true, err);
        free(place.path);
    }
    *has_new = reader->positions.first != newest;
    return rc;
}

static int expand(whdfs_reader *reader, whdfs_error *err)
{
    const char *pattern = reader->patterns.items[reader->next_pattern++];
    bool has_new = false;
    int rc;

    if (reader->share.count) {
        reader->next_pattern = reader->patterns.count;
        return wh_share_plan(&reader->files, &reader->share, reader->client, &reader->patterns,
                             err);
    }
    wh_prefetch_clear(&reader->prefetch);
    whdfs_list_free(reader->files);
    reader->next_file = reader->next_ahead = 0;
    if (!(rc = wh_discover_files(&reader->files, reader->client, pattern, err)) &&
        reader->keeps_positions)
        rc = note_new_files(&has_new, reader, err);
    /*
     * A listing is no snapshot: a file may have grown, and the next begun, between two of
     * its pages. One made after the new file was seen has the old one's last length.
     */
    if (!rc && has_new) {
        whdfs_list_free(reader->files);
        rc = wh_discover_files(&reader->files, reader->client, pattern, err);
    }
    reader->has_round_failed |= rc != WHDFS_OK;
    return rc == WHDFS_ENOENT && reader->follows ? WHDFS_OK : rc;
}

static void drop_notice(whdfs_reader *reader)
{
    queued_notice *entry = reader->notices;

    if (!(reader->notices = entry->next))
        reader->notices_end = &reader->notices;
    whdfs_free(entry->notice);
    free(entry);
}

static bool has_more_files(const whdfs_reader *reader)
{
    return reader->files && reader->next_file < whdfs_list_count(reader->files);
}

/* Whether the cluster, and not the file, is the trouble. */
static bool may_pass(int rc)
{
    return whdfs_code_is_transient(rc) || rc == WHDFS_ECANCELED || rc == WHDFS_EIO ||
           rc == WHDFS_ECONFIG || rc == WHDFS_EAUTH;
}

static void end_notice(whdfs_reader *reader, int rc)
{
    whdfs_notice *notice = reader->notices->notice;

    if (reader->follows && may_pass(rc)) {
        notice->length -= reader->file.offset - notice->offset;
        notice->offset = reader->file.offset;
        wh_sleep(reader->client->settings.read.poll_ms, &reader->client->canceled, nullptr);
        return;
    }
    if (reader->position && rc != WHDFS_END)
        reader->position->has_gap = true;
    drop_notice(reader);
}

static int end_listed(whdfs_reader *reader, int rc)
{
    if (reader->follows && (rc == WHDFS_ENOENT || rc == WHDFS_ECHANGED))
        return WHDFS_END; /* the next listing shows what has become of it */
    /* Going on with later files would put their records before this one's. */
    if (may_pass(rc)) {
        reader->next_file = SIZE_MAX;
        reader->is_stuck = true;
        wh_prefetch_clear(&reader->prefetch);
    } else if (rc != WHDFS_EACCES) {
        reader->is_stuck &= reader->position->read_length == reader->file.content.status.length;
        reader->position->read_length = reader->file.content.status.length;
    }
    return rc;
}

/* Ends the file in hand. WHDFS_END unless the caller should hear of a failure. */
static int end_file(whdfs_reader *reader, int rc, whdfs_error *err)
{
    /* Any of the records given out may be the damaged one. */
    if (reader->position && rc == WHDFS_ECORRUPT && !reader->position->has_gap) {
        reader->position->offset = reader->file.start;
        reader->positions.has_changed = true;
    }
    if (reader->notices && reader->file.tail == WH_TAIL_IS_WRONG)
        end_notice(reader, rc);
    else if (reader->position)
        rc = end_listed(reader, rc);
    if (reader->shown)
        rc = wh_wrap(err, rc, "read %s", reader->shown);
    stop_file(reader);
    return rc;
}

/* WHDFS_END when nothing is left. */
static int start_next_file(whdfs_reader *reader, whdfs_error *err)
{
    int rc = WHDFS_END;

    while (rc == WHDFS_END) {
        if (reader->notices) {
            rc = start_notice(reader, reader->notices->notice, err);
        } else if (has_more_files(reader)) {
            if (!reader->is_stuck)
                look_ahead(reader);
            rc = start_listed(reader, whdfs_list_get(reader->files, reader->next_file++), err);
        } else if (reader->next_pattern == reader->patterns.count) {
            break;
        } else if ((rc = expand(reader, err))) {
            return rc;
        } else {
            rc = WHDFS_END;
        }
        if (rc)
            rc = end_file(reader, rc, err);
    }
    return rc;
}

static void note_progress(whdfs_reader *reader)
{
    if (reader->position) {
        reader->position->offset = reader->file.offset;
        reader->positions.has_changed = true;
    }
}

static int next_good_record(whdfs_reader *reader, whdfs_error *err)
{
    whdfs_error failure;
    int rc;

    while ((rc = wh_file_records_next(&reader->record, &reader->file, &failure)) &&
           reader->file.is_skippable && reader->on_bad) {
        wh_error_prefix(&failure, "read %s", reader->shown);
        reader->on_bad(&failure, reader->context);
        if (!reader->file.is_dropping)
            note_progress(reader);
    }
    return wh_pass(err, rc, &failure);
}

int whdfs_reader_next(const whdfs_record **record, whdfs_reader *reader, whdfs_error *err)
{
    int rc;

    *record = nullptr;
    do {
        if (!reader->shown && (rc = start_next_file(reader, err)))
            return rc;
    } while ((rc = next_good_record(reader, err)) && (rc = end_file(reader, rc, err)) == WHDFS_END);
    if (rc)
        return rc;
    note_progress(reader);
    reader->record.path = reader->shown;
    *record = &reader->record;
    return WHDFS_OK;
}

int whdfs_reader_unpack(whdfs_record *run, const whdfs_reader *reader,
                        bool (*take)(const whdfs_record *record, void *context), void *context,
                        whdfs_error *err)
{
    return wh_schema_unpack(run, &reader->schema, take, context, err);
}

int whdfs_reader_wait(whdfs_reader *reader, whdfs_error *err)
{
    int rc;

    if (!reader->keeps_positions)
        return wh_fail(err, WHDFS_EINVAL, "the reader was not opened to follow");
    if ((rc = wh_sleep(reader->client->settings.read.poll_ms, &reader->client->canceled, err)))
        return rc;
    reader->next_pattern = 0;
    reader->round_ms = wh_wall_ms();
    reader->has_round_failed = false;
    return WHDFS_OK;
}

int whdfs_reader_save(whdfs_reader *reader, whdfs_error *err)
{
    bool has_seen_all = reader->patterns.count && reader->next_pattern == reader->patterns.count &&
                        !reader->has_round_failed;

    return wh_positions_save(&reader->positions,
                             has_seen_all ? reader->round_ms - REMEMBER_MS : INT64_MIN, err);
}

void whdfs_reader_close(whdfs_reader *reader)
{
    if (!reader)
        return;
    stop_file(reader);
    wh_file_records_free(&reader->file);
    wh_prefetch_clear(&reader->prefetch);
    while (reader->notices)
        drop_notice(reader);
    whdfs_list_free(reader->files);
    wh_strings_free(&reader->patterns);
    wh_positions_free(&reader->positions);
    wh_schema_free(&reader->schema);
    free(reader);
}
