/* The keys that describe servers. Each may end in a suffix: "", "NS" or "NS.ID". */
#ifndef WH_CONFIG_NODES_H
#define WH_CONFIG_NODES_H

#include "util/address.h"
#include "util/buf.h"

#include <whdfs/config.h>

#define WH_RPC_KEY "dfs.namenode.rpc-address"

enum { WH_RPC_PORT = 8020 };

/* Adds the items of a comma list. */
int wh_config_get_list(wh_strings *items, const whdfs_config *config, const char *key,
                       const char *suffix, whdfs_error *err);
/* Leaves the host empty if the key is unset or blank. */
int wh_config_get_address(wh_address *out, const whdfs_config *config, const char *key,
                          const char *suffix, whdfs_error *err);
/* Adds "NS.ID" for each NameNode of a nameservice, or "NS" if it has no IDs. */
int wh_add_namenode_suffixes(wh_strings *suffixes, const whdfs_config *config,
                             const char *nameservice, whdfs_error *err);

#endif
