/* Files that are read whole, one after another, while the next few are being opened. */
#ifndef WH_CLI_DFS_INPUTS_H
#define WH_CLI_DFS_INPUTS_H

#include "cli/dfs/shell.h"
#include "util/lineup.h"

/* Fill the first group, and zero the rest. */
typedef struct dfs_inputs {
    dfs *sh;
    /* Gives the result of reading, in sh->error. */
    int (*consume)(dfs *sh, whdfs_input *input, void *state);
    void *state;
    bool stops_at_failure;

    wh_pool *pool;
    wh_lineup files;
} dfs_inputs;

/* For whdfs_open. */
unsigned dfs_whole_file_flags(const dfs *sh);

/* The file is consumed in its turn, during this call or a later one. */
bool dfs_inputs_add(dfs_inputs *inputs, const dfs_item *file);
/* Consumes all that is queued. Call it at the end, and before a message that comes after them. */
void dfs_inputs_drain(dfs_inputs *inputs);

/* Lets a pipe, if `fd` is one, hold more, so that both its ends switch less often. */
void dfs_widen_pipe(int fd);

#endif
