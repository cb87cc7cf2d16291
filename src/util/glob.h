/* Hadoop's pattern syntax: * ? [a-c] [^a] [!a] {a,b} \x, on UTF-8 characters. */
#ifndef WH_UTIL_GLOB_H
#define WH_UTIL_GLOB_H

#include "util/error.h"

typedef struct wh_glob wh_glob;

/* A malformed pattern is WHDFS_EINVAL. */
int wh_glob_new(wh_glob **out, const char *pattern, whdfs_error *err);
/* Matches the whole text. No wildcard matches a slash. */
bool wh_glob_matches(const wh_glob *glob, const char *text);
void wh_glob_free(wh_glob *glob);

#endif
