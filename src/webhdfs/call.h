/* Making one WebHDFS call: the only place that redirects, retries or fails over. */
#ifndef WH_WEBHDFS_CALL_H
#define WH_WEBHDFS_CALL_H

#include "webhdfs/ops.h"
#include "webhdfs/webhdfs.h"

#include <cJSON.h>

#define WH_API_ROOT "/webhdfs/v1"

/*
 * After a lost reply, finds out from the cluster whether the change was made.
 * A failure leaves the outcome uncertain.
 */
typedef int wh_probe(bool *is_done, const void *context, whdfs_error *err);

/* Start as {.server, .op, .path}, add parameters, and run it once; running frees the query. */
typedef struct wh_call {
    wh_webhdfs *server;
    wh_op op;
    const char *path;
    wh_buf query;
    wh_probe *probe; /* without one, a change whose reply is lost is WHDFS_EUNCERTAIN */
    const void *probe_context;
    int64_t body_length;
    char **location;   /* if set, a transfer ends after its first step, with the next URL here */
    bool is_small;     /* a transfer that may take a shortcut */
    bool needs_parent; /* a CREATE that must not make directories */
    bool is_cleanup;   /* one attempt, even after a cancel */
    bool may_be_mute;  /* success may come with no {"boolean":true} */
    bool said_false;   /* set when the failure is a bare "false" */
} wh_call;

/* Adds the part of a URL that names `path`. */
void wh_call_add_path(wh_buf *url, const char *path);

/* Leaves the parameter out if `value` is NULL. */
void wh_call_text(wh_call *call, const char *name, const char *value);
void wh_call_number(wh_call *call, const char *name, int64_t value);
void wh_call_mode(wh_call *call, unsigned mode, unsigned umask);

/*
 * Runs the call to its end, with retries. `reply` may be NULL; otherwise it is
 * the JSON to delete, or NULL for an empty body or a change that the probe found.
 */
int wh_call_run(cJSON **reply, wh_call *call, whdfs_error *err);

/*
 * One attempt, up to the point where data flows: a download has a good reply
 * whose body is unread, and an upload is connected and ready for its body.
 */
int wh_call_stream(wh_exchange **out, wh_call *call, whdfs_error *err);

/* Whether a failed call that changes nothing is worth repeating soon. */
bool wh_call_may_pass(int code);

#endif
