/*
 * Snappy and LZ4, which expand one whole chunk at a time. Hadoop frames them in
 * blocks: the expanded size, then chunks, each after its own size, until that
 * much has come out. Avro has one snappy chunk, followed by a CRC-32.
 */
#include "record/codec.h"
#include "util/dynlib.h"

#include <isa-l/crc.h>
#include <lz4.h>
#include <snappy-c.h>

#define SNAPPY_FUNCTIONS(F) F(snappy_uncompressed_length) F(snappy_uncompress)
WH_DYNLIB(snappy, SNAPPY_FUNCTIONS, "libsnappy1v5", "libsnappy.so.1")

#define LZ4_FUNCTIONS(F) F(LZ4_decompress_safe)
WH_DYNLIB(lz4, LZ4_FUNCTIONS, "liblz4-1", "liblz4.so.1")

/* Neither format can shrink data by more than this factor. */
enum { RATIO_MAX = 255 };

struct chunks {
    struct snappy_api snappy;
    struct lz4_api lz4;
    /* Expands at most `room` bytes into `store`, and gives their number or -1. */
    int64_t (*expand)(struct chunks *chunks, const wh_feed *chunk, size_t room);
    wh_buf store;
    wh_feed ready; /* the part of `store` that has not been given out */
    int64_t owed;  /* what the block's later chunks must come to */
};

static int64_t expand_snappy(struct chunks *chunks, const wh_feed *chunk, size_t room)
{
    const char *data = (const char *)chunk->at;
    size_t size;

    if (chunks->snappy.snappy_uncompressed_length(data, chunk->left, &size) != SNAPPY_OK ||
        size > room || !wh_buf_reserve(&chunks->store, size) ||
        chunks->snappy.snappy_uncompress(data, chunk->left, chunks->store.data, &size) != SNAPPY_OK)
        return -1;
    return (int64_t)size;
}

static int64_t expand_lz4(struct chunks *chunks, const wh_feed *chunk, size_t room)
{
    if (!wh_buf_reserve(&chunks->store, room))
        return -1;
    return chunks->lz4.LZ4_decompress_safe((const char *)chunk->at, chunks->store.data,
                                           (int)chunk->left, (int)room);
}

static int open_snappy(void *state, whdfs_error *err)
{
    struct chunks *chunks = state;

    chunks->expand = expand_snappy;
    return snappy_load(&chunks->snappy, err);
}

static int open_lz4(void *state, whdfs_error *err)
{
    struct chunks *chunks = state;

    chunks->expand = expand_lz4;
    return lz4_load(&chunks->lz4, err);
}

static int expand(struct chunks *chunks, const wh_feed *chunk, int64_t most, whdfs_error *err)
{
    int64_t possible = WH_MIN(most, (int64_t)chunk->left * RATIO_MAX);
    int64_t size = chunks->expand(chunks, chunk, (size_t)WH_MIN(possible, WH_BLOCK_MAX));

    if (chunks->store.failed)
        return wh_no_memory(err);
    if (size < 0 && possible > WH_BLOCK_MAX)
        return wh_damaged(err, "a chunk is invalid, or over the limit of %d MiB", WH_BLOCK_MAX_MIB);
    if (size < 0)
        return wh_damaged(err, "a chunk is invalid");
    chunks->ready = wh_feed_of(chunks->store.data, (size_t)size);
    return WHDFS_OK;
}

static int not_framed(whdfs_error *err)
{
    return wh_fail(err, WHDFS_ECORRUPT, "the data is damaged, or not in Hadoop's block framing");
}

static int begin_hadoop(void *state, wh_feed *in, whdfs_error *err)
{
    struct chunks *chunks = state;
    int rc = wh_feed_number(&chunks->owed, in, 4, err);

    return !rc && chunks->owed < 0 ? not_framed(err) : rc;
}

static int next_chunk(struct chunks *chunks, wh_feed *in, whdfs_error *err)
{
    wh_feed chunk;
    int64_t size;
    int rc = wh_feed_number(&size, in, 4, err);

    if (rc)
        return rc;
    /* Snappy's worst case, which is above LZ4's. */
    if (size <= 0 || size > 32 + chunks->owed + chunks->owed / 6)
        return not_framed(err);
    if ((rc = wh_feed_take(&chunk, in, size, err)) ||
        (rc = expand(chunks, &chunk, chunks->owed, err)))
        return rc;
    chunks->owed -= (int64_t)chunks->ready.left;
    return WHDFS_OK;
}

static int begin_avro(void *state, wh_feed *in, whdfs_error *err)
{
    struct chunks *chunks = state;
    wh_feed chunk;
    int64_t crc;
    int rc;

    if ((rc = wh_feed_take(&chunk, in, (int64_t)in->left - 4, err)) ||
        (rc = wh_feed_number(&crc, in, 4, err)) || (rc = expand(chunks, &chunk, INT64_MAX, err)))
        return rc;
    if (crc32_gzip_refl(0, chunks->ready.at, chunks->ready.left) != (uint32_t)crc)
        return wh_damaged(err, "its own checksum does not match");
    return WHDFS_OK;
}

static int step(void *state, wh_output_span *out, wh_feed *in, whdfs_error *err)
{
    struct chunks *chunks = state;
    int rc;

    if ((!chunks->ready.left && chunks->owed && (rc = next_chunk(chunks, in, err))) ||
        (rc = wh_feed_read(&out->count, &chunks->ready, out->at, out->size, err)))
        return rc;
    return chunks->ready.left || chunks->owed ? WHDFS_OK : WHDFS_END;
}

static void close_chunks(void *state)
{
    wh_buf_free(&((struct chunks *)state)->store);
}

const wh_codec wh_hadoop_snappy = {"snappy", sizeof(struct chunks), open_snappy, begin_hadoop,
                                   step,     close_chunks};
const wh_codec wh_hadoop_lz4 = {"lz4", sizeof(struct chunks), open_lz4, begin_hadoop,
                                step,  close_chunks};
const wh_codec wh_avro_snappy = {"snappy", sizeof(struct chunks), open_snappy, begin_avro,
                                 step,     close_chunks};
