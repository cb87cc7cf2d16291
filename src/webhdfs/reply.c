#include "webhdfs/reply.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FAILURE_BODY_LIMIT = 1 << 20, SHOWN_MESSAGE_LIMIT = 1200 };

/*
 * The first row that fits decides; the HTTP status says little. A DataNode or HttpFS
 * that relays a NameNode's failure may lose its name, so some rows look at the message.
 */
static const struct failure_kind {
    const char *exception; /* NULL fits any */
    const char *phrase;    /* likewise */
    int code;
} failure_kinds[] = {
    {"FileNotFoundException", "Path is not a file", WHDFS_EISDIR},
    {"FileNotFoundException", nullptr, WHDFS_ENOENT},
    {"FileAlreadyExistsException", nullptr, WHDFS_EEXIST},
    {"ParentNotDirectoryException", nullptr, WHDFS_ENOTDIR},
    {"PathIsNotDirectoryException", nullptr, WHDFS_ENOTDIR},
    {"PathIsNotEmptyDirectoryException", nullptr, WHDFS_ENOTEMPTY},
    {"AccessControlException", "(is not a directory)", WHDFS_ENOTDIR},
    {"AccessControlException", nullptr, WHDFS_EACCES},
    {"SnapshotAccessControlException", nullptr, WHDFS_EACCES},
    {"AuthorizationException", nullptr, WHDFS_EACCES},
    {"NSQuotaExceededException", nullptr, WHDFS_ENOSPC},
    {"DSQuotaExceededException", nullptr, WHDFS_ENOSPC},
    {"QuotaByStorageTypeExceededException", nullptr, WHDFS_ENOSPC},
    {"MaxDirectoryItemsExceededException", nullptr, WHDFS_ENOSPC},
    {"PathComponentTooLongException", nullptr, WHDFS_EINVAL},
    {"InvalidPathException", nullptr, WHDFS_EINVAL},
    {"SafeModeException", nullptr, WHDFS_ESAFEMODE},
    {"StandbyException", nullptr, WHDFS_EAGAIN},
    {"ObserverRetryOnActiveException", nullptr, WHDFS_EAGAIN},
    {"RetriableException", "Name node is in safe mode", WHDFS_ESAFEMODE},
    {"RetriableException", nullptr, WHDFS_EAGAIN},
    {"NotReplicatedYetException", nullptr, WHDFS_EAGAIN},
    {"AlreadyBeingCreatedException", nullptr, WHDFS_EBUSY},
    {"RecoveryInProgressException", nullptr, WHDFS_EBUSY},
    {"UnsupportedOperationException", nullptr, WHDFS_ENOTSUP},
    {"QueryParamException", nullptr, WHDFS_ENOTSUP},
    {"IllegalArgumentException", "webhdfs parameter \"op\"", WHDFS_ENOTSUP},
    {"IllegalArgumentException", "UnknownHostException", WHDFS_ENETWORK},
    {"IllegalArgumentException", nullptr, WHDFS_EINVAL},
    {"HadoopIllegalArgumentException", nullptr, WHDFS_EINVAL},
    {"SecurityException", "StandbyException", WHDFS_EAGAIN},
    {"SecurityException", nullptr, WHDFS_EAUTH},
    {"AuthenticationException", nullptr, WHDFS_EAUTH},
    {"InvalidToken", nullptr, WHDFS_EAUTH},
    {nullptr, "lease is currently owned by", WHDFS_EBUSY},
    {nullptr, "already the current lease holder", WHDFS_EBUSY},
    {nullptr, "recovery is in progress", WHDFS_EBUSY},
    {nullptr, "is under construction", WHDFS_EBUSY},
    {nullptr, "Failed to replace a bad datanode", WHDFS_ENOTSUP},
    {nullptr, "Append on EC file", WHDFS_ENOTSUP},
    {nullptr, "must both be directories", WHDFS_EEXIST},
    {nullptr, "File does not exist", WHDFS_ENOENT},
    {nullptr, "Path is not a file", WHDFS_EISDIR},
    {nullptr, "Cannot append to directory", WHDFS_EEXIST},
    {nullptr, "Cannot truncate file with striped block", WHDFS_ENOTSUP},
    {nullptr, "Modification on a read-only snapshot", WHDFS_EACCES},
    {"RemoteException", "concat: ", WHDFS_EINVAL},
    {"RemoteException", "concat can not be called", WHDFS_EINVAL},
    {"RemoteException", "Source file ", WHDFS_EINVAL},
    {"RemoteException", "is a reserved name", WHDFS_EINVAL},
    {"RemoteException", "The XAttr is too big", WHDFS_EINVAL},
    {nullptr, "Permission denied: user=", WHDFS_EACCES},
    {nullptr, "Name node is in safe mode", WHDFS_ESAFEMODE},
    {nullptr, "maximum path component name limit", WHDFS_EINVAL},
    {nullptr, "Pathname too long", WHDFS_EINVAL},
    {nullptr, "The directory item limit", WHDFS_ENOSPC},
    {nullptr, "not sufficiently replicated", WHDFS_EAGAIN},
    {nullptr, "Failed to find datanode", WHDFS_EAGAIN},
    {nullptr, "out of the range [0, ", WHDFS_ECHANGED},
};

