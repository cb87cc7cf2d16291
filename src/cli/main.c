/* Finds the command, under our own name or as `hdfs` or `hadoop`. */
#include "cli/dfs/dfs.h"

#include "util/path.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static cli_command help, version;

static const struct command {
    const char *name;
    cli_command *run;
    const char *summary; /* NULL keeps it out of the help */
} commands[] = {
    {"dfs", cli_dfs,
     "Everything that `hdfs dfs` does; `whdfs ls /` is short for `whdfs dfs -ls /`"},
    {"upload", cli_upload, "Drain a spool directory into HDFS"},
    {"write", cli_write, "Append records from standard input to files that roll"},
    {"read", cli_read, "Print the records of files, directories or a writer's notices"},
    {"getconf", cli_getconf, "Print configuration, as `hdfs getconf` does"},
    {"dfsadmin", cli_dfsadmin, "Ask about safe mode: -safemode get, or wait"},
    {"version", version, "Print the version"},
    {"help", help, "This list; `help COMMAND` for one command, `help settings` for the settings"},
    {"fs", cli_dfs, NULL},
    {"--version", version, NULL},
    {"--help", help, NULL},
    {"-help", help, NULL},
    {"-h", help, NULL},
};

static bool is_hadoop_link(const cli *run)
{
    return strcmp(run->program, "whdfs") != 0;
}

static void print_usage(FILE *stream)
{
    fputs("Usage: whdfs [--config DIR] [-conf FILE] [-fs URL] [-D KEY=VALUE] COMMAND ...\n\n",
          stream);
    for (size_t i = 0; i < WH_COUNT(commands) && commands[i].summary; i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nThe cluster is -fs, else $WHDFS_URL, else fs.defaultFS in Hadoop's config.\n", stream);
}

static int run_command(cli *run, int argc, char **argv)
{
    for (size_t i = 0; i < WH_COUNT(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(run, argc - 1, argv + 1);
    if (is_hadoop_link(run)) {
        cli_warn(run, "ERROR: this %s is whdfs, which runs no Java and has no `%s %s`.",
                 run->program, run->program, argv[0]);
        return CLI_FAILURE;
    }
    if (cli_dfs_has_command(argv[0]))
        return cli_dfs_direct(run, argv[0], argc - 1, argv + 1);
    cli_warn(run, "whdfs: unknown command %s; see `whdfs help`", argv[0]);
    return CLI_USAGE;
}

static int help(cli *run, int argc, char **argv)
{
    if (!argc) {
        print_usage(run->out);
        return CLI_SUCCESS;
    }
    if (strcmp(argv[0], "settings") == 0)
        return cli_print_settings(run, argc - 1, argv + 1);
    if (strcmp(argv[0], "help") == 0 || strcmp(argv[0], "version") == 0 || *argv[0] == '-')
        return help(run, 0, NULL);
    if (cli_dfs_has_command(argv[0]))
        return cli_dfs(run, 2, (char *[]){"-help", argv[0], NULL});
    if (strcmp(argv[0], "dfs") == 0 || strcmp(argv[0], "fs") == 0)
        return cli_dfs(run, 1, (char *[]){"-help", NULL});
    return run_command(run, 2, (char *[]){argv[0], "--help", NULL});
}

static int version(cli *run, int argc, char **argv)
{
    if (is_hadoop_link(run))
        return cli_hadoop_version(run, argc, argv);
    fprintf(run->out, "whdfs %s\n", whdfs_version());
    return CLI_SUCCESS;
}

static int dispatch(cli *run, int argc, char **argv)
{
    int misuse = is_hadoop_link(run) ? CLI_FAILURE : CLI_USAGE;
    whdfs_error err;

    for (int used = 1; argc > 0 && used; argc -= used, argv += used) {
        used = strcmp(argv[0], "--debug") == 0; /* it traces Hadoop's launcher script */
        if (!used && cli_take_generic(&used, run, argc, argv, &err)) {
            cli_fail(run, &err);
            return misuse;
        }
    }
    if (argc > 0)
        return run_command(run, argc, argv);
    print_usage(run->err);
    return misuse;
}

/* Otherwise a socket or a data file could take the number, and with it our messages. */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    const char *name = argc > 0 ? wh_path_name(argv[0]) : "";
    cli run = {.program = "whdfs", .in = STDIN_FILENO, .out = stdout, .err = stderr};
    int status;

    if (strcmp(name, "hdfs") == 0 || strcmp(name, "hadoop") == 0)
        run.program = name;
    occupy_closed_streams();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, 0);
    status = dispatch(&run, argc - 1, argv + 1);
    /* A write that failed earlier may have left nothing to flush. */
    if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE && status == CLI_SUCCESS) {
        cli_warn(&run, "%s: cannot write the output: %s", run.program, strerror(errno));
        status = CLI_FAILURE;
    }
    cli_end_signals(status);
    cli_release(&run);
    return status;
}
