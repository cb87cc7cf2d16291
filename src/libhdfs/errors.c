/* Failures as libhdfs reports them: an errno, a Java exception's name, and a line on stderr. */
#include "libhdfs/handles.h"

#include <stdio.h>
#include <string.h>

/*
 * Hadoop has no errno for the rest, not even for a held lease or the quotas' subclasses.
 * A kind without a code is known by the server's name for it.
 */
static const struct failure_kind {
    int code;
    int number;
    const char *package;
    const char *exception;
} kinds[] = {
    {WHDFS_EIO, EINTERNAL, "java.io.", "IOException"},
    {WHDFS_ENOENT, ENOENT, "java.io.", "FileNotFoundException"},
    {WHDFS_EACCES, EACCES, "org.apache.hadoop.security.", "AccessControlException"},
    {WHDFS_EAUTH, EACCES, "org.apache.hadoop.security.", "AccessControlException"},
    {WHDFS_EEXIST, EEXIST, "org.apache.hadoop.fs.", "FileAlreadyExistsException"},
    {WHDFS_ENOTDIR, ENOTDIR, "org.apache.hadoop.fs.", "ParentNotDirectoryException"},
    {WHDFS_EINVAL, EINVAL, "java.lang.", "IllegalArgumentException"},
    {WHDFS_ENOTSUP, ENOTSUP, "java.lang.", "UnsupportedOperationException"},
    {WHDFS_ENOMEM, ENOMEM, "java.lang.", "OutOfMemoryError"},
    {WHDFS_ESAFEMODE, EROFS, "org.apache.hadoop.hdfs.server.namenode.", "SafeModeException"},
    {0, ESTALE, "org.apache.hadoop.hdfs.server.namenode.", "LeaseExpiredException"},
    {0, EDQUOT, "org.apache.hadoop.hdfs.protocol.", "QuotaExceededException"},
    {0, ENOLINK, "org.apache.hadoop.fs.", "UnresolvedLinkException"},
};

/* The root cause is the end of the trace. */
static thread_local char trace[sizeof(whdfs_error) + 64];
static thread_local char *root_cause;

static int record(int number, const char *exception, const char *message)
{
    const struct failure_kind *kind = kinds;
    const char *package;

    for (size_t i = 0; i < WH_COUNT(kinds); i++)
        if (kinds[i].number == number)
            kind = &kinds[i];
    package = kind->package;
    if (kind != kinds || !*exception)
        exception = kind->exception;
    else if (strcmp(exception, kind->exception) != 0)
        package = "";
    snprintf(trace, sizeof(trace), "%s%s: %s", package, exception, message);
    root_cause = trace + strlen(package);
    /* A name must not be able to steer a terminal. */
    for (char *c = trace; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    /* Callers such as pyarrow show the errno alone. A missing path is routine, and says it all. */
    if (number != ENOENT)
        fprintf(stderr, "libhdfs: %s\n", root_cause + strlen(exception) + 2);
    errno = number;
    return -1;
}

int wh_hdfs_fail_as(int number, const whdfs_error *err)
{
    return record(number, err->exception, err->message);
}

int wh_hdfs_fail(int number, const char *message)
{
    return record(number, "", message);
}

int wh_hdfs_result(int rc, const whdfs_error *err)
{
    int number = EINTERNAL;

    if (!rc)
        return 0;
    for (size_t i = 0; i < WH_COUNT(kinds); i++)
        if (kinds[i].code ? kinds[i].code == rc : strcmp(kinds[i].exception, err->exception) == 0)
            number = kinds[i].number;
    /* Hadoop's table matches no subclass. */
    if (strcmp(err->exception, "HadoopIllegalArgumentException") == 0)
        number = EINTERNAL;
    return wh_hdfs_fail_as(number, err);
}

char *hdfsGetLastExceptionRootCause(void)
{
    return root_cause;
}

char *hdfsGetLastExceptionStackTrace(void)
{
    return root_cause ? trace : nullptr;
}
