#include "util/process.h"
#include "webhdfs/call.h"
#include "webhdfs/reply.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int ask(cJSON **reply, wh_webhdfs *server, wh_op op, const char *path, whdfs_error *err)
{
    return wh_call_run(reply, &(wh_call){.server = server, .op = op, .path = path}, err);
}

int wh_webhdfs_stat(whdfs_status *out, wh_buf *names, wh_webhdfs *server, const char *path,
                    whdfs_error *err)
{
    cJSON *reply;
    int rc = ask(&reply, server, WH_OP_STAT, path, err);

    if (!rc && !(rc = wh_json_status(out, wh_json_get(reply, "FileStatus"), err)))
        rc = wh_status_keep_names(out, names, err);
    cJSON_Delete(reply);
    return rc;
}

int wh_webhdfs_checksum(whdfs_checksum *out, wh_webhdfs *server, const char *path, whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_CHECKSUM, .path = path, .is_small = true};
    cJSON *reply;
    int rc = wh_call_run(&reply, &call, err);
    const cJSON *sum = wh_json_get(reply, "FileChecksum");
    const char *algorithm = wh_json_text(sum, "algorithm");
    const char *hex = wh_json_text(sum, "bytes");
    /* The hex is longer than this: Hadoop sends the whole of a padded buffer. */
    int64_t length = wh_json_number(sum, "length", -1);

    if (!rc && (!algorithm || !hex || length < 0 || (uint64_t)length >= sizeof(out->hex) / 2))
        rc = wh_reply_malformed(err, "checksum");
    if (!rc) {
        snprintf(out->algorithm, sizeof(out->algorithm), "%s", algorithm);
        snprintf(out->hex, sizeof(out->hex), "%.*s", (int)length * 2, hex);
    }
    cJSON_Delete(reply);
    return rc;
}

int wh_webhdfs_summary(whdfs_summary *out, wh_webhdfs *server, const char *path, whdfs_error *err)
{
    cJSON *reply;
    int rc = ask(&reply, server, WH_OP_SUMMARY, path, err);
    const cJSON *summary = wh_json_get(reply, "ContentSummary");

    *out = (whdfs_summary){
        .length = wh_json_number(summary, "length", -1),
        .files = wh_json_amount(summary, "fileCount"),
        .directories = wh_json_amount(summary, "directoryCount"),
        .space_used = wh_json_number(summary, "spaceConsumed", 0),
        .quota = wh_json_number(summary, "quota", -1),
        .space_quota = wh_json_number(summary, "spaceQuota", -1),
        .snapshot_length = wh_json_number(summary, "snapshotLength", -1),
        .snapshot_files = wh_json_number(summary, "snapshotFileCount", -1),
        .snapshot_directories = wh_json_number(summary, "snapshotDirectoryCount", -1),
        .snapshot_space_used = wh_json_number(summary, "snapshotSpaceConsumed", -1),
    };
    if (!rc && (out->length < 0 || out->files < 0 || out->directories < 0))
        rc = wh_reply_malformed(err, "content summary");
    cJSON_Delete(reply);
    return rc;
}

int wh_webhdfs_defaults(wh_server_defaults *out, wh_webhdfs *server, whdfs_error *err)
{
    enum { STOCK_BLOCK_SIZE = 128 << 20, STOCK_BYTES_PER_CRC = 512, CRC32_TYPE = 1 };
    const cJSON *defaults;
    cJSON *reply;
    bool is_known;
    int rc;

    wh_process_lock();
    is_known = server->has_defaults;
    *out = server->defaults;
    wh_process_unlock();
    if (is_known)
        return WHDFS_OK;
    if ((rc = ask(&reply, server, WH_OP_DEFAULTS, "/", err)) && rc != WHDFS_ENOTSUP)
        return rc;
    defaults = wh_json_get(reply, "FsServerDefaults");
    *out = (wh_server_defaults){
        .block_size = wh_json_number(defaults, "blockSize", STOCK_BLOCK_SIZE),
        .bytes_per_crc = wh_json_number(defaults, "bytesPerChecksum", STOCK_BYTES_PER_CRC),
        .trash_interval_minutes = wh_json_number(defaults, "trashInterval", -1),
        .is_crc32 = wh_json_number(defaults, "checksumType", 0) == CRC32_TYPE,
    };
    cJSON_Delete(reply);
    if (out->block_size <= 0 || out->bytes_per_crc <= 0 || out->bytes_per_crc > INT32_MAX)
        return wh_reply_malformed(err, "server defaults");
    wh_process_lock();
    server->defaults = *out;
    server->has_defaults = true;
    wh_process_unlock();
    return WHDFS_OK;
}