static int code_of(const char *exception, const char *message)
{
    for (size_t i = 0; i < WH_COUNT(failure_kinds); i++) {
        const struct failure_kind *kind = &failure_kinds[i];

        if ((!kind->exception || strcmp(exception, kind->exception) == 0) &&
            (!kind->phrase || strstr(message, kind->phrase)))
            return kind->code;
    }
    return WHDFS_EIO;
}

/* The rest is a stack trace. */
static int first_line(const char *text)
{
    return (int)WH_MIN(strcspn(text, "\r\n"), SHOWN_MESSAGE_LIMIT);
}

/* From an authentication filter, a proxy, or something that is not WebHDFS at all. */
static int foreign_failure(const char *body, int status, const char *peer, whdfs_error *err)
{
    if (status == 401 || status == 403)
        return wh_fail(err, WHDFS_EAUTH, "%s refused the login (HTTP %d)", peer, status);
    /* HttpFS's answer to a read beyond the end. */
    if (status == 500 && strstr(body, "java.io.EOFException"))
        return wh_fail(err, WHDFS_ECHANGED, "the file ends before the offset");
    if (status >= 500 || status == 408 || status == 429)
        return wh_fail(err, WHDFS_ENETWORK, "%s answered HTTP %d", peer, status);
    if (strstr(body, "Hadoop IPC port"))
        return wh_fail(err, WHDFS_ECONFIG,
                       "%s is the NameNode's RPC port; use its HTTP port, usually 9870", peer);
    if (status == 400 || status == 413 || status == 414 || status == 431)
        return wh_fail(err, WHDFS_EINVAL,
                       "%s refused the request as malformed or too long (HTTP %d)", peer, status);
    return wh_fail(err, WHDFS_ECONFIG, "%s answered HTTP %d; is it a WebHDFS address?", peer,
                   status);
}

int wh_reply_classify(const char *body, int status, const char *peer, whdfs_error *err)
{
    cJSON *json = cJSON_Parse(body);
    const cJSON *remote = wh_json_get(json, "RemoteException");
    const char *exception = wh_json_text(remote, "exception");
    const char *message = wh_json_text(remote, "message");
    int rc;

    if (exception) {
        if (!message || !first_line(message))
            message = exception;
        /* HttpFS loses the name, by which libhdfs chooses its errno. */
        if (strstr(message, "Cannot truncate to a larger file size"))
            exception = "HadoopIllegalArgumentException";
        rc = code_of(exception, message);
        wh_error_set(err, rc, "%.*s", first_line(message), message);
        snprintf(err->exception, sizeof(err->exception), "%s", exception);
    } else {
        rc = foreign_failure(body, status, peer, err);
    }
    cJSON_Delete(json);
    return rc;
}

int wh_reply_failure(wh_exchange *exchange, int status, whdfs_error *err)
{
    wh_buf body = {};
    int rc = wh_exchange_read_all(&body, exchange, FAILURE_BODY_LIMIT, err);

    /* A server that refuses an upload may reset the connection right after its whole answer. */
    if (!rc || rc == WHDFS_ELIMIT || wh_ends_with(wh_buf_text(&body), "}}"))
        rc = wh_reply_classify(wh_buf_text(&body), status, wh_exchange_peer(exchange), err);
    wh_buf_free(&body);
    return wh_as_failure(rc);
}

