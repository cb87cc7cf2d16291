/* What Hadoop 3.4's jars would supply: defaults and deprecated names. */
#include "config/store.h"

#include <string.h>

typedef struct pair {
    const char *key;
    const char *value;
} pair;

static const pair deprecated[] = {
    {"dfs.block.size", "dfs.blocksize"},
    {"dfs.federation.nameservices", "dfs.nameservices"},
    {"dfs.http.address", "dfs.namenode.http-address"},
    {"dfs.https.address", "dfs.namenode.https-address"},
    {"dfs.https.client.keystore.resource", "dfs.client.https.keystore.resource"},
    {"dfs.https.need.client.auth", "dfs.client.https.need-auth"},
    {"dfs.umaskmode", "fs.permissions.umask-mode"},
    {"fs.default.name", "fs.defaultFS"},
    {"io.bytes.per.checksum", "dfs.bytes-per-checksum"},
};

static const pair defaults[] = {
    {"dfs.blocksize", "134217728"},
    {"dfs.http.policy", "HTTP_ONLY"},
    {"dfs.namenode.http-address", "0.0.0.0:9870"},
    {"dfs.namenode.https-address", "0.0.0.0:9871"},
    {"dfs.replication", "3"},
    {"dfs.user.home.dir.prefix", "/user"},
    {"dfs.webhdfs.socket.connect-timeout", "60s"},
    {"dfs.webhdfs.socket.read-timeout", "60s"},
    {"fs.defaultFS", "file:///"},
    {"fs.permissions.umask-mode", "022"},
    {"fs.trash.interval", "0"},
    {"hadoop.shell.safely.delete.limit.num.files", "100"},
};

static const char *look_up(const pair *pairs, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(pairs[i].key, key) == 0)
            return pairs[i].value;
    return NULL;
}

const char *wh_current_key(const char *key)
{
    const char *current = look_up(deprecated, WH_COUNT(deprecated), key);

    return current ? current : key;
}

const char *wh_default_value(const char *key)
{
    const whdfs_setting *setting;

    if (!wh_starts_with(key, WH_OUR_PREFIX))
        return look_up(defaults, WH_COUNT(defaults), key);
    for (size_t i = 0; (setting = whdfs_setting_at(i)); i++)
        if (strcmp(setting->key, key) == 0)
            return setting->default_value;
    return NULL;
}

const char *wh_default_key_at(size_t index)
{
    const whdfs_setting *setting;

    if (index < WH_COUNT(defaults))
        return defaults[index].key;
    setting = whdfs_setting_at(index - WH_COUNT(defaults));
    return setting ? setting->key : NULL;
}
