#include "http/spares.h"
#include "testing.h"
#include "util/clock.h"
#include "util/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sockaddr_in address;
static wh_spares spares;

/* Gives the server's end. */
static int dial(void)
{
    int listener = wh_socket_open(AF_INET, SOCK_STREAM, 0);
    int peer;

    address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof(address)), 0);
    assert_int_equal(listen(listener, 1), 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)});
    wh_spares_dial(&spares, "127.0.0.1", ntohs(address.sin_port));
    assert_int_equal(poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, 5000), 1);
    peer = accept(listener, nullptr, nullptr);
    wh_socket_close(listener);
    return peer;
}

static int take(void)
{
    return wh_spares_take(&spares, (struct sockaddr *)&address, sizeof(address));
}

static void await_success(pid_t child)
{
    int status;

    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void a_spare_serves_its_own_address_once(void **)
{
    int peer = dial();
    int fd;

    address.sin_port ^= 1;
    assert_int_equal(take(), -1);
    address.sin_port ^= 1;
    assert_true((fd = take()) >= 0);
    assert_int_equal(take(), -1);
    wh_socket_close(fd);
    close(peer);
}

static void one_that_the_server_has_closed_is_passed_over(void **)
{
    close(dial());
    poll(nullptr, 0, 50);
    assert_int_equal(take(), -1);
}

static void an_old_one_is_closed(void **)
{
    int peer = dial();
    char byte;

    wh_spares_expire(&spares, wh_clock_ms() + 60000);
    assert_int_equal(take(), -1);
    assert_int_equal(read(peer, &byte, 1), 0);
    close(peer);
}

static void a_child_leaves_it_to_its_parent(void **)
{
    int peer = dial();
    pid_t child = fork();

    if (!child)
        _exit(take() != -1);
    await_success(child);
    assert_int_equal(wh_socket_close(take()), 0);
    close(peer);
}

static void a_child_closes_our_sockets_but_not_a_number_that_is_reused(void **)
{
    int kept = wh_socket_open(AF_INET, SOCK_STREAM, 0);
    int lost = wh_socket_open(AF_INET, SOCK_STREAM, 0);
    pid_t child;

    close(lost);
    assert_int_equal(socket(AF_INET, SOCK_STREAM, 0), lost);
    if (!(child = fork()))
        _exit(fcntl(kept, F_GETFD) >= 0 || fcntl(lost, F_GETFD) < 0);
    await_success(child);
    wh_socket_close(kept);
    close(lost);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spare_serves_its_own_address_once),
        cmocka_unit_test(one_that_the_server_has_closed_is_passed_over),
        cmocka_unit_test(an_old_one_is_closed),
        cmocka_unit_test(a_child_leaves_it_to_its_parent),
        cmocka_unit_test(a_child_closes_our_sockets_but_not_a_number_that_is_reused),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
