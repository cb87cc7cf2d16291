/* Hadoop's file system shell. `argv` holds the words after the command's name. */
#ifndef WH_CLI_DFS_DFS_H
#define WH_CLI_DFS_DFS_H

#include "cli/cli.h"

/* `hdfs dfs`: generic options, then -command and its arguments. */
int cli_dfs(cli *run, int argc, char **argv);

/* `whdfs ls -R /`: the name has no dash, and generic options may stand anywhere. */
bool cli_dfs_has_command(const char *name);
int cli_dfs_direct(cli *run, const char *name, int argc, char **argv);

int cli_dfsadmin(cli *run, int argc, char **argv);
int cli_hadoop_version(cli *run, int argc, char **argv);

#endif
