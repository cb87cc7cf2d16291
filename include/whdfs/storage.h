/* The state of a cluster's storage. `path` picks the cluster. */
#ifndef WHDFS_STORAGE_H
#define WHDFS_STORAGE_H

#include <whdfs/files.h>

/* In bytes, with replicas. */
typedef struct whdfs_capacity {
    int64_t total;
    int64_t used;
    int64_t available;
} whdfs_capacity;

WHDFS_API int whdfs_get_capacity(whdfs_capacity *out, whdfs_client *client, const char *path,
                                 whdfs_error *err);

/* Whether the NameNode refuses all changes for now. */
WHDFS_API int whdfs_in_safe_mode(bool *out, whdfs_client *client, const char *path,
                                 whdfs_error *err);

typedef enum whdfs_storage_type {
    WHDFS_RAM_DISK,
    WHDFS_SSD,
    WHDFS_DISK,
    WHDFS_ARCHIVE,
    WHDFS_PROVIDED,
    WHDFS_NVDIMM,
    WHDFS_STORAGE_TYPES
} whdfs_storage_type;

/* "SSD" for WHDFS_SSD, and so on; NULL past the last. */
WHDFS_API const char *whdfs_storage_type_name(int type);

typedef struct whdfs_quota {
    int64_t limit; /* -1 if there is none */
    int64_t used;
} whdfs_quota;

typedef struct whdfs_quotas {
    whdfs_quota names;
    whdfs_quota space;
    whdfs_quota types[16]; /* by whdfs_storage_type, with room for more */
} whdfs_quotas;

/* Of the directory `path`. Where a quota is set, this is far cheaper than a summary. */
WHDFS_API int whdfs_get_quotas(whdfs_quotas *out, whdfs_client *client, const char *path,
                               whdfs_error *err);

/* Such as "RS-6-3-1024k"; empty unless the status has WHDFS_ERASURE_CODED. Free it with whdfs_free.
 */
WHDFS_API int whdfs_get_ec_policy(char **out, whdfs_client *client, const char *path,
                                  whdfs_error *err);

typedef struct whdfs_block {
    int64_t offset;
    int64_t length;
    size_t replicas; /* that the NameNode knows of now */
} whdfs_block;

/* The blocks of a file, in order. Free the array with whdfs_free. */
WHDFS_API int whdfs_get_blocks(whdfs_block **out, size_t *count, whdfs_client *client,
                               const char *path, whdfs_error *err);

#endif
