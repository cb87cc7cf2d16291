/* The bodies of OPEN, CREATE and APPEND. */
#include "webhdfs/call.h"
#include "webhdfs/datanodes.h"
#include "webhdfs/hop.h"
#include "webhdfs/shortcuts.h"

#include <stdlib.h>

typedef struct download {
    wh_inflow base;
    wh_webhdfs *server;
    wh_exchange *exchange;
} download;

typedef struct upload {
    wh_outflow base;
    wh_webhdfs *server;
    wh_exchange *exchange;
    uint64_t size;
} upload;

static int blame(wh_webhdfs *server, const wh_exchange *exchange, int rc)
{
    return rc ? wh_datanodes_note(server, wh_exchange_peer(exchange), rc) : WHDFS_OK;
}

static int download_read(size_t *count, wh_inflow *self, void *buffer, size_t size,
                         whdfs_error *err)
{
    download *flow = (download *)self;
    wh_throttle *throttle = &flow->server->received;
    int rc =
        wh_exchange_read(count, flow->exchange, buffer, wh_throttle_slice(throttle, size), err);

    return rc ? blame(flow->server, flow->exchange, rc)
              : wh_throttle_wait(throttle, *count, flow->server->retry->canceled, err);
}

static void download_close(wh_inflow *self)
{
    wh_exchange_close(((download *)self)->exchange);
    free(self);
}

int wh_webhdfs_read(wh_inflow **out, wh_webhdfs *server, const char *path, const wh_read_spec *spec,
                    whdfs_error *err)
{
    wh_call call = {.server = server,
                    .op = WH_OP_OPEN,
                    .path = path,
                    .is_small = spec->expected > 0 && spec->expected <= WH_SHORTCUT_SIZE};
    download *flow = malloc(sizeof(*flow));
    int rc;

    *out = nullptr;
    if (!flow)
        return wh_no_memory(err);
    flow->base = (wh_inflow){download_read, download_close};
    flow->server = server;
    if (spec->offset)
        wh_call_number(&call, "offset", spec->offset);
    if (spec->length >= 0)
        wh_call_number(&call, "length", spec->length);
    if ((rc = wh_call_stream(&flow->exchange, &call, err)))
        free(flow);
    else
        *out = &flow->base;
    return rc;
}

static int upload_finish(wh_outflow *self, whdfs_error *err)
{
    upload *flow = (upload *)self;
    whdfs_error failure;
    int rc = wh_hop_finish_upload(flow->exchange, flow->server, &failure);

    flow->server->has_sent_little = flow->size <= WH_SHORTCUT_SIZE;
    return wh_pass(err, blame(flow->server, flow->exchange, rc), &failure);
}

static int upload_write(wh_outflow *self, const void *data, size_t size, whdfs_error *err)
{
    upload *flow = (upload *)self;
    wh_throttle *throttle = &flow->server->sent;
    int rc = WHDFS_OK;

    flow->size += size;
    for (size_t done = 0, slice; !rc && done < size; done += slice) {
        slice = wh_throttle_slice(throttle, size - done);
        if (!(rc = wh_throttle_wait(throttle, slice, flow->server->retry->canceled, err)))
            rc = blame(flow->server, flow->exchange,
                       wh_exchange_send(flow->exchange, (const char *)data + done, slice, err));
    }
    if (rc != WHDFS_END || (rc = upload_finish(self, err)))
        return rc;
    return wh_fail(err, WHDFS_EPROTOCOL, "%s claimed success before it had all the data",
                   wh_exchange_peer(flow->exchange));
}

static void upload_close(wh_outflow *self)
{
    wh_exchange_close(((upload *)self)->exchange);
    free(self);
}

/* HttpFS has other defaults than the NameNode, so nothing that matters is left out. */
static void add_create_parameters(wh_call *call, const wh_write_spec *spec)
{
    wh_call_text(call, "overwrite", spec->overwrite ? "true" : "false");
    wh_call_text(call, "createparent", spec->make_parents ? "true" : "false");
    call->needs_parent = !spec->make_parents && !spec->has_parent;
    wh_call_mode(call, spec->mode, spec->umask);
    if (spec->block_size)
        wh_call_number(call, "blocksize", spec->block_size);
    if (spec->replication)
        wh_call_number(call, "replication", spec->replication);
    if (spec->sync)
        wh_call_text(call, "createflag",
                     spec->overwrite ? "CREATE,OVERWRITE,SYNC_BLOCK" : "CREATE,SYNC_BLOCK");
}

/*
 * One small upload vouches for one stream, so that big ones cannot crowd on a DataNode. An
 * unwatched stream could not be sent again, should the shortcut fail.
 */
static bool seems_small(wh_webhdfs *server, const wh_write_spec *spec)
{
    if (spec->length >= 0)
        return !spec->append && spec->length <= WH_SHORTCUT_SIZE;
    return spec->is_watched && atomic_exchange(&server->has_sent_little, false);
}

int wh_webhdfs_write(wh_outflow **out, wh_webhdfs *server, const char *path,
                     const wh_write_spec *spec, whdfs_error *err)
{
    wh_call call = {.server = server,
                    .op = spec->append ? WH_OP_APPEND : WH_OP_CREATE,
                    .path = path,
                    .body_length = spec->length,
                    .is_small = seems_small(server, spec)};
    upload *flow = malloc(sizeof(*flow));
    int rc;

    *out = nullptr;
    if (!flow)
        return wh_no_memory(err);
    *flow = (upload){{upload_write, upload_finish, upload_close}, .server = server};
    if (!spec->append)
        add_create_parameters(&call, spec);
    if ((rc = wh_call_stream(&flow->exchange, &call, err))) {
        free(flow);
        return rc;
    }
    server->relays_data = wh_datanodes_is_endpoint(server, wh_exchange_peer(flow->exchange));
    *out = &flow->base;
    return WHDFS_OK;
}