static int read_blocks(whdfs_block **out, size_t *count, const cJSON *blocks, whdfs_error *err)
{
    int64_t end = 0;

    if (!cJSON_IsArray(blocks))
        return wh_reply_malformed(err, "block list");
    if (!(*out = calloc((size_t)cJSON_GetArraySize(blocks) + 1, sizeof(**out))))
        return wh_no_memory(err);
    for (const cJSON *block = blocks->child; block; block = block->next) {
        int64_t length = wh_json_number(wh_json_get(block, "block"), "numBytes",
                                        wh_json_number(block, "length", 0));
        int replicas = cJSON_GetArraySize(wh_json_get(block, "locations")) +
                       cJSON_GetArraySize(wh_json_get(block, "hosts"));

        if (length > 0 && length < INT64_MAX - end) {
            (*out)[(*count)++] = (whdfs_block){end, length, (size_t)replicas};
            end += length;
        }
    }
    return WHDFS_OK;
}

int wh_webhdfs_blocks(whdfs_block **out, size_t *count, wh_webhdfs *server, const char *path,
                      whdfs_error *err)
{
    const cJSON *blocks;
    cJSON *reply;
    int rc;

    *out = nullptr;
    *count = 0;
    /* Every NameNode has the first op; HttpFS may have only the second. */
    rc = ask(&reply, server, WH_OP_LOCATED_BLOCKS, path, err);
    blocks = wh_json_get(wh_json_get(reply, "LocatedBlocks"), "locatedBlocks");
    if (rc == WHDFS_ENOTSUP) {
        rc = ask(&reply, server, WH_OP_BLOCK_LOCATIONS, path, err);
        blocks = wh_json_get(wh_json_get(reply, "BlockLocations"), "BlockLocation");
    }
    if (!rc)
        rc = read_blocks(out, count, blocks, err);
    cJSON_Delete(reply);
    return rc;
}

int wh_webhdfs_block_ends(int64_t **ends, size_t *count, wh_webhdfs *server, const char *path,
                          whdfs_error *err)
{
    whdfs_block *blocks;
    int rc = wh_webhdfs_blocks(&blocks, count, server, path, err);

    *ends = nullptr;
    if (!rc && !(*ends = calloc(*count + 1, sizeof(**ends))))
        rc = wh_no_memory(err);
    for (size_t i = 0; !rc && i < *count; i++)
        (*ends)[i] = blocks[i].offset + blocks[i].length;
    free(blocks);
    return rc;
}

int wh_webhdfs_is_open(bool *is_open, wh_webhdfs *server, const char *path, whdfs_error *err)
{
    wh_call call = {.server = server, .op = WH_OP_LOCATED_BLOCKS, .path = path};
    const cJSON *flag;
    cJSON *reply;
    int rc;

    wh_call_number(&call, "length", 1);
    rc = wh_call_run(&reply, &call, err);
    flag = wh_json_get(wh_json_get(reply, "LocatedBlocks"), "isUnderConstruction");
    *is_open = cJSON_IsTrue(flag);
    if (!rc && !cJSON_IsBool(flag))
        rc = wh_reply_malformed(err, "block list");
    cJSON_Delete(reply);
    return rc;
}
