/* The bytes of one file: expanded if it is compressed, and chased if its writer renames it. */
#ifndef WH_READER_CONTENT_H
#define WH_READER_CONTENT_H

#include "record/codec.h"
#include "transfer/source.h"

/* Set `place` and `status`, and zero the rest. */
typedef struct wh_content {
    wh_place place; /* its path is owned, and NULL when no file is open */
    whdfs_status status;
    wh_source source;
    bool is_adopted; /* the source is open on the whole file already */
    bool wants_check;
    bool is_checked;  /* so the file was closed, and its end is the real one */
    bool wants_lanes; /* and has not asked for them */
    wh_feed stored;
    const wh_codec *codec;
    wh_expander *expander;
} wh_content;

/* A negative `end` is the end of the file. A whole file is verified, unless it `may_stop` early. */
void wh_content_open(wh_content *content, int64_t offset, int64_t end, bool may_stop);
/* Before opening: takes the source of another content, which was opened on all of this file. */
void wh_content_adopt(wh_content *content, wh_content *early);
/* Fetches the first bytes of the range into `stored`, and finds the codec if it starts the file. */
int wh_content_detect(wh_content *content, bool is_text, whdfs_error *err);
/* A wh_pull, whose context is the content. */
int wh_content_read(size_t *count, void *context, void *buffer, size_t size, whdfs_error *err);
/* Whether the rolling writer named it. */
bool wh_content_is_rolled(const wh_content *content);
/* After its end: WHDFS_OK if that was final, and WHDFS_END if more is there, or may come. */
int wh_content_confirm_end(wh_content *content, whdfs_error *err);
/* Keeps the place and status, so it can be opened again. */
void wh_content_close(wh_content *content);

#endif
