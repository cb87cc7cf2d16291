/* Lists a directory of any size: list PATH */
#include <inttypes.h>
#include <stdio.h>
#include <whdfs/whdfs.h>

int main(int argc, char **argv)
{
    whdfs_client *client = NULL;
    whdfs_dir *dir = NULL;
    const whdfs_status *entry;
    whdfs_error err;
    int rc = whdfs_connect(&client, NULL, NULL, &err);

    if (!rc)
        rc = whdfs_dir_open(&dir, client, argc > 1 ? argv[1] : "/", &err);
    while (!rc && !(rc = whdfs_dir_next(&entry, dir, &err)))
        printf("%12" PRId64 " %s\n", entry->length, entry->path);
    if (rc != WHDFS_END)
        fprintf(stderr, "%s\n", err.message);
    whdfs_dir_close(dir);
    whdfs_disconnect(client);
    return rc != WHDFS_END;
}
