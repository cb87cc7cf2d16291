/* Keeping away from DataNodes that have just failed. The NameNode takes 30 s or more to notice. */
#ifndef WH_WEBHDFS_DATANODES_H
#define WH_WEBHDFS_DATANODES_H

#include "webhdfs/webhdfs.h"

/* Where the NameNode would send a new file. Nothing is created. The URL may hold a token. */
int wh_datanodes_choose(char **url, wh_webhdfs *server, whdfs_error *err);

/* These take a URL or "host:port". */

/* Whether it is no DataNode, but a gateway that has redirected to itself. */
bool wh_datanodes_is_endpoint(const wh_webhdfs *server, const char *url);
/*
 * Takes a transfer's result, and gives it back. Any failure ends the shortcuts. One of the network
 * has the DataNode shunned, until a success.
 */
int wh_datanodes_note(wh_webhdfs *server, const char *url, int rc);
bool wh_datanodes_is_shunned(wh_webhdfs *server, const char *url);
/* Adds the parameter that tells the NameNode, and says whether there was anything to tell. */
bool wh_datanodes_add_exclusions(wh_buf *url, wh_webhdfs *server);

#endif
