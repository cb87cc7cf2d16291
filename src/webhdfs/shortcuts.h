/*
 * Going straight to a DataNode, which spares the NameNode a request and us a round trip.
 *
 * Any DataNode serves any path, as an HDFS client of its own whose rights the NameNode checks. So a
 * redirect's address also does for other small transfers. It is used so
 * (1) only if it has just the shape that Hadoop gives it, which a gateway's has not;
 * (2) only in the same directory, since a proxy may lead others to another cluster;
 * (3) only a few times, and soon, so that the NameNode still spreads the load and knows the dead;
 * (4) never after a failed transfer or any retry, of which its DataNode may be the cause.
 */
#ifndef WH_WEBHDFS_SHORTCUTS_H
#define WH_WEBHDFS_SHORTCUTS_H

#include "webhdfs/webhdfs.h"

/* Of a transfer for which it matters little whether its DataNode has the data. */
enum { WH_SHORTCUT_SIZE = 256 * 1024 };

/* Takes the address to which a transfer of `path` was redirected. */
void wh_shortcuts_learn(wh_webhdfs *server, const char *path, const char *location);
/*
 * Adds the URL of a DataNode for `path`, with the parameters that say who asks. Gives how often
 * that shortcut has now been taken, or 0 if there is none.
 */
int wh_shortcuts_take(wh_buf *url, wh_webhdfs *server, const char *path);
bool wh_shortcuts_exist(wh_webhdfs *server, const char *path);
void wh_shortcuts_free(wh_webhdfs *server);

#endif
