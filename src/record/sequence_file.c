/* Hadoop's SequenceFile, version 6: a key, a tab and a value for each record. */
#include "record/codec.h"
#include "record/container.h"
#include "record/writable.h"

#include <string.h>

enum { VERSION = 6, SYNC_FOLLOWS = -1 };
enum { KEY, VALUE };

/* A compressed block holds the sizes and the bytes of its keys, then those of its values. */
struct column {
    wh_writable writable;
    wh_feed sizes, bytes;
    wh_buf sizes_store, bytes_store;
};

struct sequence_file {
    struct column columns[2];
    wh_expander *expander; /* NULL if nothing is compressed */
    bool in_blocks;
    int64_t left_in_block;
    uint8_t sync[WH_SYNC_SIZE];
};

static int read_codec(struct sequence_file *file, wh_feed *in, whdfs_error *err)
{
    const wh_codec *codec;
    wh_feed flags;
    wh_feed name;
    int rc = wh_feed_take(&flags, in, 2, err);

    if (rc)
        return rc;
    file->in_blocks = flags.at[1];
    if (!flags.at[0])
        return file->in_blocks ? wh_damaged(err, "the header has blocks but no codec") : WHDFS_OK;
    if ((rc = wh_read_counted(&name, in, err)))
        return rc;
    if (!(codec = wh_codec_for_java_class(&name)))
        return wh_fail(err, WHDFS_ENOTSUP, "the codec %.*s is not supported", WH_FEED_NAME(&name));
    return wh_expander_open(&file->expander, codec, err);
}

static int skip_metadata(wh_feed *in, whdfs_error *err)
{
    wh_feed unused;
    int64_t pairs;
    int rc = wh_feed_number(&pairs, in, 4, err);

    if (!rc && pairs < 0)
        return wh_damaged(err, "a count is negative");
    for (int64_t i = 0; !rc && i < pairs * 2; i++)
        rc = wh_read_counted(&unused, in, err);
    return rc;
}

static int open_file(void *state, wh_feed *in, whdfs_error *err)
{
    struct sequence_file *file = state;
    wh_feed field;
    int rc = wh_feed_take(&field, in, 1, err);

    if (rc)
        return rc;
    if (field.at[0] != VERSION)
        return wh_fail(err, WHDFS_ENOTSUP, "it starts with SEQ, but its version is %d, not %d",
                       field.at[0], VERSION);
    for (int i = KEY; i <= VALUE; i++)
        if ((rc = wh_read_counted(&field, in, err)) ||
            (rc = wh_writable_init(&file->columns[i].writable, &field, err)))
            return rc;
    if ((rc = read_codec(file, in, err)) || (rc = skip_metadata(in, err)) ||
        (rc = wh_feed_take(&field, in, WH_SYNC_SIZE, err)))
        return rc;
    memcpy(file->sync, field.at, WH_SYNC_SIZE);
    return WHDFS_OK;
}

static int read_record(wh_feed fields[2], struct sequence_file *file, wh_feed *in, whdfs_error *err)
{
    int64_t size;
    int64_t key_size;
    int rc;

    do {
        if ((rc = wh_feed_more(in, err)) || (rc = wh_feed_number(&size, in, 4, err)) ||
            (size == SYNC_FOLLOWS && (rc = wh_feed_sync(in, file->sync, err))))
            return rc;
    } while (size == SYNC_FOLLOWS);
    if ((rc = wh_feed_number(&key_size, in, 4, err)) ||
        (rc = wh_feed_take(&fields[VALUE], in, size, err)) ||
        (rc = wh_feed_take(&fields[KEY], &fields[VALUE], key_size, err)) || !file->expander)
        return rc;
    return wh_expand_block(&fields[VALUE], &file->columns[VALUE].bytes_store, file->expander, err);
}

static int read_block(struct sequence_file *file, wh_feed *in, whdfs_error *err)
{
    int64_t escape;
    int rc;

    for (int i = KEY; i <= VALUE; i++)
        if (file->columns[i].sizes.left || file->columns[i].bytes.left)
            return wh_damaged(err, "a block holds more than its count of records");
    if ((rc = wh_feed_more(in, err)) || (rc = wh_feed_number(&escape, in, 4, err)) ||
        (rc = wh_feed_sync(in, file->sync, err)) ||
        (rc = wh_read_vlong(&file->left_in_block, in, err)))
        return rc;
    if (file->left_in_block < 0)
        return wh_damaged(err, "a count is negative");
    for (int i = KEY; i <= VALUE; i++) {
        struct column *column = &file->columns[i];

        if ((rc = wh_read_counted(&column->sizes, in, err)) ||
            (rc = wh_expand_block(&column->sizes, &column->sizes_store, file->expander, err)) ||
            (rc = wh_read_counted(&column->bytes, in, err)) ||
            (rc = wh_expand_block(&column->bytes, &column->bytes_store, file->expander, err)))
            return rc;
    }
    return WHDFS_OK;
}

static int read_from_block(wh_feed fields[2], struct sequence_file *file, wh_feed *in,
                           whdfs_error *err)
{
    int64_t size;
    int rc;

    while (!file->left_in_block)
        if ((rc = read_block(file, in, err)))
            return rc;
    file->left_in_block--;
    for (int i = KEY; i <= VALUE; i++)
        if ((rc = wh_read_vlong(&size, &file->columns[i].sizes, err)) ||
            (rc = wh_feed_take(&fields[i], &file->columns[i].bytes, size, err)))
            return rc;
    return WHDFS_OK;
}

static int next_record(void *state, wh_buf *text, wh_feed *in, whdfs_error *err)
{
    struct sequence_file *file = state;
    wh_feed fields[2];
    int rc = (file->in_blocks ? read_from_block : read_record)(fields, file, in, err);

    for (int i = KEY; !rc && i <= VALUE; i++) {
        if (i == VALUE)
            wh_buf_add(text, "\t", 1);
        rc = wh_writable_print(text, &file->columns[i].writable, &fields[i], err);
        if (!rc && fields[i].left)
            return wh_damaged(err, "a key or value is longer than its class needs");
    }
    return rc;
}

static void close_file(void *state)
{
    struct sequence_file *file = state;

    for (int i = KEY; i <= VALUE; i++) {
        wh_buf_free(&file->columns[i].sizes_store);
        wh_buf_free(&file->columns[i].bytes_store);
    }
    wh_expander_close(file->expander);
}

const wh_container wh_sequence_file = {"SequenceFile", "SEQ",       sizeof(struct sequence_file),
                                       open_file,      next_record, close_file};
