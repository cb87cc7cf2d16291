#include "ingest/spool/pending.h"

#include "util/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STAMP_LENGTH = 14, LONGEST_ENTRY = 64, LIST_LIMIT = 1 << 30 };

static const struct {
    const char *before;
    const char *after;
} entry_names[] = {
    [WH_LIST_NEW] = {"willDoing_", ""},
    [WH_LIST_COPY] = {"willDoing_", "__COPY"},
    [WH_LIST_DONE] = {"willDoing_", "__DONE"},
    [WH_LIST_LOST] = {"willDoing_", "__LOST"},
    [WH_TASK] = {"task_", ""},
    [WH_FAILED] = {"failed_", ""},
    [WH_JOURNAL] = {WH_PENDING_STATE "/journal_", ""},
};

/* Stamps in order, with a mark on those that a batch has taken. */
typedef struct stamp_set {
    struct member {
        wh_stamp stamp;
        bool is_taken;
    } *members;
    size_t count;
} stamp_set;

typedef struct survey {
    const char *pending;
    bool only_looks;
    wh_backlog_item *items;
    size_t count;
    stamp_set tasks;
    stamp_set journals;
} survey;

wh_stamp wh_stamp_now(bool is_local)
{
    struct tm local = {};
    time_t now = time(nullptr);

    if (is_local)
        localtime_r(&now, &local);
    return now + local.tm_gmtoff;
}

struct tm wh_stamp_fields(wh_stamp stamp)
{
    struct tm fields = {};

    gmtime_r(&(time_t){stamp}, &fields);
    return fields;
}

wh_stamp_text wh_stamp_format(wh_stamp stamp)
{
    struct tm fields = wh_stamp_fields(stamp);
    wh_stamp_text out = {""};

    strftime(out.text, sizeof(out.text), "%Y%m%d%H%M%S", &fields);
    return out;
}

const char *wh_stamp_parse(wh_stamp *out, const char *text)
{
    struct tm fields = {};

    if (!strptime(text, "%Y%m%d%H%M%S", &fields))
        return nullptr;
    *out = timegm(&fields);
    return strncmp(wh_stamp_format(*out).text, text, STAMP_LENGTH) == 0 ? text + STAMP_LENGTH
                                                                        : nullptr;
}

wh_pending_path wh_pending_name(const char *pending, wh_entry entry, wh_stamp stamp)
{
    wh_pending_path path;

    snprintf(path.text, sizeof(path.text), "%s/%s%s%s", pending, entry_names[entry].before,
             wh_stamp_format(stamp).text, entry_names[entry].after);
    return path;
}

/* Of a run that was killed while it saved a new batch's first journal. Best effort. */
static void remove_draft_journals(const char *state)
{
    wh_strings names;

    wh_os_list(&names, state, nullptr);
    for (size_t i = 0; i < names.count; i++) {
        char *path = wh_path_join(state, names.items[i]);

        if (path && wh_starts_with(names.items[i], ".journal_") && wh_ends_with(path, ".new"))
            wh_os_remove(path, nullptr);
        free(path);
    }
    wh_strings_free(&names);
}

int wh_pending_open(char **out, int *lock, const char *path, whdfs_error *err)
{
    char *state = wh_path_join(path, WH_PENDING_STATE);
    char *lock_path = wh_path_join(path, WH_PENDING_LOCK);
    int rc = state && lock_path ? wh_os_mkdirs(state, 0777, true, err) : wh_no_memory(err);

    *out = nullptr;
    if (!rc && (rc = wh_os_lock(lock, lock_path, err)) == WHDFS_EBUSY)
        wh_error_set(err, rc, "another upload is using %s", path);
    if (!rc && !(rc = wh_os_real_path(out, path, err)) &&
        (strlen(*out) > PATH_MAX - LONGEST_ENTRY || strpbrk(*out, "\r\n")))
        rc = wh_fail(err, WHDFS_EINVAL,
                     "the pending directory's path is too long, or holds a line end");
    if (!rc)
        remove_draft_journals(state);
    free(state);
    free(lock_path);
    return rc;
}

int wh_pending_free_stamp(wh_stamp *stamp, const char *pending, whdfs_error *err)
{
    for (wh_entry entry = WH_LIST_NEW; entry <= WH_JOURNAL; entry++) {
        struct stat found;
        int rc = wh_os_lstat(&found, wh_pending_name(pending, entry, *stamp).text, err);

        if (rc == WHDFS_ENOENT)
            continue;
        if (rc)
            return rc;
        ++*stamp;
        entry = WH_NO_LIST;
    }
    return WHDFS_OK;
}

