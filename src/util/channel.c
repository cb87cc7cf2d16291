#include "util/channel.h"

#include <string.h>

int wh_status_keep_names(whdfs_status *status, wh_buf *names, whdfs_error *err)
{
    size_t owner_size = strlen(status->owner) + 1;

    if (names) {
        wh_buf_truncate(names, 0);
        wh_buf_add(names, status->owner, owner_size);
        wh_buf_add_text(names, status->group);
    }
    status->path = status->name = status->owner = status->group = "";
    if (!names || names->failed)
        return names ? wh_no_memory(err) : WHDFS_OK;
    status->owner = names->data;
    status->group = names->data + owner_size;
    return WHDFS_OK;
}
