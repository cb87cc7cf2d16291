/* The table of our own settings, from which their flags, variables and help all come. */
#include "config/settings.h"

#include "config/host_map.h"
#include "config/store.h"
#include "util/descriptors.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE_FORM "a size such as 512K, 64M or 1.5G"
#define TIME_FORM "a time such as 250ms, 5s, 10m, 1.5h or 7d"

typedef enum kind { BOOLEAN, COUNT, SIZE, TIME, TEXT } kind;

typedef struct row {
    whdfs_setting about;
    kind kind;
    size_t offset;
    int64_t min;
    int64_t max; /* a time may be "forever" only if this is WHDFS_FOREVER */
} row;

#define AT(field) offsetof(wh_settings, field)
#define NOT_KEPT SIZE_MAX
/* Far enough from overflow that clocks and offsets can be added. */
static constexpr int64_t MAX_TIME = INT64_C(36500) * 86400000;
static constexpr int64_t MAX_SIZE = INT64_C(1) << 60;

/* clang-format off */
static const row rows[] = {
    {{"whdfs.verify", nullptr, "true",
      "Compare each copy with the server's checksum before it gets its name"},
     BOOLEAN, AT(verify), 0, 0},
    {{"whdfs.workers", "N", "8", "How many files are copied at once, up to 256; unless it is set, dfs goes by the link"},
     COUNT, AT(workers), 1, 256},
    {{"whdfs.requests", "N", "64",
      "The most listings or other small requests in flight, up to 256; fewer if the server slows, or `ulimit -n` is low"},
     COUNT, AT(requests), 1, 256},
    {{"whdfs.retry.attempts", "N", "6", "How many times a request is tried"},
     COUNT, AT(retry_attempts), 1, 1000000},
    {{"whdfs.retry.delay", "TIME", "100ms", "The wait before the first retry, which then doubles"},
     TIME, AT(retry_delay_ms), 0, MAX_TIME},
    {{"whdfs.retry.max-delay", "TIME", "15s", "The longest wait between two tries"},
     TIME, AT(retry_max_delay_ms), 0, MAX_TIME},
    {{"whdfs.failover.timeout", "TIME", "60s",
      "How long to wait while NameNodes answer, but none is active; may be forever"},
     TIME, AT(failover_timeout_ms), 0, WHDFS_FOREVER},
    {{"whdfs.datanode.map", "FROM=TO,...", nullptr,
      "Where to dial for DataNodes that cannot be reached by their own names"},
     TEXT, AT(datanode_map), 0, 0},
    {{"whdfs.datanode.shortcuts", nullptr, "true",
      "Send small transfers straight to a DataNode that the NameNode has just named"},
     BOOLEAN, AT(takes_shortcuts), 0, 0},
    {{"whdfs.lease.timeout", "TIME", "10s", "How long to wait for a file left open to be closed"},
     TIME, AT(lease_timeout_ms), 0, MAX_TIME},
    {{"whdfs.temp.max-age", "TIME", "1d",
      "Remove abandoned temporary files older than this; may be forever"},
     TIME, AT(temp_max_age_ms), 1, WHDFS_FOREVER},
    {{"whdfs.bwlimit", "RATE", nullptr,
      "The most bytes per second that all transfers together send, or receive, such as 5M"},
     SIZE, AT(bwlimit), 0, MAX_SIZE},
    {{"whdfs.streams", "N", nullptr,
      "How many parts of one file move at once, up to 8 (default: by the link's delay)"},
     COUNT, AT(streams), 1, 8},
    {{"whdfs.part-size", "SIZE", "16M", "The least size of a part; a smaller file moves in one piece"},
     SIZE, AT(part_size), 1, MAX_SIZE},
    {{"whdfs.record.max-size", "SIZE", "64M", "The longest record that is read or written"},
     SIZE, AT(record_max_size), 1, MAX_SIZE},

    {{"whdfs.kerberos.keytab", "FILE", nullptr,
      "Log in from this keytab, with no kinit"},
     TEXT, AT(kerberos.keytab), 0, 0},
    {{"whdfs.kerberos.principal", "NAME", nullptr,
      "Whom to log in as (default: the keytab's first, or the ticket's)"},
     TEXT, AT(kerberos.principal), 0, 0},
    {{"whdfs.kerberos.ticket-cache", "FILE", nullptr,
      "Without a keytab, use the tickets here (default: $KRB5CCNAME, or the system's place)"},
     TEXT, AT(kerberos.ticket_cache), 0, 0},
    {{"whdfs.token.file", "FILE", nullptr,
      "Files of delegation tokens, with commas; as -tokenCacheFile"},
     TEXT, AT(token_file), 0, 0},
    {{"whdfs.tls.ca", "FILE", nullptr,
      "Trust these CAs (default: those of ssl-client.xml, else the system's)"},
     TEXT, AT(tls.ca), 0, 0},
    {{"whdfs.tls.cert", "FILE", nullptr,
      "The client certificate, with its key"},
     TEXT, AT(tls.cert), 0, 0},
    {{"whdfs.tls.key", "FILE", nullptr,
      "The client's key in PEM, if it has a file of its own"},
     TEXT, AT(tls.key), 0, 0},
    {{"whdfs.tls.password", "TEXT", nullptr,
      "The password of those three files"},
     TEXT, AT(tls.password), 0, 0},
    {{"whdfs.gateway.user", "NAME", nullptr,
      "The user for a gateway's Basic login"},
     TEXT, AT(gateway.user), 0, 0},
    {{"whdfs.gateway.password", "TEXT", nullptr,
      "That user's password"},
     TEXT, AT(gateway.password), 0, 0},
    {{"whdfs.gateway.password-file", "FILE", nullptr,
      "A file that holds the password"},
     TEXT, AT(gateway.password_file), 0, 0},
    {{"whdfs.gateway.token", "TEXT", nullptr,
      "A Bearer token for a gateway"},
     TEXT, AT(gateway.token), 0, 0},
    {{"whdfs.gateway.token-file", "FILE", nullptr,
      "A file that holds the Bearer token"},
     TEXT, AT(gateway.token_file), 0, 0},
    {{"whdfs.gateway.secret-headers", "LINES", nullptr,
      "More headers for a gateway, one Name: value on each line"},
     TEXT, AT(gateway.headers), 0, 0},
    {{"whdfs.gateway.cleartext", nullptr, "false",
      "Let a gateway's secrets travel to another host without TLS"},
     BOOLEAN, AT(gateway.allows_cleartext), 0, 0},
    {{"whdfs.proxy", "URL", nullptr,
      "Go through this proxy: http://HOST:PORT or socks5h://HOST:PORT"},
     TEXT, AT(proxy.url), 0, 0},
    {{"whdfs.proxy.except", "HOSTS", nullptr,
      "Hosts and domains that are reached without the proxy, with commas"},
     TEXT, AT(proxy.except), 0, 0},

    {{"whdfs.upload.pending-dir", "DIR", nullptr,
      "Where batches wait on the local disk (default: SOURCE/.whdfs-pending)"},
     TEXT, AT(upload.pending_dir), 0, 0},
    {{"whdfs.upload.match", "GLOB", nullptr, "Take only the files whose names match"},
     TEXT, AT(upload.match), 0, 0},
    {{"whdfs.upload.settle", "TIME", "5s", "Take a file once it has not changed for this long"},
     TIME, AT(upload.settle_ms), 0, MAX_TIME},
    {{"whdfs.upload.keep", "TIME", "7d",
      "How long uploaded files stay on the local disk; may be 0 or forever"},
     TIME, AT(upload.keep_ms), 0, WHDFS_FOREVER},
    {{"whdfs.upload.interval", "TIME", "1m", "The least time between batches with --watch"},
     TIME, AT(upload.interval_ms), 0, MAX_TIME},
    {{"whdfs.upload.timezone", "ZONE", "UTC", "The time zone of batch names and of patterns in OUTPUT"},
     TEXT, NOT_KEPT, 0, 0},

    {{"whdfs.write.name", "PATTERN", nullptr, "The pattern of file names"},
     TEXT, AT(write.name), 0, 0},
    {{"whdfs.write.type", "NAME", nullptr, "The record type that notices give"},
     TEXT, AT(write.type), 0, 0},
    {{"whdfs.write.roll-size", "SIZE", nullptr,
      "Start a new file before one would pass this size (default: the block size)"},
     SIZE, AT(write.roll_size), 1, MAX_SIZE},
    {{"whdfs.write.roll-time", "TIME", "1h", "Start a new file after this long; may be forever"},
     TIME, AT(write.roll_time_ms), 1, WHDFS_FOREVER},
    {{"whdfs.write.flush", "TIME", "1s", "Make records readable within this time"},
     TIME, AT(write.flush_ms), 0, MAX_TIME},
    {{"whdfs.write.buffer", "SIZE", "64M", "How much may wait in memory before input is held back"},
     SIZE, AT(write.buffer_size), 1, MAX_SIZE},

    {{"whdfs.ship.interval", "TIME", "1s", "How often the files are looked at"},
     TIME, AT(ship.interval_ms), 1, MAX_TIME},
    {{"whdfs.ship.roll-size", "SIZE", nullptr,
      "The most that a file in HDFS holds, before compression (default: the block size)"},
     SIZE, AT(ship.roll_size), 1, MAX_SIZE},
    {{"whdfs.ship.roll-time", "TIME", "5m", "Finish a file this long after its first line was seen"},
     TIME, AT(ship.roll_time_ms), 0, WHDFS_FOREVER},
    {{"whdfs.ship.compress", "gzip|zstd", nullptr, "Compress the files in HDFS"},
     TEXT, AT(ship.compress), 0, 0},
    {{"whdfs.ship.charset", "NAME", nullptr, "Convert to UTF-8 from this charset, such as GBK or UTF-16"},
     TEXT, AT(ship.charset), 0, 0},
    {{"whdfs.ship.format", "text|jsonl", "text",
      "jsonl wraps each record with its host, file, offset and time"},
     TEXT, AT(ship.format), 0, 0},
    {{"whdfs.ship.fields", "NAME,...", nullptr, "Split each record into JSON fields with these names"},
     TEXT, AT(ship.fields), 0, 0},
    {{"whdfs.ship.delimiter", "TEXT", ",", "What stands between fields; may be tab or space"},
     TEXT, AT(ship.delimiter), 0, 0},
    {{"whdfs.ship.settle", "TIME", "5s",
      "A rotated file, or a record of several lines, is finished after this long unchanged"},
     TIME, AT(ship.settle_ms), 0, MAX_TIME},
    {{"whdfs.ship.line-wait", "TIME", "1h",
      "Ship a last line without its newline after this long unchanged; may be forever"},
     TIME, AT(ship.line_wait_ms), 0, WHDFS_FOREVER},
    {{"whdfs.ship.reserve", "SIZE", "1G",
      "How much of the state's disk may hold copies of lines that wait"},
     SIZE, AT(ship.reserve), 0, MAX_SIZE},
    {{"whdfs.ship.timezone", "ZONE", "UTC", "The time zone of patterns in the destination"},
     TEXT, NOT_KEPT, 0, 0},

    {{"whdfs.read.poll", "TIME", "250ms", "How often --follow looks for new records"},
     TIME, AT(read.poll_ms), 1, MAX_TIME},
};
/* clang-format on */

