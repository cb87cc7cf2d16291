#include "record/file_id.h"

#include "util/path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* "d" is a decimal digit and "x" a hexadecimal one. */
static const char id_shape[] = "ddddddddTdddddddddZ-dddddd-xxxxxxxxxxxx";

void wh_file_id_format(char out[WH_FILE_ID_SIZE], int64_t time_ms, uint64_t counter,
                       uint64_t writer)
{
    struct tm time;
    size_t length =
        strftime(out, WH_FILE_ID_SIZE, "%Y%m%dT%H%M%S", gmtime_r(&(time_t){time_ms / 1000}, &time));

    snprintf(out + length, WH_FILE_ID_SIZE - length, "%03dZ-%06" PRIu64 "-%012" PRIx64,
             (int)(time_ms % 1000), counter % 1000000, writer & UINT64_C(0xFFFFFFFFFFFF));
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_with_id(const char *text)
{
    for (const char *shape = id_shape; *shape; shape++, text++) {
        bool fits = *shape == 'd' || *shape == 'x' ? is_digit(*text) : *text == *shape;

        if (!fits && !(*shape == 'x' && *text >= 'a' && *text <= 'f'))
            return false;
    }
    return true;
}

bool wh_file_name_parse(wh_file_name *out, const char *path)
{
    const char *at = wh_path_name(path);
    char *rest;

    while (*at && !starts_with_id(at))
        at++;
    if (!*at)
        return false;
    at += strlen(id_shape);
    *out = (wh_file_name){(size_t)(at - path), (size_t)(at - path), 0};
    if (wh_starts_with(at, "_r") && is_digit(at[2])) {
        out->renames = (unsigned)strtoul(at + 2, &rest, 10);
        out->rest = (size_t)(rest - path);
    }
    return true;
}

char *wh_file_name_with(const char *path, const wh_file_name *name, unsigned renames)
{
    int start = (int)name->id_end;

    return renames ? wh_format("%.*s_r%u%s", start, path, renames, path + name->rest)
                   : wh_format("%.*s%s", start, path, path + name->rest);
}
