/* Hadoop's configuration, and our own whdfs.* settings within it. */
#ifndef WHDFS_CONFIG_H
#define WHDFS_CONFIG_H

#include <whdfs/common.h>

/* Any number of threads may read one, if none changes it meanwhile. */
typedef struct whdfs_config whdfs_config;

/* Holds only the defaults. */
WHDFS_API int whdfs_config_new(whdfs_config **out, whdfs_error *err);

/*
 * Reads the site files in `dir`, then the WHDFS_* variables. With NULL, the
 * directory is found as Hadoop finds it, else /etc/hadoop/conf if that exists.
 */
WHDFS_API int whdfs_config_load(whdfs_config **out, const char *dir, whdfs_error *err);

WHDFS_API void whdfs_config_free(whdfs_config *config);

/* As Hadoop's -conf: beats earlier files, but not their final keys. */
WHDFS_API int whdfs_config_add_file(whdfs_config *config, const char *path, whdfs_error *err);

/* As Hadoop's -D: beats everything. */
WHDFS_API int whdfs_config_set(whdfs_config *config, const char *key, const char *value,
                               whdfs_error *err);

/* The value with ${...} expanded and the ends trimmed, or NULL if it has none. */
WHDFS_API int whdfs_config_get(char **out, const whdfs_config *config, const char *key,
                               whdfs_error *err);

#endif
