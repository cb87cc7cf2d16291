/* Values as Java turns them into text, since that is what Hadoop prints. */
#ifndef WH_RECORD_JAVA_H
#define WH_RECORD_JAVA_H

#include "record/feed.h"

/* How deep values may lie within each other. */
enum { WH_DEPTH_MAX = 1000 };

#define wh_too_deep(err)                                                                           \
    wh_fail(err, WHDFS_ELIMIT, "values are nested past the limit of %d levels", WH_DEPTH_MAX)

void wh_java_add_long(wh_buf *text, int64_t number);

/* Float.toString (`size` 4) or Double.toString (8) of these IEEE bits, as of Java 8 to 18. */
void wh_java_add_real(wh_buf *text, uint64_t bits, int size);
bool wh_java_is_finite(uint64_t bits, int size);

enum { WH_MALFORMED = -1 };
#define WH_REPLACEMENT "\xef\xbf\xbd"

/* Takes one UTF-8 character, or the bytes that Java's decoder would replace with one U+FFFD. */
int32_t wh_java_next_char(wh_feed *bytes);
void wh_java_add_utf8(wh_buf *text, wh_feed bytes);

/* The usual hashCode of a byte array, from `start`. */
uint32_t wh_java_hash(uint32_t start, const wh_feed *bytes);

/* A HashMap whose entries are being added to a text, back to back. Starts zeroed. */
typedef struct wh_java_map {
    struct wh_java_entry *entries;
    size_t count;
} wh_java_map;

/* Notes that the text from `start` to its end is an entry. */
int wh_java_map_add(wh_java_map *map, const wh_buf *text, size_t start, uint32_t key_hash,
                    whdfs_error *err);

/*
 * Rewrites the entries in the order that Java visits them, with separators.
 * `buckets`, a power of two, is the size of the table, and grows as that does.
 */
void wh_java_map_arrange(wh_buf *text, wh_java_map *map, size_t *buckets, const char *separator);

void wh_java_map_free(wh_java_map *map);

#endif
