#include <whdfs/text.h>

#include "record/decoder.h"

#include <stdlib.h>

struct whdfs_text {
    whdfs_input *input;
    bool owns_input;
    wh_decoder *decoder;
    bool input_failed; /* then the error names the path already */
};

static int pull(size_t *count, void *context, void *buffer, size_t size, whdfs_error *err)
{
    whdfs_text *text = context;
    int rc = whdfs_read(count, text->input, buffer, size, err);

    text->input_failed = rc != WHDFS_OK;
    return rc;
}

int whdfs_text_of_input(whdfs_text **out, whdfs_input *input, whdfs_error *err)
{
    whdfs_text *text = calloc(1, sizeof(*text));
    int rc;

    *out = nullptr;
    if (!text)
        return wh_no_memory(err);
    text->input = input;
    if ((rc = wh_decoder_open(&text->decoder, whdfs_input_status(input)->path, pull, text, err)))
        whdfs_text_close(text);
    else
        *out = text;
    return rc;
}

int whdfs_text_open(whdfs_text **out, whdfs_client *client, const char *path, unsigned open_flags,
                    whdfs_error *err)
{
    whdfs_input *input;
    int rc;

    *out = nullptr;
    if ((rc = whdfs_open(&input, client, path, open_flags, err)) ||
        (rc = whdfs_text_of_input(out, input, err)))
        whdfs_input_close(input);
    else
        (*out)->owns_input = true;
    return rc;
}

int whdfs_text_read(size_t *count, whdfs_text *text, void *buffer, size_t size, whdfs_error *err)
{
    int rc = wh_decoder_read(count, text->decoder, buffer, size, err);

    if (text->input_failed)
        return rc;
    return wh_wrap(err, rc, "decode %s", whdfs_input_status(text->input)->path);
}

void whdfs_text_close(whdfs_text *text)
{
    if (!text)
        return;
    wh_decoder_close(text->decoder);
    if (text->owns_input)
        whdfs_input_close(text->input);
    free(text);
}
