#include "cli/dfs/inputs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum { PIPE_SIZE = 1 << 20 };

typedef struct opening {
    wh_lined_job job;
    whdfs_client *client;
    unsigned flags;
    whdfs_input *input;
    whdfs_error error;
    const char *shown; /* the end of `path` */
    char path[];
} opening;

unsigned dfs_whole_file_flags(const dfs *sh)
{
    return WHDFS_READ_ALL | (dfs_flag(sh, "ignoreCrc") ? WHDFS_NO_VERIFY : 0U);
}

static int open_file(wh_lined_job *job)
{
    opening *file = (opening *)job;

    return file->error.code =
               whdfs_open(&file->input, file->client, file->path, file->flags, &file->error);
}

static void consume(dfs_inputs *inputs, opening *file)
{
    dfs *sh = inputs->sh;

    if (!dfs_stopped(sh)) {
        int rc = wh_pass(&sh->error, file->error.code, &file->error);

        if (!dfs_check(sh, rc ? rc : inputs->consume(sh, file->input, inputs->state), file->shown))
            sh->stopped |= inputs->stops_at_failure;
    }
    whdfs_input_close(file->input);
    free(file);
}

static void consume_first(dfs_inputs *inputs)
{
    inputs->files.is_needless = dfs_stopped(inputs->sh);
    consume(inputs, (opening *)wh_lineup_take(&inputs->files, inputs->pool));
}

bool dfs_inputs_add(dfs_inputs *inputs, const dfs_item *file)
{
    dfs *sh = inputs->sh;
    size_t most = WH_MIN(sh->most_requests, WH_FILES_AHEAD);
    size_t size = strlen(file->path) + 1;
    opening *next = calloc(1, sizeof(*next) + size);

    if (!next)
        return dfs_no_memory(sh);
    next->client = sh->client;
    next->flags = dfs_whole_file_flags(sh);
    next->shown = (char *)memcpy(next->path, file->path, size) + (file->shown - file->path);
    if (file->status->length > WH_FILE_AHEAD_SIZE ||
        (!inputs->pool && wh_pool_new_governed(&inputs->pool, most, nullptr))) {
        dfs_inputs_drain(inputs);
        open_file(&next->job);
        consume(inputs, next);
    } else {
        if (inputs->files.count == most)
            consume_first(inputs);
        wh_lineup_start(&inputs->files, inputs->pool, &next->job, open_file);
    }
    return !dfs_stopped(sh);
}

void dfs_inputs_drain(dfs_inputs *inputs)
{
    while (inputs->files.count)
        consume_first(inputs);
    wh_pool_free(inputs->pool);
    inputs->pool = nullptr;
}

void dfs_widen_pipe(int fd)
{
    int size = fcntl(fd, F_GETPIPE_SZ);

    if (size > 0 && size < PIPE_SIZE)
        fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
}