static int compare_stamps(const void *a, const void *b)
{
    return (*(const wh_stamp *)a > *(const wh_stamp *)b) -
           (*(const wh_stamp *)a < *(const wh_stamp *)b);
}

static struct member *find_member(const stamp_set *set, wh_stamp stamp)
{
    return set->count
               ? bsearch(&stamp, set->members, set->count, sizeof(struct member), compare_stamps)
               : nullptr;
}

static bool take_member(stamp_set *set, wh_stamp stamp)
{
    struct member *member = find_member(set, stamp);
    bool is_free = member && !member->is_taken;

    if (is_free)
        member->is_taken = true;
    return is_free;
}

static int add_member(stamp_set *set, wh_stamp stamp, whdfs_error *err)
{
    struct member *members = wh_array_grow(set->members, set->count, sizeof(*members));

    if (!members)
        return wh_no_memory(err);
    set->members = members;
    members[set->count++] = (struct member){stamp, false};
    return WHDFS_OK;
}

static int add_item(survey *s, wh_backlog_item item, whdfs_error *err)
{
    wh_backlog_item *items = wh_array_grow(s->items, s->count, sizeof(*items));

    if (!items)
        return wh_no_memory(err);
    s->items = items;
    items[s->count++] = item;
    return WHDFS_OK;
}

static int add_entry(survey *s, const char *name, bool is_state, whdfs_error *err)
{
    for (wh_entry entry = WH_LIST_NEW; entry <= WH_JOURNAL; entry++) {
        const char *before = wh_path_name(entry_names[entry].before);
        const char *rest;
        wh_stamp stamp;

        if (is_state != (entry == WH_JOURNAL) || !wh_starts_with(name, before) ||
            !(rest = wh_stamp_parse(&stamp, name + strlen(before))) ||
            strcmp(rest, entry_names[entry].after) != 0)
            continue;
        if (entry == WH_TASK || entry == WH_JOURNAL)
            return add_member(entry == WH_TASK ? &s->tasks : &s->journals, stamp, err);
        if (entry <= WH_LIST_DONE)
            return add_item(s, (wh_backlog_item){stamp, stamp, .list = entry}, err);
    }
    return WHDFS_OK;
}

static int add_entries(survey *s, const char *dir, bool is_state, whdfs_error *err)
{
    wh_strings names = {};
    int rc = dir ? wh_os_list(&names, dir, err) : wh_no_memory(err);

    for (size_t i = 0; !rc && i < names.count; i++)
        rc = add_entry(s, names.items[i], is_state, err);
    wh_strings_free(&names);
    return s->only_looks && rc == WHDFS_ENOENT ? WHDFS_OK : rc;
}

/* Only the directory's own name counts, since PENDING may have been moved. */
static int pair_by_content(survey *s, wh_backlog_item *item, whdfs_error *err)
{
    const char *prefix = entry_names[WH_TASK].before;
    char head[PATH_MAX];
    const char *rest;
    size_t count = 0;
    size_t length = 0;
    wh_stamp stamp;
    int fd;
    int rc = wh_os_open(&fd, wh_pending_name(s->pending, item->list, item->stamp).text, O_RDONLY, 0,
                        err);

    if (!rc)
        rc = wh_os_read(&count, fd, head, sizeof(head) - 1, 0, err);
    wh_os_close(fd);
    /* Without its zero bytes, a list in UTF-16 shows its stamps too. */
    for (size_t i = 0; i < count; i++)
        if (head[i])
            head[length++] = head[i];
    head[length] = '\0';
    for (const char *at = head; !item->has_task && (at = strstr(at, prefix)); at++) {
        if (!(rest = wh_stamp_parse(&stamp, at + strlen(prefix))) || *rest != '/')
            continue;
        /* Even if that directory is gone, the one with the list's own stamp is another batch's. */
        item->task = stamp;
        item->has_task = take_member(&s->tasks, stamp);
    }
    return rc;
}

