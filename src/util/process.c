#include "util/process.h"

#include "util/buf.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static atomic_uint generation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* libcurl 7.88 to 8.1 closes a socket that is still connecting without telling us. */
static struct known_socket {
    int fd;
    ino_t inode;
} *sockets;
static size_t socket_count;

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint holders;

/* In this order, as a holder may need the lock. */
static void before_fork(void)
{
    pthread_mutex_lock(&gate);
    while (holders)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, nullptr);
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
    pthread_mutex_unlock(&gate);
}

static ino_t socket_inode(int fd)
{
    struct stat status;

    return !fstat(fd, &status) && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static void after_fork_in_child(void)
{
    for (; socket_count; socket_count--)
        if (socket_inode(sockets[socket_count - 1].fd) == sockets[socket_count - 1].inode)
            close(sockets[socket_count - 1].fd);
    generation++;
    after_fork();
}

/* Not on first use: a fork that had already begun would miss the handlers. */
[[gnu::constructor]] static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

void wh_process_lock(void)
{
    pthread_mutex_lock(&lock);
}

void wh_process_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void wh_process_hold_forks(void)
{
    pthread_mutex_lock(&gate);
    holders++;
    pthread_mutex_unlock(&gate);
}

void wh_process_allow_forks(void)
{
    holders--;
}

unsigned wh_process_generation(void)
{
    return generation;
}

static void forget_socket(int fd)
{
    for (size_t i = 0; i < socket_count; i++)
        if (sockets[i].fd == fd)
            sockets[i] = sockets[--socket_count];
}

int wh_socket_open(int family, int type, int protocol)
{
    struct known_socket *grown;
    int fd = -1;

    wh_process_lock();
    if ((grown = wh_array_grow(sockets, socket_count, sizeof(*sockets)))) {
        sockets = grown;
        if ((fd = socket(family, type | SOCK_CLOEXEC, protocol)) >= 0) {
            forget_socket(fd);
            sockets[socket_count++] = (struct known_socket){fd, socket_inode(fd)};
        }
    }
    wh_process_unlock();
    return fd;
}

int wh_socket_close(int fd)
{
    int result;

    wh_process_lock();
    forget_socket(fd);
    result = close(fd);
    wh_process_unlock();
    return result;
}

int wh_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t old;
    int result;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    result = pthread_create(thread, nullptr, run, argument);
    pthread_sigmask(SIG_SETMASK, &old, nullptr);
    errno = result;
    return result;
}
