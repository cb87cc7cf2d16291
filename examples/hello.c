/* Stores a file, verified and atomically, and reads part of it back: hello PATH */
#include <stdio.h>
#include <string.h>
#include <whdfs/whdfs.h>

static int store(whdfs_client *client, const char *path, const char *text, whdfs_error *err)
{
    whdfs_create_options options = WHDFS_CREATE_OPTIONS_INIT;
    whdfs_output *output;
    int rc;

    options.flags = WHDFS_OVERWRITE | WHDFS_MAKE_PARENTS;
    if ((rc = whdfs_create(&output, client, path, &options, err)))
        return rc;
    whdfs_write(output, text, strlen(text), NULL); /* closing reports any failure */
    return whdfs_output_close(output, err);
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "hello.txt";
    whdfs_client *client = NULL;
    whdfs_input *input = NULL;
    whdfs_error err;
    char word[5];
    size_t count;
    int rc;

    if ((rc = whdfs_connect(&client, NULL, NULL, &err)) ||
        (rc = store(client, path, "hello, world\n", &err)) ||
        (rc = whdfs_open(&input, client, path, 0, &err)) ||
        (rc = whdfs_pread(&count, input, word, sizeof(word), 7, &err)))
        fprintf(stderr, "%s\n", err.message);
    else
        printf("%.*s\n", (int)count, word);
    whdfs_input_close(input);
    whdfs_disconnect(client);
    return rc != WHDFS_OK;
}
