/* A file's contents as `hdfs dfs -text` prints them. See docs/text.md. */
#ifndef WHDFS_TEXT_H
#define WHDFS_TEXT_H

#include <whdfs/stream.h>

typedef struct whdfs_text whdfs_text;

/*
 * Compressed files are expanded, SequenceFiles and Avro containers become one
 * line for each record, and any other file is passed on as it is. `open_flags`
 * are those of whdfs_open.
 */
WHDFS_API int whdfs_text_open(whdfs_text **out, whdfs_client *client, const char *path,
                              unsigned open_flags, whdfs_error *err);

/* The same for an input from which nothing has been read. It is borrowed: close it afterwards. */
WHDFS_API int whdfs_text_of_input(whdfs_text **out, whdfs_input *input, whdfs_error *err);

/*
 * Reads at least one byte, or none at the end. The end is reported only if the
 * whole file was well formed and passed the checks of whdfs_read; a damaged or
 * cut-off file gives the text before the fault, and then WHDFS_ECORRUPT. After a
 * failure, every read reports the same failure.
 */
WHDFS_API int whdfs_text_read(size_t *count, whdfs_text *text, void *buffer, size_t size,
                              whdfs_error *err);

WHDFS_API void whdfs_text_close(whdfs_text *text);

#endif
