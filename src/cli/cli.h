/* What every command shares. Commands return an exit status; none calls exit(). */
#ifndef WH_CLI_CLI_H
#define WH_CLI_CLI_H

#include <whdfs/whdfs.h>

#include <stdio.h>

enum { CLI_SUCCESS = 0, CLI_FAILURE = 1, CLI_USAGE = 2 };

/* Hadoop's generic options, gathered in the order given and applied by kind. */
typedef struct cli_generic cli_generic;

typedef struct cli {
    const char *program; /* "whdfs", "hdfs" or "hadoop" */
    int in;
    FILE *out;
    FILE *err;
    cli_generic *generic; /* NULL until one is taken */
    whdfs_config *config; /* NULL until cli_configure */
    whdfs_client *client; /* NULL until cli_connect */
} cli;

/* `argv` holds the words after the command's name, and ends in NULL. */
typedef int cli_command(cli *run, int argc, char **argv);

/* generic.c */

/* Sets `used` to the number of words that a generic option at argv[0] takes, or to 0. */
int cli_take_generic(int *used, cli *run, int argc, char **argv, whdfs_error *err);
/* Loads run->config, if that is not yet done, and applies the generic options. */
int cli_configure(cli *run, whdfs_error *err);
/* Configures, and makes run->client. */
int cli_connect(cli *run, whdfs_error *err);
void cli_release(cli *run);

/* The commands, each in a file of its own. */

cli_command cli_getconf;
cli_command cli_print_settings;
cli_command cli_upload;
cli_command cli_write;
cli_command cli_read;

/* print.c */

/* On a terminal, control characters are escaped. */
void cli_put_text(FILE *stream, const char *text);
/* One such line on run->err. */
void cli_warn(cli *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Reports a failure, unless it is a cancel, and returns CLI_FAILURE. */
int cli_fail(cli *run, const whdfs_error *err);

/* signals.c */

/* Makes SIGINT, SIGTERM and SIGHUP cancel the client, or with NULL, only be counted. */
void cli_catch_signals(whdfs_client *client);
/* The signal that was caught, or 0. */
int cli_caught_signal(void);
/* If a signal has canceled the command, dies of it, so that a calling script stops too. */
void cli_end_signals(int status);
/* As poll(2) for one descriptor, but fails with EINTR once a signal has been caught. */
int cli_await_input(int fd, int timeout_ms);
/* Reads run->in as read(2) does, but fails with EINTR once a signal has been caught. */
long cli_read_input(cli *run, void *buffer, size_t size);

#endif