const whdfs_setting *whdfs_setting_at(size_t index)
{
    return index < WH_COUNT(rows) ? &rows[index].about : nullptr;
}

static void *field_of(wh_settings *settings, const row *setting)
{
    return (char *)settings + setting->offset;
}

/* Stores any but a TEXT setting in `field`. */
static bool parse(void *field, const row *setting, const char *text)
{
    static bool (*const parsers[])(int64_t *, const char *) = {
        [COUNT] = wh_parse_count, [SIZE] = wh_parse_size, [TIME] = wh_parse_duration};
    int64_t *number = field;

    if (setting->kind == BOOLEAN)
        return wh_parse_bool(field, text);
    return parsers[setting->kind](number, text) && *number >= setting->min &&
           *number <= setting->max &&
           (setting->kind != TIME || *number <= MAX_TIME || *number == WHDFS_FOREVER);
}

static int refuse(const whdfs_config *config, const row *setting, const char *text,
                  whdfs_error *err)
{
    char form[128] = "true or false";

    if (setting->kind == COUNT)
        snprintf(form, sizeof(form), "a whole number from %" PRId64 " to %" PRId64, setting->min,
                 setting->max);
    else if (setting->kind != BOOLEAN)
        snprintf(form, sizeof(form), "%s%s%s", setting->kind == SIZE ? SIZE_FORM : TIME_FORM,
                 setting->min ? ", above 0" : "",
                 setting->max == WHDFS_FOREVER ? ", or forever" : "");
    return wh_bad_value(config, setting->about.key, text, form, err);
}

