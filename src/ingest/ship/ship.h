/*
 * The log shipper's parts, and what holds between them whenever the process dies.
 *
 * A stream is one life of a file's content, whatever names and inodes it goes through.
 *
 * (1) All of a stream before its `done` mark is committed, once and in order. `done` is
 *     at the end of a record, and moves only by a commit.
 * (2) Bytes are taken for a stream's only if the file still has the stream's `seen` mark
 *     after they were read. They are on the local disk before they are committed, so a
 *     power cut cannot leave a file shorter than `done`.
 * (3) A commit is one atomic step that carries its own position: a rename to a name that
 *     holds it, or a Kafka transaction. An append is not atomic, so it is checked after a
 *     doubt, and undone unless it is whole.
 * (4) The state on disk has each stream, and each intent, before its commit begins. From
 *     then on the draft is never removed, so its absence means committed.
 * (5) After a start or a failure, all doubt is settled before more is sent or swept.
 * (6) A lost state is rebuilt from the output before any file is looked at, and before
 *     a new state is saved.
 * (7) A stream that loses its file is remembered for a week, in case that comes back.
 *     What it had seen and cannot ship any more is reported as a gap.
 *
 * Workers touch only their own haul, and its stream while they commit. All else runs on the calling
 * thread.
 */
#ifndef WH_INGEST_SHIP_SHIP_H
#define WH_INGEST_SHIP_SHIP_H

#include "ingest/segment.h"
#include "ingest/ship/log.h"
#include "record/converter.h"
#include "record/interceptors.h"

/* These numbers are stored. */
typedef enum wh_phase {
    WH_LIVE = 0,
    WH_ROTATED = 1,   /* under another name, or a copy */
    WH_DELETED = 2,   /* but we have it open */
    WH_GONE = 3,      /* only its reserve is left, if anything */
    WH_TRUNCATED = 4, /* the same, and its inode has other content */
    WH_RECALLED = 5   /* known from the output, and not yet looked for */
} wh_phase;

/* How much of an unfinished end is taken as finished. */
typedef enum wh_ending {
    WH_END_NOTHING,
    WH_END_RECORD_IF_CLOSED, /* joined lines, unless a writer has the file open */
    WH_END_RECORD,
    WH_END_LINE /* and one without its line end, unless a writer has the file open */
} wh_ending;

/* A commit to HDFS that may have begun. Zeroed if there is none. */
typedef struct wh_intent {
    wh_mark next; /* what `done` becomes */
    char *draft;  /* NULL for an append */
    char *target;
    int64_t records;
    uint64_t dir_id; /* of the draft's directory */
    int64_t length;  /* of the file afterwards */
    char *checksum;  /* of the appended bytes */
} wh_intent;

/* The file that a stream appends to. Zeroed if there is none. */
typedef struct wh_growing {
    wh_segment segment;
    wh_series series;
    char draft_prefix[64];
    int64_t opened_ms; /* 0 if it takes no more, and is to be finished */
} wh_growing;

typedef struct wh_stream {
    uint64_t id;
    char *name; /* its first path; NULL while it is only recalled */
    char *path;
    uint32_t pattern; /* the key of the last that matched it */
    wh_phase phase;
    wh_look look;
    wh_head head;
    wh_mark done;
    wh_mark seen;
    int64_t since_ms;  /* when the oldest bytes that wait were seen, or 0 */
    int64_t active_ms; /* when it last changed, or ended */
    bool is_foreign;   /* recalled from a shipper with another state directory */
    wh_intent intent;
    wh_growing *growing;

    /* The rest is not stored. */
    int fd;           /* -1 unless it is held open */
    int64_t cut;      /* how far it was seen within the partition of since_ms */
    int64_t cut_ms;   /* and when */
    int64_t reserved; /* how far its reserve goes, or 0 */
    int64_t trimmed;  /* and how far that has been emptied again */
    int64_t examined; /* up to here, no further record is finished */
    wh_ending examined_ending;
    int64_t recheck_at_ms; /* for a writer that held up the ending */
    int64_t retry_at_ms;
    unsigned misses;
    bool is_stale;   /* it has changed since the last scan */
    bool is_overdue; /* its partition has ended */
} wh_stream;

typedef struct wh_ship wh_ship;

/* One stream's share of a round. */
typedef struct wh_haul {
    wh_ship *ship;
    wh_stream *stream;
    int64_t end;
    wh_ending ending;
    int64_t room;   /* for output, before compression */
    bool is_append; /* so the first record must fit too */
    int64_t start;  /* 0, or the end of the haul before it, which has the same stream */
    bool has_sequel;

    /* From the pump. */
    wh_mark next; /* zero if nothing was taken */
    bool is_full;
    whdfs_ship_event stored;

    /* From the output. */
    wh_intent intent; /* until it is the stream's */
    bool is_committing;
    bool is_committed;
    char *target;     /* in HDFS */
    wh_buf payload;   /* of an append */
    wh_digest digest; /* of a new file that may grow */
    whdfs_error *warning;
    whdfs_error error;
    bool is_input_at_fault;
} wh_haul;

/* Where a haul's output goes: runs of whole lines, or single records without a line end. */
typedef struct wh_sink wh_sink;
struct wh_sink {
    /* WHDFS_ELIMIT refuses this record alone. */
    int (*put)(wh_sink *self, const char *data, size_t size, whdfs_error *err);
    bool takes_records;
};

typedef struct wh_output {
    /* Contacts nobody. */
    int (*open)(wh_ship *ship, whdfs_error *err);
    /* Invariants 5 and 6. */
    int (*settle)(wh_ship *ship, whdfs_error *err);
    /* Runs and commits the hauls. One that fails alone has its own error. */
    int (*deliver)(wh_ship *ship, wh_haul *hauls, size_t count, whdfs_error *err);
    /* Housekeeping after each look at the files. */
    int (*tend)(wh_ship *ship, whdfs_error *err);
    void (*close)(wh_ship *ship);
} wh_output;

