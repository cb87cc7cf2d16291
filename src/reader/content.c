#include "reader/content.h"

#include "reader/discover.h"
#include "record/decoder.h"
#include "record/file_id.h"

#include <inttypes.h>

enum { HEAD_SIZE = 2 };

bool wh_content_is_rolled(const wh_content *content)
{
    wh_file_name name;

    return wh_file_name_parse(&name, content->place.path);
}

static void open_source(wh_content *content, int64_t offset, int64_t end)
{
    bool is_whole = !offset && (end < 0 || end == content->status.length);

    wh_source_open(&content->source, content->place.fs, content->place.path, &content->status,
                   is_whole && content->wants_check);
    wh_source_seek(&content->source, offset);
    content->source.range.end = end;
    /* Under a rolled file's name, each byte has one offset for good. */
    content->source.range.is_trusted |= wh_content_is_rolled(content);
}

/* The writer has renamed the file, or put a copy in its place. */
static int chase(wh_content *content, whdfs_error *err)
{
    int64_t position = content->source.range.position;
    int64_t end = content->source.range.end;
    int rc;

    wh_source_close(&content->source);
    if ((rc = wh_discover_current(&content->status, &content->place, err)))
        return rc;
    if (content->status.length < WH_MAX(position, end))
        return wh_fail(err, WHDFS_ECHANGED, "the file was cut while it was being read");
    open_source(content, position, end);
    return WHDFS_OK;
}

/* The source then reads ahead over several connections, if the link is long. */
static int open_lanes(wh_content *content, whdfs_error *err)
{
    whdfs_status *now = nullptr;
    int rc = wh_source_open_eagerly(&content->source, &now, &content->place, content->place.path,
                                    content->wants_check, err);

    content->wants_lanes = false;
    content->source.range.status = &content->status;
    if (!rc && !(rc = wh_check_same_file(&content->status, now, err))) {
        content->status.length = now->length;
        content->status.modified_ms = now->modified_ms;
    }
    whdfs_status_free(now);
    return rc;
}

static int pull_stored(size_t *count, void *context, void *buffer, size_t size, whdfs_error *err)
{
    wh_content *content = context;

    *count = 0;
    for (int64_t tries = 1;; tries++) {
        int rc = content->wants_lanes ? open_lanes(content, err) : WHDFS_OK;

        if (!rc)
            rc = wh_source_read(count, &content->source, buffer, size, err);
        if (*count)
            content->is_checked = content->source.check.method;
        if ((rc != WHDFS_ENOENT && rc != WHDFS_ECHANGED) || !wh_content_is_rolled(content) ||
            tries >= content->place.fs->client->retry.attempts || (rc = chase(content, err)))
            return rc;
    }
}

void wh_content_open(wh_content *content, int64_t offset, int64_t end, bool may_stop)
{
    const wh_fs *fs = content->place.fs;

    content->wants_check = !may_stop && fs->client->settings.verify;
    content->wants_lanes = !may_stop && !offset && end < 0 && fs->server &&
                           content->status.length > fs->client->settings.part_size;
    content->stored = (wh_feed){.pull = pull_stored, .context = content};
    if (content->is_adopted && !offset && !may_stop) {
        content->wants_lanes = false;
        return;
    }
    wh_source_close(&content->source);
    open_source(content, offset, end);
}

void wh_content_adopt(wh_content *content, wh_content *early)
{
    content->source = early->source;
    content->source.range.path = content->place.path;
    content->source.range.status = &content->status;
    content->is_adopted = true;
    early->source = (wh_source){};
}

int wh_content_detect(wh_content *content, bool is_text, whdfs_error *err)
{
    /* Binary records may begin with any bytes, and a rolled file anywhere in its writer's input. */
    bool trusts_mark = is_text && !wh_content_is_rolled(content);
    int rc = wh_feed_fill(&content->stored, HEAD_SIZE, err);

    content->codec = trusts_mark ? wh_decoder_choose_codec(content->place.path, &content->stored)
                                 : wh_codec_for_path(content->place.path);
    return rc;
}

int wh_content_read(size_t *count, void *context, void *buffer, size_t size, whdfs_error *err)
{
    wh_content *content = context;
    wh_feed *stored = &content->stored;
    int rc;

    *count = 0;
    if (!content->codec)
        return wh_feed_read(count, stored, buffer, size, err);
    if (!content->expander && (rc = wh_expander_open(&content->expander, content->codec, err)))
        return rc;
    rc = wh_expander_read(count, content->expander, stored, buffer, size, err);
    /* What is cut off in a file that is being written is still to come. */
    if (rc == WHDFS_ECORRUPT && !stored->pull &&
        wh_content_confirm_end(content, nullptr) == WHDFS_END)
        return WHDFS_OK;
    if (rc == WHDFS_ECORRUPT)
        wh_error_suffix(err, " (%s, near byte %" PRId64 ")", content->codec->name,
                        stored->pulled - (int64_t)stored->left);
    return rc;
}

int wh_content_confirm_end(wh_content *content, whdfs_error *err)
{
    int64_t length = content->source.range.position;
    wh_place *place = &content->place;
    bool is_rolled = wh_content_is_rolled(content);
    whdfs_status now;
    bool is_open;
    int rc;

    if (!place->fs->server)
        return WHDFS_OK;
    /* In this order, so that a writer who closes the file in between is not missed. */
    is_open = wh_fs_is_open(place->fs, place->path);
    if (!(rc = wh_discover_current(&now, place, err)) &&
        (is_rolled || (now.id == content->status.id && (is_open || now.length >= length))))
        return is_open || now.length != length ? WHDFS_END : WHDFS_OK;
    if (content->is_checked)
        return WHDFS_OK;
    return rc ? rc : wh_fail(err, WHDFS_ECHANGED, "the file was changed while it was being read");
}

void wh_content_close(wh_content *content)
{
    wh_source_close(&content->source);
    wh_expander_close(content->expander);
    wh_feed_free(&content->stored);
    content->expander = nullptr;
    content->codec = nullptr;
    content->is_adopted = false;
}