int wh_setting_check(const char *key, const char *text, whdfs_error *err)
{
    const row *setting = rows;
    wh_settings scratch;
    char *trimmed;
    int rc = WHDFS_OK;

    while (strcmp(setting->about.key, key) != 0)
        if (++setting == rows + WH_COUNT(rows))
            return wh_fail(err, WHDFS_EINVAL, "%s: no such setting; see `whdfs help settings`",
                           key);
    /* What a reference stands for is known only when the settings are read. */
    if (setting->kind == TEXT || strstr(text, "${"))
        return WHDFS_OK;
    if (!(trimmed = strdup(text)))
        return wh_no_memory(err);
    if (!parse(field_of(&scratch, setting), setting, wh_trim(trimmed)))
        rc = refuse(nullptr, setting, trimmed, err);
    free(trimmed);
    return rc;
}

static int read_row(wh_settings *out, const whdfs_config *config, const row *setting,
                    whdfs_error *err)
{
    char *text;
    int rc = whdfs_config_get(&text, config, setting->about.key, err);

    if (text && *text && setting->kind == TEXT) {
        *(char **)field_of(out, setting) = text;
        return WHDFS_OK;
    }
    if (text && setting->kind != TEXT && !parse(field_of(out, setting), setting, text))
        rc = refuse(config, setting, text, err);
    free(text);
    return rc;
}

