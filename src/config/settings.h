/* The values that the library acts on, parsed and checked once for each client. */
#ifndef WH_CONFIG_SETTINGS_H
#define WH_CONFIG_SETTINGS_H

#include <whdfs/config.h>

/* Durations are in milliseconds and may be WHDFS_FOREVER. Text that is not set is NULL. */
typedef struct wh_settings {
    /* Hadoop's keys. */
    char *home_prefix;
    int64_t connect_timeout_ms;
    int64_t read_timeout_ms;
    int64_t block_size;  /* 0 unless the user's config sets it */
    int64_t replication; /* likewise */
    int64_t umask;

    /* Ours. */
    bool verify;
    int64_t workers;
    int64_t requests;
    int64_t retry_attempts;
    int64_t retry_delay_ms;
    int64_t retry_max_delay_ms;
    int64_t failover_timeout_ms;
    char *datanode_map;
    bool takes_shortcuts;
    int64_t lease_timeout_ms;
    int64_t temp_max_age_ms;
    int64_t bwlimit; /* 0 for none */
    int64_t streams; /* 0 if not set */
    int64_t part_size;
    int64_t record_max_size;
    char *token_file;
    struct {
        char *keytab;
        char *principal;
        char *ticket_cache;
    } kerberos;
    struct {
        char *ca;
        char *cert;
        char *key;
        char *password;
    } tls;
    struct {
        char *user;
        char *password;
        char *password_file;
        char *token;
        char *token_file;
        char *headers;
        bool allows_cleartext;
    } gateway;
    struct {
        char *url;
        char *except;
    } proxy;
    struct {
        char *pending_dir;
        char *match;
        int64_t settle_ms;
        int64_t keep_ms;
        int64_t interval_ms;
    } upload;
    struct {
        char *name;
        char *type;
        int64_t roll_size; /* 0 if not set */
        int64_t roll_time_ms;
        int64_t flush_ms;
        int64_t buffer_size;
    } write;
    struct {
        int64_t interval_ms;
        int64_t roll_size; /* 0 if not set */
        int64_t roll_time_ms;
        char *compress;
        char *charset;
        char *format;
        char *fields;
        char *delimiter;
        int64_t settle_ms;
        int64_t line_wait_ms;
        int64_t reserve;
    } ship;
    struct {
        int64_t poll_ms;
    } read;
} wh_settings;

int wh_settings_read(wh_settings *out, const whdfs_config *config, whdfs_error *err);
void wh_settings_free(wh_settings *settings);

/* HADOOP_USER_NAME, as a variable or a system property, else the system account. */
int wh_config_user(char **out, whdfs_error *err);
/* Likewise HADOOP_PROXY_USER, else NULL. */
int wh_config_proxy_user(char **out, whdfs_error *err);

#endif
