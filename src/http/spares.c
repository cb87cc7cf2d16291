#include "http/spares.h"

#include "util/clock.h"
#include "util/process.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

/* Too short for a firewall to forget it, or for a server to tire of waiting. */
enum { LIFETIME_MS = 3000 };

/* A forked child has closed it already, and the number may be another's by now. */
static bool is_ours(const wh_spare *spare)
{
    return spare->size && spare->generation == wh_process_generation();
}

static wh_spare *find_room(wh_spares *spares)
{
    for (size_t i = 0; i < WH_COUNT(spares->slots); i++)
        if (!is_ours(&spares->slots[i]))
            return &spares->slots[i];
    return nullptr;
}

static bool parse(wh_spare *spare, const char *ip, int port)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                             .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    char service[16];

    snprintf(service, sizeof(service), "%d", port);
    if (getaddrinfo(ip, service, &hints, &found))
        return false;
    spare->size = WH_MIN(found->ai_addrlen, sizeof(spare->address));
    memcpy(&spare->address, found->ai_addr, spare->size);
    freeaddrinfo(found);
    return true;
}

void wh_spares_dial(wh_spares *spares, const char *ip, int port)
{
    wh_spare fresh = {.generation = wh_process_generation()};
    wh_spare *slot;

    wh_process_lock();
    slot = find_room(spares);
    wh_process_unlock();
    if (!slot || !parse(&fresh, ip, port) ||
        (fresh.fd = wh_socket_open(fresh.address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0)) <
            0)
        return;
    fresh.until_ms = wh_clock_ms() + LIFETIME_MS;
    slot = nullptr;
    /* libcurl 7.88 connects it once more, which on Linux succeeds only if it is left like this. */
    if (connect(fresh.fd, &fresh.address.any, fresh.size) && errno == EINPROGRESS) {
        wh_process_lock();
        if ((slot = find_room(spares)))
            *slot = fresh;
        wh_process_unlock();
    }
    if (!slot)
        wh_socket_close(fresh.fd);
}

/* Connected, and not closed since. */
static bool is_ready(int fd)
{
    struct pollfd state = {.fd = fd, .events = POLLIN | POLLOUT};

    return poll(&state, 1, 0) > 0 && state.revents == POLLOUT;
}

int wh_spares_take(wh_spares *spares, const struct sockaddr *address, socklen_t size)
{
    int fd = -1;

    wh_process_lock();
    for (wh_spare *one = spares->slots; fd < 0 && one < spares->slots + WH_COUNT(spares->slots);
         one++) {
        if (is_ours(one) && one->size == size && memcmp(&one->address, address, size) == 0 &&
            wh_clock_ms() < one->until_ms && is_ready(one->fd)) {
            fd = one->fd;
            one->size = 0;
        }
    }
    wh_process_unlock();
    return fd;
}

void wh_spares_expire(wh_spares *spares, int64_t time_ms)
{
    int old[WH_COUNT(spares->slots)];
    size_t count = 0;

    wh_process_lock();
    for (wh_spare *one = spares->slots; one < spares->slots + WH_COUNT(spares->slots); one++) {
        if (is_ours(one) && time_ms >= one->until_ms) {
            old[count++] = one->fd;
            one->size = 0;
        }
    }
    wh_process_unlock();
    while (count)
        wh_socket_close(old[--count]);
}
