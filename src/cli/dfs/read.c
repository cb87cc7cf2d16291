/* -cat, -text, -head and -tail */
#include "cli/dfs/inputs.h"

#include <whdfs/text.h>

enum { END_SIZE = 1024, FOLLOW_MS = 5000 };

/* From where the input stands, leaving out `skip` bytes, until `limit` are printed or it ends. */
static int print_part(dfs *sh, whdfs_input *input, int64_t skip, int64_t limit)
{
    char buffer[DFS_BUFFER_SIZE];
    size_t count = 1;
    int rc = WHDFS_OK;

    while (!rc && count && limit && !sh->stopped) {
        int64_t *left = skip ? &skip : &limit;

        rc = whdfs_read(&count, input, buffer, (size_t)WH_MIN(*left, DFS_BUFFER_SIZE), &sh->error);
        if (!rc && !skip)
            dfs_write(sh, buffer, count);
        *left -= (int64_t)count;
    }
    return rc;
}

static int print_all(dfs *sh, whdfs_input *input, void *)
{
    if (whdfs_input_status(input)->length > DFS_BUFFER_SIZE)
        dfs_widen_pipe(fileno(sh->run->out));
    return print_part(sh, input, 0, INT64_MAX);
}

static int print_decoded(dfs *sh, whdfs_input *input, void *)
{
    char buffer[DFS_BUFFER_SIZE];
    whdfs_text *text;
    size_t count;
    int rc = whdfs_text_of_input(&text, input, &sh->error);

    while (!rc && !dfs_stopped(sh) &&
           !(rc = whdfs_text_read(&count, text, buffer, sizeof(buffer), &sh->error)) && count)
        dfs_write(sh, buffer, count);
    whdfs_text_close(text);
    return rc;
}

/* Returns only a failure to start. */
static int print_path(dfs *sh, const dfs_item *item, void *state)
{
    const dfs_inputs *inputs = state;
    whdfs_input *input;
    int rc = whdfs_open(&input, sh->client, item->path, dfs_whole_file_flags(sh), &sh->error);

    if (!rc)
        dfs_check(sh, inputs->consume(sh, input, nullptr), item->shown);
    whdfs_input_close(input);
    return rc;
}

static bool print_item(dfs *sh, const dfs_item *item, void *inputs)
{
    if (item->status && !dfs_is_directory(item))
        return dfs_inputs_add(inputs, item);
    dfs_inputs_drain(inputs);
    return !dfs_stopped(sh) &&
           dfs_fail_path(sh, item->shown, item->status ? WHDFS_EISDIR : WHDFS_ENOENT);
}

static void print_files(dfs_inputs *inputs)
{
    dfs_visit(inputs->sh, &(dfs_visitor){.each = print_item,
                                         .missing = print_item,
                                         .shortcut = print_path,
                                         .state = inputs});
    dfs_inputs_drain(inputs);
}

void dfs_cat(dfs *sh)
{
    print_files(&(dfs_inputs){sh, .consume = print_all});
}

void dfs_decode(dfs *sh)
{
    print_files(&(dfs_inputs){sh, .consume = print_decoded});
}

static int print_start(dfs *sh, whdfs_input *input)
{
    char buffer[END_SIZE];
    size_t count;
    int rc;

    /* A file that is being written may hold more than its length says. */
    if (whdfs_input_status(input)->length < END_SIZE)
        return print_part(sh, input, 0, END_SIZE);
    if (!(rc = whdfs_pread(&count, input, buffer, sizeof(buffer), 0, &sh->error)))
        dfs_write(sh, buffer, count);
    return rc;
}

/* Returns only a failure to start. */
static int head_path(dfs *sh, const dfs_item *item, void *)
{
    whdfs_input *input;
    int rc = whdfs_open(&input, sh->client, item->path, WHDFS_NO_VERIFY, &sh->error);

    if (!rc)
        dfs_check(sh, print_start(sh, input), item->shown);
    whdfs_input_close(input);
    return rc;
}

static bool head_item(dfs *sh, const dfs_item *item, void *state)
{
    return dfs_require_file(sh, item) && dfs_check(sh, head_path(sh, item, state), item->shown);
}

void dfs_head(dfs *sh)
{
    dfs_visit(sh, &(dfs_visitor){.each = head_item, .shortcut = head_path, .syntax = DFS_LITERAL});
}

typedef struct position {
    bool is_known;
    uint64_t id;
    int64_t offset;
} position;

static int print_news(dfs *sh, const dfs_item *item, position *seen)
{
    const whdfs_status *status;
    whdfs_input *input;
    int rc;

    if ((rc = whdfs_open(&input, sh->client, item->path, WHDFS_NO_VERIFY, &sh->error)))
        return rc;
    status = whdfs_input_status(input);
    if (!seen->is_known)
        *seen = (position){true, status->id, WH_MAX(status->length - END_SIZE, 0)};
    else if (status->id != seen->id)
        *seen = (position){true, status->id, 0}; /* another file has taken the name */
    /* We can be past the length if the file has shrunk, but also if it is being written. */
    if (!(rc = whdfs_seek(input, WH_MIN(seen->offset, status->length), &sh->error))) {
        rc = print_part(sh, input, seen->offset - whdfs_tell(input), INT64_MAX);
        seen->offset = rc ? WH_MAX(seen->offset, whdfs_tell(input)) : whdfs_tell(input);
    }
    whdfs_input_close(input);
    /* To a follower that is no failure: the next look shows what has happened. */
    return rc == WHDFS_ECHANGED && dfs_flag(sh, "f") ? WHDFS_OK : rc;
}

/* Returns only a failure to start. */
static int tail_path(dfs *sh, const dfs_item *item, void *state)
{
    int64_t delay_ms = *(int64_t *)state;
    position seen = {};
    int rc;

    while (!(rc = print_news(sh, item, &seen)) && dfs_flag(sh, "f") &&
           dfs_pause(sh, delay_ms > 0 ? delay_ms : FOLLOW_MS))
        continue;
    if (!seen.is_known)
        return rc;
    dfs_check(sh, rc, item->shown);
    return WHDFS_OK;
}

static bool tail_item(dfs *sh, const dfs_item *item, void *state)
{
    return dfs_require_file(sh, item) && dfs_check(sh, tail_path(sh, item, state), item->shown);
}

void dfs_tail(dfs *sh)
{
    const char *delay = dfs_value(sh, "s");
    int64_t delay_ms = 0;

    if (!dfs_flag(sh, "f") || !delay || !*delay || dfs_number_flag(&delay_ms, sh, "s", INT64_MAX))
        dfs_visit(sh, &(dfs_visitor){.each = tail_item,
                                     .shortcut = tail_path,
                                     .syntax = DFS_LITERAL,
                                     .state = &delay_ms});
}
