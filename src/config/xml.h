/* Hadoop's XML files, read as its own parser reads them. */
#ifndef WH_CONFIG_XML_H
#define WH_CONFIG_XML_H

#include <whdfs/config.h>

/* Puts the properties of the file, and of those that it includes, in `layer`. */
int wh_xml_load(whdfs_config *config, const char *path, int layer, whdfs_error *err);

#endif
