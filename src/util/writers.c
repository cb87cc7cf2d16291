/*
 * The kernel refuses a read lease on a file that is open for writing, whoever the
 * writer is and in whatever container. But only the file's owner, or a process with
 * CAP_LEASE, may ask; the rest of us see what /proc shows.
 */
#include "util/writers.h"

#include "util/clock.h"
#include "util/os.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/vfs.h>

enum { FRESH_MS = 1000 };

struct wh_inode {
    dev_t device;
    ino_t number;
};

static int compare_inodes(const void *left, const void *right)
{
    const struct wh_inode *a = left;
    const struct wh_inode *b = right;

    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static int scan_processes(wh_writers *writers, whdfs_error *err)
{
    glob_t links;
    int found = glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, nullptr, &links);

    wh_writers_free(writers);
    if (found == GLOB_NOSPACE ||
        !(writers->inodes = calloc(found ? 1 : links.gl_pathc, sizeof(struct wh_inode)))) {
        globfree(&links);
        return wh_no_memory(err);
    }
    for (size_t i = 0; !found && i < links.gl_pathc; i++) {
        struct stat file;

        /* A link's own mode shows how the descriptor was opened. */
        if (!lstat(links.gl_pathv[i], &file) && file.st_mode & S_IWUSR &&
            !stat(links.gl_pathv[i], &file))
            writers->inodes[writers->count++] = (struct wh_inode){file.st_dev, file.st_ino};
    }
    globfree(&links);
    qsort(writers->inodes, writers->count, sizeof(struct wh_inode), compare_inodes);
    writers->fresh_until_ms = wh_clock_ms() + FRESH_MS;
    return WHDFS_OK;
}

/* Network file systems also refuse a lease when their server has granted none. */
static bool has_own_leases(int fd)
{
    static const uint32_t networked[] = {NFS_SUPER_MAGIC, 0xFF534D42 /* CIFS */,
                                         0xFE534D42 /* SMB2 */};
    struct statfs disk;

    if (fstatfs(fd, &disk))
        return false;
    for (size_t i = 0; i < WH_COUNT(networked); i++)
        if ((uint32_t)disk.f_type == networked[i])
            return false;
    return true;
}

int wh_writers_check(bool *is_open, wh_writers *writers, const char *path, whdfs_error *err)
{
    struct stat file;
    int fd;
    int rc = wh_os_open(&fd, path, O_RDONLY | O_NONBLOCK, 0, err);

    *is_open = rc == WHDFS_EBUSY; /* its writer holds a lease */
    if (rc)
        return *is_open ? WHDFS_OK : rc;
    /* A writer who opens the file just now would send us SIGIO, which kills. SIGURG does not. */
    fcntl(fd, F_SETSIG, SIGURG);
    if (fcntl(fd, F_SETLEASE, F_RDLCK) == 0)
        fcntl(fd, F_SETLEASE, F_UNLCK);
    else if (errno == EAGAIN && has_own_leases(fd))
        *is_open = true;
    else if ((wh_clock_ms() < writers->fresh_until_ms || !(rc = scan_processes(writers, err))) &&
             !fstat(fd, &file))
        *is_open = bsearch(&(struct wh_inode){file.st_dev, file.st_ino}, writers->inodes,
                           writers->count, sizeof(struct wh_inode), compare_inodes);
    wh_os_close(fd);
    return rc;
}

void wh_writers_free(wh_writers *writers)
{
    free(writers->inodes);
    *writers = (wh_writers){};
}
