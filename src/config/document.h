/* The bytes of a config file, made ready for the XML parser. */
#ifndef WH_CONFIG_DOCUMENT_H
#define WH_CONFIG_DOCUMENT_H

#include "util/buf.h"

#include <sys/types.h>

typedef struct wh_document {
    wh_buf bytes;         /* without a byte order mark or leading blanks */
    const char *encoding; /* NULL if the XML declaration decides */
    unsigned long skipped_lines;
    dev_t device;
    ino_t inode;
} wh_document;

/* Takes the file's size from `budget`; past that it is WHDFS_ELIMIT. Free `out` either way. */
int wh_document_read(wh_document *out, const char *path, size_t *budget, whdfs_error *err);
/* Turns the bytes from `encoding` into UTF-8. */
int wh_document_convert(wh_document *document, const char *encoding, whdfs_error *err);
void wh_document_free(wh_document *document);

/* The local path that a file name, href or system ID names. Any URL but file: is WHDFS_ECONFIG. */
int wh_document_path(char **out, const char *reference, whdfs_error *err);

#endif