/* To Java's sockets, 0 means no time-out. */
static bool parse_timeout(int64_t *out, const char *text)
{
    if (!wh_parse_hadoop_duration(out, text) || *out < 0)
        return false;
    if (*out == 0 || *out > MAX_TIME)
        *out = WHDFS_FOREVER;
    return true;
}

static bool parse_block_size(int64_t *out, const char *text)
{
    return wh_parse_hadoop_size(out, text) && *out > 0;
}

static bool parse_replication(int64_t *out, const char *text)
{
    return wh_parse_hadoop_long(out, text) && *out > 0 && *out <= INT16_MAX;
}

static int read_hadoop_keys(wh_settings *out, const whdfs_config *config, whdfs_error *err)
{
    static const char time_form[] = "a time such as 500ms or 60s";
    const struct {
        const char *key;
        int64_t *field;
        bool (*parse)(int64_t *, const char *);
        const char *form;
        bool takes_default; /* else the server's own default is better than Hadoop's */
    } keys[] = {
        {"dfs.webhdfs.socket.connect-timeout", &out->connect_timeout_ms, parse_timeout, time_form,
         true},
        {"dfs.webhdfs.socket.read-timeout", &out->read_timeout_ms, parse_timeout, time_form, true},
        {"dfs.blocksize", &out->block_size, parse_block_size, "a size such as 134217728 or 128m",
         false},
        {"dfs.replication", &out->replication, parse_replication, "a whole number from 1 to 32767",
         false},
    };
    unsigned mask;
    int rc = whdfs_config_get_umask(&mask, config, err);

    out->umask = mask;
    for (size_t i = 0; i < WH_COUNT(keys) && !rc; i++)
        if (keys[i].takes_default || wh_config_find(config, keys[i].key).layer != WH_LAYER_DEFAULT)
            rc = wh_config_get_number(keys[i].field, config, keys[i].key, keys[i].parse,
                                      keys[i].form, err);
    return rc ? rc : whdfs_config_get(&out->home_prefix, config, "dfs.user.home.dir.prefix", err);
}

int wh_settings_read(wh_settings *out, const whdfs_config *config, whdfs_error *err)
{
    int rc;

    *out = (wh_settings){};
    rc = read_hadoop_keys(out, config, err);
    for (size_t i = 0; i < WH_COUNT(rows) && !rc; i++)
        if (rows[i].offset != NOT_KEPT)
            rc = read_row(out, config, &rows[i], err);
    if (!rc) /* a bad map is refused now, not at the first transfer */
        rc = wh_host_map_apply(&(char *){nullptr}, out->datanode_map, "", err);
    out->workers = wh_workers_that_fit(out->workers);
    out->requests = wh_workers_that_fit(out->requests);
    if (rc)
        wh_settings_free(out);
    return rc;
}

void wh_settings_free(wh_settings *settings)
{
    if (!settings)
        return;
    for (size_t i = 0; i < WH_COUNT(rows); i++)
        if (rows[i].kind == TEXT && rows[i].offset != NOT_KEPT)
            free(*(char **)field_of(settings, &rows[i]));
    free(settings->home_prefix);
    *settings = (wh_settings){};
}

int whdfs_parse_size(int64_t *out, const char *text, whdfs_error *err)
{
    if (wh_parse_size(out, text))
        return WHDFS_OK;
    *out = 0;
    return wh_fail(err, WHDFS_EINVAL, "\"%.200s\" is not " SIZE_FORM, text);
}
