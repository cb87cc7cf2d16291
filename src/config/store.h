/* The inside of a whdfs_config, for the files of this folder. */
#ifndef WH_CONFIG_STORE_H
#define WH_CONFIG_STORE_H

#include "util/buf.h"

#include <whdfs/config.h>

#include <limits.h>

#define WH_DEFAULT_FS "fs.defaultFS"
#define WH_OUR_PREFIX "whdfs."

/* The most that one load reads, includes and all, and the longest expanded value. */
enum { WH_CONFIG_MAX_MIB = 8, WH_CONFIG_MAX_SIZE = WH_CONFIG_MAX_MIB << 20 };

/* A higher layer wins. Each added file is one layer above the last. */
enum {
    WH_LAYER_DEFAULT,
    WH_LAYER_SITE,
    WH_LAYER_ENVIRONMENT = INT_MAX - 1,
    WH_LAYER_COMMAND_LINE = INT_MAX
};

typedef struct wh_value {
    const char *text; /* as written; NULL if there is none */
    const char *source;
    int layer;
    struct wh_value *below; /* what this one hides, from a lower layer */
} wh_value;

typedef struct wh_entry {
    const char *key;
    wh_value *value; /* NULL for a key that is only final */
    bool final;
} wh_entry;

struct whdfs_config {
    wh_entry **entries;
    size_t count;
    void *index; /* a tsearch tree of the entries */
    wh_strings sources;
    char *dir; /* of the site files, or NULL */
    int added_files;
};

/* store.c */

/* Stores a copy of `value`, whose text may be NULL. A file cannot change a final key. */
int wh_config_put(whdfs_config *config, const char *key, wh_value value, bool final,
                  whdfs_error *err);
/* NULL if nothing but a default speaks of `key`. */
const wh_entry *wh_config_entry(const whdfs_config *config, const char *key);
/* The value that wins, which may be the default. */
wh_value wh_config_find(const whdfs_config *config, const char *key);

/* defaults.c */

/* The present name of a key that may be deprecated. */
const char *wh_current_key(const char *key);
const char *wh_default_value(const char *key);
/* NULL past the end. */
const char *wh_default_key_at(size_t index);

/* expand.c */

/* `text`, a value of `key`, expanded and trimmed. NULL gives NULL. */
int wh_config_expand(char **out, const whdfs_config *config, const char *key, const char *text,
                     whdfs_error *err);
/* The same, and adds the name in each reference that it follows to `used`. */
int wh_config_expand_traced(char **out, wh_strings *used, const whdfs_config *config,
                            const char *key, const char *text, whdfs_error *err);

/* system.c */

/* NULL if the variable is unset or empty. */
const char *wh_environment(const char *name);
/* What Java would have as this system property, or NULL. */
int wh_system_property(char **out, const char *name, whdfs_error *err);

/* typed.c */

/* Says that `text`, the value of `key`, is not in the `expected` form. `config` may be NULL. */
int wh_bad_value(const whdfs_config *config, const char *key, const char *text,
                 const char *expected, whdfs_error *err);
/* Leaves `out` alone if the key has no value. */
int wh_config_get_number(int64_t *out, const whdfs_config *config, const char *key,
                         bool (*parse)(int64_t *, const char *), const char *expected,
                         whdfs_error *err);

/* settings.c */

/* Whether `key` is one of our settings and `text` suits it. */
int wh_setting_check(const char *key, const char *text, whdfs_error *err);

#endif
