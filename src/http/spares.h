/*
 * Sockets that connect ahead of the request that will need them. A DataNode closes each connection
 * after one request, so without them every other round trip to it would be a handshake.
 */
#ifndef WH_HTTP_SPARES_H
#define WH_HTTP_SPARES_H

#include <netinet/in.h>
#include <stdint.h>

typedef struct wh_spare {
    union {
        struct sockaddr any;
        struct sockaddr_in6 largest;
    } address;
    socklen_t size; /* 0 in a free slot */
    int fd;
    unsigned generation;
    int64_t until_ms;
} wh_spare;

/* Starts zeroed. Threads may share one. */
typedef struct wh_spares {
    wh_spare slots[4];
} wh_spares;

/* Starts to connect, if there is room. Nothing waits, and a failure is no matter. */
void wh_spares_dial(wh_spares *spares, const char *ip, int port);
/* A socket that has just connected to this address, or -1. Close it with wh_socket_close. */
int wh_spares_take(wh_spares *spares, const struct sockaddr *address, socklen_t size);
/* Closes those that will be too old at this time. */
void wh_spares_expire(wh_spares *spares, int64_t time_ms);

#endif
