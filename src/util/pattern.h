/* Times and the host's name in paths: %Y %y %m %d %j %H %M %S %F, %{host} and %%. */
#ifndef WH_UTIL_PATTERN_H
#define WH_UTIL_PATTERN_H

#include "util/buf.h"

#include <time.h>

/* `id` stands for %{id}, which is an error if that is NULL. */
int wh_pattern_expand(char **out, const char *pattern, const struct tm *time, const char *id,
                      whdfs_error *err);

#endif
