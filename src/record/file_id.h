/*
 * The part of a rolled file's name that makes it unique (format 1):
 *
 *     20270102T141828123Z-000001-3fa9c2d17b04[_r2]
 *     UTC to the ms       counter  writer      how often it has been renamed
 *
 * Ids sort in writing order. A renamed file is the same file: each byte keeps its offset.
 */
#ifndef WH_RECORD_FILE_ID_H
#define WH_RECORD_FILE_ID_H

#include "util/buf.h"

enum { WH_FILE_ID_SIZE = 64 };

void wh_file_id_format(char out[WH_FILE_ID_SIZE], int64_t time_ms, uint64_t counter,
                       uint64_t writer);

/* Offsets into a name that holds an id. */
typedef struct wh_file_name {
    size_t id_end; /* before any "_rN" */
    size_t rest;   /* after it */
    unsigned renames;
} wh_file_name;

/* Looks at the last component of `path`. False if that holds no id. */
bool wh_file_name_parse(wh_file_name *out, const char *path);
/* `path` as it is after so many renames, or NULL if memory runs out. */
char *wh_file_name_with(const char *path, const wh_file_name *name, unsigned renames);

#endif