extern const wh_output wh_hdfs_output;
extern const wh_output wh_kafka_output;

struct wh_ship {
    whdfs_client *client;
    whdfs_ship_options options; /* with defaults filled in */
    const char *destination;
    const char *const *globs;
    char *host;
    uint32_t host_key;
    uint32_t job_key; /* a hash of the state directory's path */
    wh_interceptors *interceptors;
    wh_converter converter;
    size_t workers;

    const wh_output *output;
    struct wh_hdfs *hdfs;
    struct wh_kafka *kafka;
    bool is_settled;

    char *state_dir;
    int lock;
    uint64_t id;         /* of this state */
    char *owner;         /* the host and job as they were when it was made */
    wh_stream **streams; /* by id */
    size_t stream_count;
    bool has_state; /* loaded or rebuilt */
    bool is_dirty;

    uint64_t serial;
    size_t turn;  /* the stream that the next round begins with */
    int halvings; /* of the size of a round */
    size_t spare_fds;
    bool has_looked;
    bool must_look_again;
    whdfs_error first_failure;
    struct wh_complaint {
        uint64_t hash;
        int64_t at_ms;
    } complaints[256];
};

static inline bool wh_ship_is_once(const wh_ship *ship)
{
    return ship->options.flags & WHDFS_SHIP_ONCE;
}

/* Whether bytes go out as they are, so that no record needs a look. */
static inline bool wh_ship_is_plain(const wh_ship *ship)
{
    return ship->hdfs && !ship->options.charset && !ship->options.step_count &&
           !ship->converter.makes_json;
}

/* ship.c */

void wh_ship_emit(const wh_ship *ship, const whdfs_ship_event *event);
/* The same text is not repeated within a minute. */
void wh_ship_report(wh_ship *ship, whdfs_ship_event_kind kind, const whdfs_error *problem);
uint64_t wh_ship_hash(const char *text);

/* streams.c */

/* The stream with this id, which is added as WH_RECALLED if there is none. */
int wh_stream_get(wh_stream **out, wh_ship *ship, uint64_t id, whdfs_error *err);
/* Moves `done` forward to `mark`, if that is further. */
void wh_stream_advance(wh_stream *stream, wh_mark mark);
/* Where reading goes on, and how much has been seen from there on. */
int64_t wh_stream_start(const wh_stream *stream);
int64_t wh_stream_lag(const wh_stream *stream);
bool wh_stream_has_ended(const wh_stream *stream);
/* Its file, or else its reserve. WHDFS_ECHANGED if it is no longer where it was. */
int wh_stream_open(wh_log *log, const wh_ship *ship, const wh_stream *stream, whdfs_error *err);
void wh_stream_let_go(wh_ship *ship, wh_stream *stream);
void wh_intent_clear(wh_intent *intent);
int wh_stream_begin_growing(wh_stream *stream, const char *path, int64_t length, whdfs_error *err);
void wh_stream_end_growing(wh_stream *stream);
/* Says that what it had after `kept` is lost, since it was `cause`. */
void wh_stream_report_gap(wh_ship *ship, const wh_stream *stream, int64_t kept, const char *cause);
bool wh_stream_has_writer(const wh_stream *stream);
/* Drops those that invariant 7 no longer needs. `will_forget` may be NULL. */
void wh_streams_expire(wh_ship *ship, void (*will_forget)(wh_ship *, const wh_stream *));
void wh_streams_free(wh_ship *ship);

/* state.c */

/* WHDFS_ENOENT or WHDFS_ECORRUPT leave no streams. */
int wh_ship_load(wh_ship *ship, whdfs_error *err);
/* If anything has changed. A failure may have saved it all the same. */
int wh_ship_save(wh_ship *ship, whdfs_error *err);

/* identify.c */

/* Looks at the files, and brings the streams up to date. */
int wh_ship_scan(wh_ship *ship, whdfs_error *err);

/* reserve.c: copies of the bytes that wait, in case their file is destroyed meanwhile. */

char *wh_reserve_path(const wh_ship *ship, const wh_stream *stream);
/* Finds those of an earlier run. */
void wh_reserves_adopt(wh_ship *ship);
/* Best effort. */
void wh_reserves_update(wh_ship *ship);
/* Where the reserve, open as `log`, ends; but before a line that its limit has cut in two. */
int64_t wh_reserve_usable(const wh_ship *ship, const wh_stream *stream, const wh_log *log);
void wh_reserve_drop(const wh_ship *ship, wh_stream *stream);

/* pump.c */

/* Passes the haul's records to the sink, and fills in its results, its error too. */
int wh_pump(wh_haul *haul, wh_sink *sink);

/* round.c */

/* Notes when the bytes that wait were seen. */
void wh_ship_stamp(wh_ship *ship);
/* Ships what is due, or some of it. `has_worked` tells whether anything was. */
int wh_ship_round(bool *has_worked, wh_ship *ship, whdfs_error *err);
/* Runs `task` on each haul that has not failed, on the workers. */
void wh_hauls_run(wh_haul *hauls, size_t count, void (*task)(void *haul));
/* Gives the first failure that is the output's. */
int wh_hauls_check(const wh_haul *hauls, size_t count, whdfs_error *err);
/* Takes in what the hauls have done, reports it, and frees them. */
void wh_hauls_conclude(wh_haul *hauls, size_t count);

/* hdfs.c */

/* The directory for what is read at this time. */
int wh_hdfs_partition(char **out, const wh_ship *ship, int64_t time_ms, whdfs_error *err);

#endif
