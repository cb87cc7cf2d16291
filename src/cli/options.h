/* The options of our own commands: a command's rows, and a flag for each of its settings. */
#ifndef WH_CLI_OPTIONS_H
#define WH_CLI_OPTIONS_H

#include "cli/cli.h"

typedef struct cli_option {
    const char *name;
    char letter;
    const char *value_name; /* NULL for a switch */
    const char *help;       /* NULL if the row only gives a setting its letter */
} cli_option;

typedef struct cli_syntax {
    const char *command;
    const char *usage;
    const char *about;
    const char *example;
    const cli_option *options;
    size_t option_count;
} cli_syntax;

enum { CLI_GO_ON = -1 };

/*
 * Fills `values`, one for each row: NULL if it was not given, and "" for a switch.
 * Leaves the operands at the start of `argv`, and their number in `argc`. Settings go
 * into run->config. Returns CLI_GO_ON, or the exit status after --help or an error.
 */
int cli_parse(const char **values, int *argc, char **argv, cli *run, const cli_syntax *syntax);

/* Says what is wrong and where help is, and returns CLI_USAGE. */
int cli_misuse(cli *run, const cli_syntax *syntax, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reads the pair --record-size N and --lines. With neither, `out` is WHDFS_ANY_RECORDS. */
int cli_parse_framing(size_t *out, const char *record_size, const char *lines, cli *run,
                      const cli_syntax *syntax);

#endif
