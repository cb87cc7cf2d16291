/* The records in one range of one file. */
#ifndef WH_READER_FILE_RECORDS_H
#define WH_READER_FILE_RECORDS_H

#include "record/framing.h"
#include "transfer/source.h"

#include <whdfs/reader.h>

/* What bytes after the last whole record mean. */
typedef enum wh_tail {
    WH_TAIL_MAY_GROW, /* the rest is still to come */
    WH_TAIL_IS_FINAL, /* unless the file turns out to be open */
    WH_TAIL_IS_WRONG  /* a notice promised whole records */
} wh_tail;

/* Starts zeroed, and can be used for one file after another. */
typedef struct wh_file_records {
    wh_place place; /* its path is owned, and NULL when no file is open */
    whdfs_status status;
    wh_source source;
    wh_framer framer;
    wh_tail tail;
    int64_t start;
    int64_t offset; /* of the next record */
    bool is_drained;
} wh_file_records;

/* Set `place`, `status` and `tail` first. A negative `end` is the end of the file. */
void wh_file_records_start(wh_file_records *file, size_t record_size, int64_t offset, int64_t end);
/* Fills all of the record but its path. WHDFS_END after the last. */
int wh_file_records_next(whdfs_record *record, wh_file_records *file, whdfs_error *err);
void wh_file_records_stop(wh_file_records *file);
void wh_file_records_free(wh_file_records *file);

#endif
