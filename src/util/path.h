/* Paths and URIs as text. Functions that allocate give NULL when memory runs out. */
#ifndef WH_UTIL_PATH_H
#define WH_UTIL_PATH_H

#include "util/buf.h"

/* Spans of the text that was split. A part that is absent has length 0. */
typedef struct wh_uri {
    const char *scheme;
    size_t scheme_length;
    const char *authority;
    size_t authority_length;
    const char *path; /* the rest of the text */
} wh_uri;

/* As in Hadoop, a colon before the first slash ends a scheme. */
wh_uri wh_uri_split(const char *text);
bool wh_uri_has_scheme(const wh_uri *uri, const char *scheme);

/* What goes between `dir` and a name in it: "/", or nothing. */
const char *wh_path_separator(const char *dir);
char *wh_path_join(const char *dir, const char *name);
/* Points into `path`, which has no trailing slash. */
const char *wh_path_name(const char *path);
/* The parent of "/" is "/", and of a bare name ".". */
char *wh_path_parent(const char *path);
/* `path` as seen from the absolute `base`, with ".", ".." and extra slashes folded. */
char *wh_path_fold(const char *base, const char *path);
/* Whether `path` is `dir` or below it. Both are folded. */
bool wh_path_is_within(const char *path, const char *dir);

/* Why HDFS would refuse or alter this path, or NULL if it is legal. */
const char *wh_path_hdfs_problem(const char *path);

#endif
