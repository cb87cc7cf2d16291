#include "cli/read/parts.h"

#include "util/os.h"
#include "util/path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <whdfs/trash.h>

#define PART_PREFIX "part-m-"
#define MARKER "_shares-%" PRIu32

enum { NAME_SIZE = 32 };

static void name_part(char name[NAME_SIZE], uint32_t number)
{
    snprintf(name, NAME_SIZE, PART_PREFIX "%05" PRIu32, number);
}

typedef struct survey {
    size_t entries;
    uint32_t parts;
    bool has_marker;
    bool has_own_part;
} survey;

static int survey_dir(survey *out, const read_parts *parts, whdfs_error *err)
{
    char marker[NAME_SIZE];
    char own[NAME_SIZE];
    const whdfs_status *entry;
    whdfs_dir *dir;
    int rc = whdfs_dir_open(&dir, parts->client, parts->target, err);

    *out = (survey){};
    snprintf(marker, sizeof(marker), MARKER, parts->split_count);
    name_part(own, parts->split_index);
    while (!rc && !(rc = whdfs_dir_next(&entry, dir, err))) {
        out->entries++;
        out->parts += wh_starts_with(entry->name, PART_PREFIX);
        out->has_marker |= strcmp(entry->name, marker) == 0;
        out->has_own_part |= strcmp(entry->name, own) == 0;
    }
    whdfs_dir_close(dir);
    return rc == WHDFS_END || rc == WHDFS_ENOENT ? WHDFS_OK : rc;
}

static int set_marker(const read_parts *parts, bool is_present, whdfs_error *err)
{
    char *path = wh_format("%s/" MARKER, parts->target, parts->split_count);
    int rc;

    if (!path)
        return wh_no_memory(err);
    rc = is_present ? whdfs_mkdir(parts->client, path, 0, err)
                    : whdfs_delete(parts->client, path, 0, err);
    free(path);
    return rc;
}

static int join_split(read_parts *parts, whdfs_error *err)
{
    survey found;
    int rc = survey_dir(&found, parts, err);

    if (rc)
        return rc;
    if (found.entries && !found.has_marker)
        return wh_fail(err, WHDFS_EEXIST,
                       "%s exists, and is not being filled by %" PRIu32 " shares", parts->target,
                       parts->split_count);
    if (found.has_own_part)
        return wh_fail(err, WHDFS_EEXIST, "%s has this share's part already", parts->target);
    return (parts->dir = strdup(parts->target)) ? set_marker(parts, true, err) : wh_no_memory(err);
}

static int make_stage(read_parts *parts, whdfs_error *err)
{
    const char *name = wh_path_name(parts->target);
    whdfs_status *status;
    int rc = whdfs_stat(&status, parts->client, parts->target, err);
    bool is_file = !rc && status->type != WHDFS_DIRECTORY;

    whdfs_status_free(status);
    if (is_file || (!rc && !parts->overwrites))
        return wh_fail(err, WHDFS_EEXIST, "%s exists%s", parts->target,
                       is_file ? ", and is not a directory" : "; --overwrite replaces it");
    if (rc && rc != WHDFS_ENOENT)
        return rc;
    parts->stage = wh_format("%.*s.whdfs-output-%016" PRIx64, (int)(name - parts->target),
                             parts->target, wh_os_random());
    if (!parts->stage || !(parts->dir = wh_format("%s/new/%s", parts->stage, name)))
        return wh_no_memory(err);
    return whdfs_mkdir(parts->client, parts->dir, 0, err);
}

static int check_input(const read_parts *parts, const char *pattern, whdfs_error *err)
{
    whdfs_list *matches;
    int rc = whdfs_glob(&matches, parts->client, pattern, err);

    for (size_t i = 0; !rc && i < whdfs_list_count(matches); i++) {
        char *input;

        if (!(rc = whdfs_resolve(&input, parts->client, whdfs_list_get(matches, i)->path, err)) &&
            (wh_path_is_within(input, parts->target) ||
             ((parts->split_count || parts->overwrites) &&
              wh_path_is_within(parts->target, input))))
            rc = wh_fail(err, WHDFS_EINVAL, "the input %s overlaps the output", input);
        whdfs_free(input);
    }
    whdfs_list_free(matches);
    return rc;
}

