/* Decompression. A stream is any number of members, one after another. */
#ifndef WH_RECORD_CODEC_H
#define WH_RECORD_CODEC_H

#include "record/feed.h"

typedef struct wh_output_span {
    uint8_t *at;
    size_t size; /* from 1 to WH_BLOCK_MAX */
    size_t count;
} wh_output_span;

/* Of the functions, only `step` is required. */
typedef struct wh_codec {
    const char *name;
    size_t state_size; /* the state starts zeroed */
    int (*open)(void *state, whdfs_error *err);
    /* Starts a member, with at least one byte at hand. WHDFS_END if only padding remains. */
    int (*begin)(void *state, wh_feed *in, whdfs_error *err);
    /* Makes some progress, perhaps with no output. WHDFS_END comes with a member's last bytes. */
    int (*step)(void *state, wh_output_span *out, wh_feed *in, whdfs_error *err);
    void (*close)(void *state);
} wh_codec;

extern const wh_codec wh_gzip, wh_zlib, wh_bzip2, wh_zstd, wh_hadoop_snappy, wh_hadoop_lz4;
extern const wh_codec wh_avro_deflate, wh_avro_snappy;

/* These give NULL for a suffix or name that is not a known codec's. */
const wh_codec *wh_codec_for_path(const char *path);
const wh_codec *wh_codec_for_java_class(const wh_feed *name);
const wh_codec *wh_codec_for_avro(const wh_feed *name);

typedef struct wh_expander wh_expander;

int wh_expander_open(wh_expander **out, const wh_codec *codec, whdfs_error *err);

/* Gives at least one byte, or none once `in` has ended after a whole member. */
int wh_expander_read(size_t *count, wh_expander *expander, wh_feed *in, void *buffer, size_t size,
                     whdfs_error *err);

/* Expands all of `block` into `store`, up to WH_BLOCK_MAX, and points `block` at the result. */
int wh_expand_block(wh_feed *block, wh_buf *store, wh_expander *expander, whdfs_error *err);

void wh_expander_close(wh_expander *expander);

#endif