/* A task with no list takes a new stamp if another task's list has its own. */
static int add_unlisted(survey *s, wh_stamp stamp, whdfs_error *err)
{
    wh_stamp free_stamp = stamp;
    int rc;

    for (wh_entry list = WH_LIST_NEW; !s->only_looks && list <= WH_LIST_LOST; list++) {
        struct stat found;

        if (!(rc = wh_os_lstat(&found, wh_pending_name(s->pending, list, stamp).text, err)))
            rc = wh_pending_free_stamp(&free_stamp, s->pending, err);
        if (rc && rc != WHDFS_ENOENT)
            return rc;
    }
    if (free_stamp != stamp &&
        (rc = wh_os_rename(wh_pending_name(s->pending, WH_TASK, stamp).text,
                           wh_pending_name(s->pending, WH_TASK, free_stamp).text, false, err)))
        return rc;
    return add_item(s, (wh_backlog_item){free_stamp, free_stamp, .has_task = true}, err);
}

static int assemble(survey *s, whdfs_error *err)
{
    int rc = WHDFS_OK;

    for (size_t i = 0; !rc && i < s->count; i++)
        if ((rc = pair_by_content(s, &s->items[i], err)) == WHDFS_ENOENT && s->only_looks)
            rc = WHDFS_OK;
    for (size_t i = 0; i < s->count; i++)
        if (!s->items[i].has_task && s->items[i].task == s->items[i].stamp)
            s->items[i].has_task = take_member(&s->tasks, s->items[i].stamp);
    for (size_t i = 0; !rc && i < s->tasks.count; i++)
        if (!s->tasks.members[i].is_taken)
            rc = add_unlisted(s, s->tasks.members[i].stamp, err);
    for (size_t i = 0; i < s->count; i++)
        s->items[i].has_journal = take_member(&s->journals, s->items[i].stamp);
    for (size_t i = 0; !rc && i < s->journals.count; i++) {
        wh_stamp stamp = s->journals.members[i].stamp;

        if (!s->journals.members[i].is_taken)
            rc = add_item(s, (wh_backlog_item){stamp, stamp, .has_journal = true}, err);
    }
    return rc;
}

int wh_pending_survey(wh_backlog_item **items, size_t *count, const char *pending, bool only_looks,
                      whdfs_error *err)
{
    char *state = wh_path_join(pending, WH_PENDING_STATE);
    survey s = {pending, .only_looks = only_looks};
    int rc;

    if (!(rc = add_entries(&s, pending, false, err)) && !(rc = add_entries(&s, state, true, err)))
        rc = assemble(&s, err);
    if (s.count)
        qsort(s.items, s.count, sizeof(*s.items), compare_stamps);
    *items = s.items;
    *count = rc ? 0 : s.count;
    free(s.tasks.members);
    free(s.journals.members);
    free(state);
    return rc;
}

int wh_pending_write_list(const char *pending, wh_backlog_item *item, const wh_files *files,
                          whdfs_error *err)
{
    wh_pending_path task = wh_pending_name(pending, WH_TASK, item->task);
    wh_entry list = item->list ? item->list : WH_LIST_NEW;
    wh_buf content = {};
    int rc;

    for (size_t i = 0; i < files->count; i++)
        wh_buf_printf(&content, "%s/%s\n", task.text, files->items[i].name);
    if (!(rc = wh_os_replace_file(wh_pending_name(pending, list, item->stamp).text, &content, err)))
        item->list = list;
    wh_buf_free(&content);
    return rc;
}

int wh_pending_read_list(wh_strings *names, const char *pending, const wh_backlog_item *item,
                         whdfs_error *err)
{
    wh_buf content = {};
    char dir[LONGEST_ENTRY];
    char *rest;
    int rc = wh_os_read_file(&content, wh_pending_name(pending, item->list, item->stamp).text,
                             LIST_LIMIT, err);

    *names = (wh_strings){};
    snprintf(dir, sizeof(dir), "%s%s/", entry_names[WH_TASK].before,
             wh_stamp_format(item->task).text);
    for (char *line = rc ? nullptr : strtok_r(content.data, "\r\n", &rest); line && !rc;
         line = strtok_r(nullptr, "\r\n", &rest)) {
        const char *found = strstr(line, dir);

        if (found)
            rc = wh_strings_add(names, found + strlen(dir), err);
    }
    wh_buf_free(&content);
    return rc;
}

int wh_pending_mark(const char *pending, wh_backlog_item *item, wh_entry list, whdfs_error *err)
{
    wh_pending_path from;
    int rc;

    if (!item->list || item->list == list)
        return WHDFS_OK;
    from = wh_pending_name(pending, item->list, item->stamp);
    rc = list
             ? wh_os_rename(from.text, wh_pending_name(pending, list, item->stamp).text, false, err)
             : wh_os_remove(from.text, err);
    if (!rc)
        item->list = list;
    return rc;
}
