/* Spreads whole records over files, names those, and announces each commit. It has no thread. */
#ifndef WH_INGEST_ROLLER_H
#define WH_INGEST_ROLLER_H

#include "ingest/segment.h"

#include <whdfs/writer.h>

typedef struct wh_roller {
    whdfs_writer_options options; /* without its strings, and with defaults filled in */
    size_t record_size;
    wh_place dir;
    char *uri_prefix; /* for notices, if the caller named the cluster */
    char *name_pattern;
    char *type;
    wh_series series;

    uint64_t writer_id;
    uint64_t file_count;
    int64_t last_name_ms;

    wh_segment file; /* its path is NULL between files */
    char *final_path;
    int64_t roll_at_ms; /* WHDFS_FOREVER between files */
    int64_t records_in_file;
    int64_t records_stored;
} wh_roller;

/* `roller` is zeroed, and must be freed after a failure too. */
int wh_roller_open(wh_roller *roller, whdfs_client *client, const char *dir, size_t record_size,
                   const whdfs_writer_options *options, whdfs_error *err);
int wh_roller_store(wh_roller *roller, const char *records, size_t size, whdfs_error *err);
/* The room that the then current file will have once these records are stored. */
int64_t wh_roller_room_after(const wh_roller *roller, const char *records, size_t size);
/* Finishes the current file, if there is one. */
int wh_roller_roll(wh_roller *roller, whdfs_error *err);
void wh_roller_free(wh_roller *roller);

#endif