int read_parts_open(read_parts *parts, const char *dir, char **inputs, int count, whdfs_error *err)
{
    int rc = whdfs_resolve(&parts->target, parts->client, dir, err);

    for (int i = 0; !rc && i < count; i++)
        rc = check_input(parts, inputs[i], err);
    if (rc)
        return rc;
    if (!*wh_path_name(parts->target))
        return wh_fail(err, WHDFS_EINVAL, "the root cannot be the output");
    return parts->split_count ? join_split(parts, err) : make_stage(parts, err);
}

static int create(read_parts *parts, const char *name, uint64_t flags, whdfs_error *err)
{
    whdfs_create_options options = WHDFS_CREATE_OPTIONS_INIT;
    char *path = wh_path_join(parts->dir, name);
    int rc;

    options.flags = flags | (parts->stage ? WHDFS_IN_PLACE : 0);
    rc = path ? whdfs_create(&parts->part, parts->client, path, &options, err) : wh_no_memory(err);
    free(path);
    return rc;
}

static int finish(read_parts *parts, whdfs_error *err)
{
    whdfs_output *part = parts->part;

    parts->part = nullptr;
    return part ? whdfs_output_close(part, err) : WHDFS_OK;
}

static int begin_part(read_parts *parts, whdfs_error *err)
{
    char name[NAME_SIZE];

    name_part(name, parts->split_index + parts->count++);
    return create(parts, name, 0, err);
}

int read_parts_write(read_parts *parts, const void *data, size_t size, whdfs_error *err)
{
    int rc = size && !parts->part ? begin_part(parts, err) : WHDFS_OK;

    return rc || !size ? rc : whdfs_write(parts->part, data, size, err);
}

int read_parts_next(read_parts *parts, whdfs_error *err)
{
    return parts->split_count ? WHDFS_OK : finish(parts, err);
}

static int add_success(read_parts *parts, whdfs_error *err)
{
    int rc = create(parts, "_SUCCESS", 0, err);

    return rc ? rc : finish(parts, err);
}

static int end_split(read_parts *parts, whdfs_error *err)
{
    survey found;
    int rc = survey_dir(&found, parts, err);

    if (rc || found.parts != parts->split_count)
        return rc;
    /* Two shares that end together both get here. */
    if ((rc = add_success(parts, err)) && rc != WHDFS_EEXIST)
        return rc;
    rc = set_marker(parts, false, err);
    return rc == WHDFS_ENOENT ? WHDFS_OK : rc;
}

/* If the trash is off or refuses, as for many service users, it goes with the stage. */
static void offer_to_trash(whdfs_client *client, const char *old)
{
    char *place;

    if (!whdfs_trash(&place, client, old, nullptr))
        whdfs_free(place);
}

static int publish(read_parts *parts, whdfs_error *err)
{
    char *old = wh_path_join(parts->stage, "old");
    int rc = old ? WHDFS_OK : wh_no_memory(err);
    bool has_old = false;

    if (!rc && parts->overwrites)
        has_old = !(rc = whdfs_rename(parts->client, parts->target, old, 0, err));
    if (!rc || rc == WHDFS_ENOENT)
        rc = whdfs_rename(parts->client, parts->dir, parts->target, 0, err);
    whdfs_resume(parts->client);
    if (!rc && has_old)
        offer_to_trash(parts->client, old);
    if (rc && old && parts->overwrites) {
        int undone = whdfs_rename(parts->client, old, parts->target, 0, nullptr);

        /* The stage may hold the only copy of the old output, so it stays. */
        if (undone && undone != WHDFS_ENOENT) {
            wh_error_suffix(err, "; the old output may be in %s", old);
            free(parts->stage);
            parts->stage = nullptr;
        }
    }
    free(old);
    return rc;
}

int read_parts_commit(read_parts *parts, whdfs_error *err)
{
    int rc = parts->count ? WHDFS_OK : begin_part(parts, err);

    if (rc || (rc = finish(parts, err)))
        return rc;
    if (parts->split_count)
        return end_split(parts, err);
    return (rc = add_success(parts, err)) ? rc : publish(parts, err);
}

void read_parts_close(read_parts *parts)
{
    if (parts->part)
        whdfs_output_abort(parts->part);
    if (parts->stage) {
        whdfs_resume(parts->client); /* also after a signal */
        whdfs_delete(parts->client, parts->stage, WHDFS_DELETE_RECURSIVE, nullptr);
    }
    whdfs_free(parts->target);
    free(parts->stage);
    free(parts->dir);
}