bool wh_reply_lacks_op(const whdfs_error *err)
{
    return err->code == WHDFS_ENOTSUP && (strstr(err->message, "parameter \"op\"") ||
                                          strcmp(err->exception, "QueryParamException") == 0);
}

bool wh_reply_is_standby(const whdfs_error *err)
{
    return err->code == WHDFS_EAGAIN &&
           (strstr(err->exception, "Standby") || strstr(err->exception, "Observer") ||
            strstr(err->message, "StandbyException"));
}

const cJSON *wh_json_get(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : nullptr;
}

const char *wh_json_text(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(wh_json_get(object, name));
}

/* False if the member is there, but is no whole number. Only such a number changes `out`. */
static bool read_number(int64_t *out, const cJSON *object, const char *name)
{
    const cJSON *item = wh_json_get(object, name);
    int64_t number;

    if (!cJSON_IsNumber(item) || item->valuedouble < -0x1p63 || item->valuedouble > 0x1p63)
        return !item;
    /* The root's quota is 2^63-1, which a double rounds up. */
    number = item->valuedouble == 0x1p63 ? INT64_MAX : (int64_t)item->valuedouble;
    if ((double)number != item->valuedouble)
        return false;
    *out = number;
    return true;
}

int64_t wh_json_number(const cJSON *object, const char *name, int64_t otherwise)
{
    read_number(&otherwise, object, name);
    return otherwise;
}

int64_t wh_json_amount(const cJSON *object, const char *name)
{
    int64_t amount = wh_json_number(object, name, -1);

    return amount > INT64_C(1) << 53 ? -1 : amount;
}

static unsigned flags_of(const cJSON *json)
{
    static const struct {
        const char *name;
        unsigned flag;
    } bits[] = {{"aclBit", WHDFS_HAS_ACL},
                {"encBit", WHDFS_ENCRYPTED},
                {"ecBit", WHDFS_ERASURE_CODED},
                {"snapshotEnabled", WHDFS_SNAPSHOTTABLE}};
    unsigned flags = 0;

    for (const cJSON *item = json->child; item; item = item->next)
        for (size_t i = 0; item->type == cJSON_True && i < WH_COUNT(bits); i++)
            if (strcmp(item->string, bits[i].name) == 0)
                flags |= bits[i].flag;
    return flags;
}

static bool read_type(whdfs_status *out, const char *type)
{
    out->type = strcmp(type, "FILE") == 0        ? WHDFS_FILE
                : strcmp(type, "DIRECTORY") == 0 ? WHDFS_DIRECTORY
                                                 : WHDFS_SYMLINK;
    return out->type != WHDFS_SYMLINK || strcmp(type, "SYMLINK") == 0;
}

int wh_json_status(whdfs_status *out, const cJSON *json, whdfs_error *err)
{
    const char *type = wh_json_text(json, "type");
    const char *mode = wh_json_text(json, "permission");
    int64_t replication = 0;
    int64_t id = 0;

    *out = (whdfs_status){
        .name = wh_json_text(json, "pathSuffix"),
        .owner = wh_json_text(json, "owner"),
        .group = wh_json_text(json, "group"),
        .length = wh_json_amount(json, "length"),
    };
    if (!type || !read_type(out, type) || !mode || !*mode || mode[strspn(mode, "01234567")] ||
        !out->owner || !out->group || out->length < 0 ||
        !read_number(&out->block_size, json, "blockSize") || out->block_size < 0 ||
        !read_number(&out->modified_ms, json, "modificationTime") ||
        !read_number(&out->accessed_ms, json, "accessTime") || !read_number(&id, json, "fileId") ||
        !read_number(&replication, json, "replication") || replication < 0 ||
        replication > INT16_MAX)
        return wh_reply_malformed(err, "file status");
    out->path = out->name = out->name ? out->name : "";
    out->id = (uint64_t)id;
    out->replication = (unsigned)replication;
    out->mode = (unsigned)strtoul(mode, nullptr, 8) & 01777;
    out->flags = flags_of(json);
    return WHDFS_OK;
}
