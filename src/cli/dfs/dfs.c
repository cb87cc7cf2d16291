/* From the words of a command line to a command's exit status. */
#include "cli/dfs/dfs.h"

#include "cli/dfs/shell.h"
#include "util/descriptors.h"
#include "util/units.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static size_t most_requests(const whdfs_client *client)
{
    int64_t most = 1;
    char *text;

    /* The client has checked it. */
    if (!whdfs_config_get(&text, whdfs_client_config(client), "whdfs.requests", nullptr) && text)
        wh_parse_count(&most, text);
    whdfs_free(text);
    return (size_t)wh_workers_that_fit(most);
}

bool dfs_connect(dfs *sh)
{
    if (cli_connect(sh->run, &sh->error))
        return dfs_fail_as(sh, sh->error.code, nullptr, "%s", sh->error.message);
    sh->client = sh->run->client;
    sh->most_requests = most_requests(sh->client);
    cli_catch_signals(sh->client);
    return true;
}

static void run_command(dfs *sh)
{
    const dfs_command *command = sh->command;

    if (command->replacement)
        dfs_warn(sh, "DEPRECATED: Please use '%s' instead.", command->replacement);
    if (!dfs_take_flags(sh) || !dfs_check_count(sh, command->min_operands, command->max_operands))
        return;
    tzset();
    if (command->traits & DFS_OFFLINE || dfs_connect(sh))
        command->run(sh);
}

static void refuse_command(dfs *sh, const char *word)
{
    cli_error(sh->run, WHDFS_EINVAL, nullptr, "%s: Unknown command", word);
    if (dfs_find_command(word))
        cli_warn(sh->run, "Did you mean -%s?  This command begins with a dash.", word);
}

static void choose_command(dfs *sh)
{
    const char *word;

    if (!dfs_take_generic(sh))
        return;
    word = sh->count ? dfs_take_first(sh) : nullptr;
    if (word && *word == '-' && (sh->command = dfs_find_command(word + 1)))
        return;
    if (word)
        refuse_command(sh, word);
    dfs_print_usage(sh);
    if (word && !dfs_find_command(word))
        dfs_suggest(sh, word);
    sh->status = DFS_EXIT_USAGE;
}

int dfs_run(cli *run, const dfs_command *command, int argc, char **argv)
{
    char **words = calloc((size_t)argc + 1, sizeof(*words)); /* flags are taken out of it */
    dfs sh = {.run = run, .command = command, .direct = command, .words = words, .count = argc};

    if (!words) {
        cli_error(run, WHDFS_ENOMEM, nullptr, "dfs: out of memory");
        return CLI_FAILURE;
    }
    memcpy(words, argv, (size_t)argc * sizeof(*words));
    sh.terminal = isatty(fileno(run->out));
    if (!command)
        choose_command(&sh);
    if (sh.command)
        run_command(&sh);
    dfs_flush(&sh);
    wh_buf_free(&sh.line);
    wh_buf_free(&sh.name);
    free(words);
    return cli_caught_signal() && !sh.status ? CLI_FAILURE : sh.status;
}

int cli_dfs(cli *run, int argc, char **argv)
{
    return dfs_run(run, nullptr, argc, argv);
}

bool cli_dfs_has_command(const char *name)
{
    return dfs_find_command(name);
}

int cli_dfs_direct(cli *run, const char *name, int argc, char **argv)
{
    return dfs_run(run, dfs_find_command(name), argc, argv);
}
