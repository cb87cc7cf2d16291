/*
 * Writes two kinds of struct to rolling files, while a second thread reads back
 * exactly what the writers' notices announce: typed_records DIR
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <whdfs/whdfs.h>

struct call {
    int64_t id;
    int64_t seconds;
    char number[16];
};

struct message {
    int64_t id;
    int64_t bytes;
};

static whdfs_client *client;
static int queue[2]; /* a pipe of pointers to notices; its end tells the reader to stop */

static void check(int rc, const whdfs_error *err)
{
    if (rc > WHDFS_END) {
        fprintf(stderr, "%s\n", err->message);
        exit(1);
    }
}

/* Runs on a writer's thread, and the notice is only borrowed. */
static void on_notice(const whdfs_notice *notice, void *context)
{
    whdfs_notice *copy;
    whdfs_error err;

    (void)context;
    check(whdfs_notice_copy(&copy, notice, &err), &err);
    if (write(queue[1], &copy, sizeof(void *)) < 0)
        abort();
}

static void *consume(void *unused)
{
    int64_t seconds = 0;
    int64_t bytes = 0;
    const whdfs_record *record;
    whdfs_reader *reader;
    whdfs_notice *notice;
    whdfs_error err;
    int rc;

    check(whdfs_reader_open(&reader, client, WHDFS_ANY_RECORDS, NULL, &err), &err);
    while (read(queue[0], &notice, sizeof(void *)) > 0) {
        check(whdfs_reader_add_notice(reader, notice, &err), &err);
        while (!(rc = whdfs_reader_next(&record, reader, &err))) {
            struct message message;
            struct call call;

            /* Copied, since a record's bytes need not be aligned. */
            if (strcmp(notice->type, "call") == 0)
                seconds += ((struct call *)memcpy(&call, record->data, sizeof(call)))->seconds;
            else
                bytes += ((struct message *)memcpy(&message, record->data, sizeof(message)))->bytes;
        }
        check(rc, &err);
        whdfs_free(notice);
    }
    whdfs_reader_close(reader);
    printf("%" PRId64 " seconds of calls, %" PRId64 " bytes of messages\n", seconds, bytes);
    return unused;
}

static whdfs_writer *open_writer(const char *dir, const char *type, size_t record_size)
{
    whdfs_writer_options options = WHDFS_WRITER_OPTIONS_INIT;
    whdfs_writer *writer;
    whdfs_error err;

    options.name = options.type = type;
    options.roll_size = 100000;
    options.on_notice = on_notice;
    check(whdfs_writer_open(&writer, client, dir, record_size, &options, &err), &err);
    return writer;
}

int main(int argc, char **argv)
{
    const char *dir = argc > 1 ? argv[1] : "records";
    whdfs_writer *calls;
    whdfs_writer *messages;
    pthread_t consumer;
    whdfs_error err;

    check(whdfs_connect(&client, NULL, NULL, &err), &err);
    if (pipe(queue) || pthread_create(&consumer, NULL, consume, NULL))
        return 1;
    calls = open_writer(dir, "call", sizeof(struct call));
    messages = open_writer(dir, "message", sizeof(struct message));
    for (int64_t id = 0; id < 10000; id++) {
        struct call call = {id, 60, "555-0100"};
        struct message message = {id, 140};

        check(whdfs_writer_write(calls, &call, sizeof(call), &err), &err);
        check(whdfs_writer_write(messages, &message, sizeof(message), &err), &err);
    }
    check(whdfs_writer_close(calls, &err), &err);
    check(whdfs_writer_close(messages, &err), &err);
    close(queue[1]);
    pthread_join(consumer, NULL);
    whdfs_disconnect(client);
    return 0;
}
