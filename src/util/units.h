/* Numbers, sizes, durations and lists as text. Parsers take trimmed text, and ignore the locale. */
#ifndef WH_UTIL_UNITS_H
#define WH_UTIL_UNITS_H

#include "util/buf.h"

/* Drops spaces and control characters from both ends, as Java's trim does. Returns `text`. */
char *wh_trim(char *text);
/* Adds the trimmed items of a comma list, leaving out empty ones. `text` may be NULL. */
int wh_split_list(wh_strings *items, const char *text, whdfs_error *err);

/* "true" or "false", in any case. */
bool wh_parse_bool(bool *out, const char *text);
/* Decimal digits only. */
bool wh_parse_count(int64_t *out, const char *text);
/* Such as 64M, 64mb, 64MiB or 1.5G, all powers of 1024. A fraction of a byte rounds up. */
bool wh_parse_size(int64_t *out, const char *text);
/* Such as 250ms, 1.5h, 5 (seconds) or forever. A fraction of a millisecond rounds up. */
bool wh_parse_duration(int64_t *out_ms, const char *text);

/* Hadoop's forms, which take no fractions. A long may be hexadecimal. */
bool wh_parse_hadoop_long(int64_t *out, const char *text);
bool wh_parse_hadoop_size(int64_t *out, const char *text);
/* A bare number is in milliseconds. */
bool wh_parse_hadoop_duration(int64_t *out_ms, const char *text);
/* Octal, or symbolic, which names the bits to keep. */
bool wh_parse_hadoop_umask(int64_t *out, const char *text);

#endif
