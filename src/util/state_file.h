/*
 * The small files in which a daemon remembers its place. They are text: the line
 * "whdfs-KIND VERSION", then rows of "KEY NUMBER NUMBER TEXT" with TEXT
 * percent-encoded, then the line "end". Each is replaced whole and atomically.
 */
#ifndef WH_UTIL_STATE_FILE_H
#define WH_UTIL_STATE_FILE_H

#include "util/buf.h"

typedef struct wh_state_format {
    const char *kind;
    int version;
} wh_state_format;

typedef struct wh_state_row {
    const char *key;
    int64_t first;
    int64_t second;
    const char *text;
} wh_state_row;

void wh_state_begin(wh_buf *content, const wh_state_format *format);
void wh_state_add(wh_buf *content, wh_state_row row);
/* Frees `content`. */
int wh_state_save(const char *path, wh_buf *content, whdfs_error *err);

/* `take` returns WHDFS_END for a row that it does not accept. */
int wh_state_load(const char *path, const wh_state_format *format,
                  int (*take)(const wh_state_row *row, void *context, whdfs_error *err),
                  void *context, whdfs_error *err);

#endif
