/* One client under many threads, and forks in their midst. An argument chooses tests by pattern. */
#include "api/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 64, BUSY_THREADS = 4, CHILDREN = 10, SIZE = 20000, DEADLOCK_SECONDS = 30 };

typedef struct worker {
    pthread_t thread;
    char path[4096];
    whdfs_error error;
} worker;

static worker workers[THREADS];
static pthread_barrier_t start;
static atomic_bool is_over;

static int write_file(worker *w, const char *data)
{
    whdfs_create_options options = WHDFS_CREATE_OPTIONS_INIT;
    whdfs_output *output;
    int rc;

    options.flags = WHDFS_OVERWRITE;
    if ((rc = whdfs_create(&output, client, w->path, &options, &w->error)))
        return rc;
    whdfs_write(output, data, SIZE, nullptr); /* closing gives its failure too */
    return whdfs_output_close(output, &w->error);
}

/* The content depends on the path, so bytes that go astray between threads show. */
static bool stores_and_finds(worker *w)
{
    char data[SIZE], found[SIZE + 1];
    size_t length = strlen(w->path), total = 0, count = 1;
    whdfs_input *input;
    int rc;

    for (size_t i = 0; i < SIZE; i++)
        data[i] = w->path[i % length];
    if (write_file(w, data) || whdfs_open(&input, client, w->path, 0, &w->error))
        return false;
    for (rc = WHDFS_OK; !rc && count; total += count)
        rc = whdfs_read(&count, input, found + total, sizeof(found) - total, &w->error);
    whdfs_input_close(input);
    return !rc && total == SIZE && memcmp(found, data, SIZE) == 0;
}

/* cmocka's assertions work on the main thread only, so these two return non-NULL on failure. */
static void *work_once(void *w)
{
    pthread_barrier_wait(&start);
    return stores_and_finds(w) ? nullptr : w;
}

static void *work_on(void *w)
{
    pthread_barrier_wait(&start);
    while (stores_and_finds(w))
        if (is_over)
            return nullptr;
    return w;
}

static worker *prepare(worker *w, const char *name, int number)
{
    snprintf(w->path, sizeof(w->path), "%s/%s-%d", getenv("WHDFS_TEST_ROOT"), name, number);
    return w;
}

static void start_workers(int count, void *(*work)(void *), const char *name)
{
    pthread_barrier_init(&start, nullptr, (unsigned)count);
    for (int i = 0; i < count; i++)
        assert_int_equal(
            pthread_create(&workers[i].thread, nullptr, work, prepare(&workers[i], name, i)), 0);
}

static void join_workers(int count)
{
    const worker *failed = nullptr;

    for (int i = 0; i < count; i++) {
        void *result;

        pthread_join(workers[i].thread, &result);
        failed = result ? result : failed;
    }
    pthread_barrier_destroy(&start);
    if (failed)
        fail_msg("%s: %s", failed->path, failed->error.message);
}

static void many_threads_start_at_once(void **)
{
    start_workers(THREADS, work_once, "many");
    join_workers(THREADS);
}

/* A child can inherit a sanitizer's own locks held. */
static void skip_if_sanitized(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
}

static void forks_come_in_the_midst_of_transfers(void **)
{
    int status = 0;

    skip_if_sanitized();
    start_workers(BUSY_THREADS, work_on, "busy");
    for (int i = 0; i < CHILDREN && !status; i++) {
        pid_t child = fork();

        if (!child) {
            alarm(DEADLOCK_SECONDS);
            _exit(!stores_and_finds(prepare(&(worker){}, "child", i)));
        }
        waitpid(child, &status, 0);
    }
    is_over = true;
    join_workers(BUSY_THREADS);
    assert_int_equal(status, 0);
}

static bool reads_letters(whdfs_reader *reader, char first, char last)
{
    const whdfs_record *record;

    for (char letter = first; letter <= last; letter++)
        if (whdfs_reader_next(&record, reader, &err) || *(const char *)record->data != letter)
            return false;
    return true;
}

static void forks_leave_both_with_the_files_that_a_reader_has_opened_ahead(void **)
{
    whdfs_reader *reader;
    int status = -1;
    pid_t child;

    skip_if_sanitized();
    for (const char *letter = "abcdefghijklmnopqrstuvwxyz"; *letter; letter++) {
        char path[4096];

        snprintf(path, sizeof(path), "%s/letters/%c", getenv("WHDFS_TEST_ROOT"), *letter);
        store(path, letter, 1, 0);
    }
    OK(whdfs_reader_open(&reader, client, 1, nullptr, &err));
    snprintf(workers->path, sizeof(workers->path), "%s/letters", getenv("WHDFS_TEST_ROOT"));
    OK(whdfs_reader_add(reader, workers->path, &err));
    assert_true(reads_letters(reader, 'a', 'b'));
    if (!(child = fork())) {
        alarm(DEADLOCK_SECONDS);
        _exit(!reads_letters(reader, 'c', 'z'));
    }
    waitpid(child, &status, 0);
    assert_true(reads_letters(reader, 'c', 'z'));
    whdfs_reader_close(reader);
    assert_int_equal(status, 0);
}

/* Unlike the fixture's, it has not yet sent a request. */
static int connect_only(void **)
{
    return whdfs_connect(&client, nullptr, nullptr, &err);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_threads_start_at_once),
        cmocka_unit_test(forks_come_in_the_midst_of_transfers),
        cmocka_unit_test(forks_leave_both_with_the_files_that_a_reader_has_opened_ahead),
    };

    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, connect_only, disconnect_client);
}
