/* Hadoop's standard Writable classes: their bytes in, their toString() out. */
#ifndef WH_RECORD_WRITABLE_H
#define WH_RECORD_WRITABLE_H

#include "record/feed.h"

/* Hadoop reads a whole column into one object, and a map keeps its table from row to row. */
typedef struct wh_writable {
    const struct wh_writable_class *class;
    size_t buckets;
    uint32_t hash; /* hashCode() of the last value */
    int depth;
} wh_writable;

/* Any other class is WHDFS_ENOTSUP. */
int wh_writable_init(wh_writable *writable, const wh_feed *class_name, whdfs_error *err);

int wh_writable_print(wh_buf *text, wh_writable *writable, wh_feed *in, whdfs_error *err);

/* Hadoop's variable-length number, and bytes that follow their length in that form. */
int wh_read_vlong(int64_t *number, wh_feed *in, whdfs_error *err);
int wh_read_counted(wh_feed *bytes, wh_feed *in, whdfs_error *err);

#endif
