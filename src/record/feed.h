/* The input of a parser: bytes in memory, topped up through a callback if there is one. */
#ifndef WH_RECORD_FEED_H
#define WH_RECORD_FEED_H

#include "util/buf.h"

/* The most that one record or block may hold, whether compressed or expanded. */
enum { WH_BLOCK_MAX_MIB = 256, WH_BLOCK_MAX = WH_BLOCK_MAX_MIB << 20 };

#define wh_too_big(err)                                                                            \
    wh_fail(err, WHDFS_ELIMIT, "a record or block is over the limit of %d MiB", WH_BLOCK_MAX_MIB)
#define wh_cut_off(err) wh_fail(err, WHDFS_ECORRUPT, "the data is cut off")
#define wh_damaged(err, ...) wh_fail(err, WHDFS_ECORRUPT, "the data is damaged: " __VA_ARGS__)

/* Gives at least one byte, or none at the end, after which it is not called again. */
typedef int wh_pull(size_t *count, void *context, void *buffer, size_t size, whdfs_error *err);

typedef struct wh_feed {
    const uint8_t *at; /* the bytes at hand, which move when more are pulled */
    size_t left;
    wh_pull *pull; /* NULL when no more will come */
    void *context;
    int64_t pulled;
    wh_buf store;
} wh_feed;

/* Borrows the bytes, and needs no freeing. */
static inline wh_feed wh_feed_of(const void *data, size_t size)
{
    return (wh_feed){.at = data, .left = size};
}

static inline void wh_feed_skip(wh_feed *feed, size_t size)
{
    feed->at += size;
    feed->left -= size;
}

/* Has `size` bytes at hand, or all that remain. Memory grows only as bytes arrive. */
int wh_feed_fill(wh_feed *feed, size_t size, whdfs_error *err);

/* WHDFS_END if no byte remains. */
int wh_feed_more(wh_feed *feed, whdfs_error *err);

/* Like wh_pull. What is not yet at hand goes straight to `buffer`. */
int wh_feed_read(size_t *count, wh_feed *feed, void *buffer, size_t size, whdfs_error *err);

/* The next `size` bytes, valid until the next call on `feed`. The size needs no prior check. */
int wh_feed_take(wh_feed *part, wh_feed *feed, int64_t size, whdfs_error *err);

/* A signed big-endian number of 1 to 8 bytes, as Java's DataOutput writes it. */
int wh_feed_number(int64_t *number, wh_feed *feed, int size, whdfs_error *err);

enum { WH_SYNC_SIZE = 16 };

/* Takes the mark that SequenceFile and Avro repeat between blocks, which must equal `sync`. */
int wh_feed_sync(wh_feed *feed, const uint8_t sync[WH_SYNC_SIZE], whdfs_error *err);

bool wh_feed_starts_with(const wh_feed *feed, const char *text);
bool wh_feed_equals(const wh_feed *feed, const char *text);

/* For "%.*s" in a message: a name from a file may be of any length. */
#define WH_FEED_NAME(feed) (int)WH_MIN((feed)->left, 300), (const char *)(feed)->at

void wh_feed_free(wh_feed *feed);

#endif
