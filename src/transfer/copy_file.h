/* One file through the copy engine: read, draft, verify, publish, with fresh attempts. */
#ifndef WH_TRANSFER_COPY_FILE_H
#define WH_TRANSFER_COPY_FILE_H

#include "transfer/draft.h"

typedef struct wh_file_copy {
    wh_place from;
    whdfs_status status; /* of the source; kept up to date if that changes */
    wh_draft_plan to;    /* its length is worked out here */
    void (*on_progress)(int64_t more_bytes, void *context);
    void *context;

    int64_t copied;
    bool is_source_at_fault;
    bool is_name_at_fault; /* the server refuses the target's name */
} wh_file_copy;

/* An error holds the cause alone. */
int wh_copy_file(wh_file_copy *copy, whdfs_error *err);

#endif
