/* Messages for people. */
#include "cli/cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

void cli_put_text(FILE *stream, const char *text)
{
    bool is_terminal = isatty(fileno(stream));

    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        /* U+0080 to U+009F are controls too. */
        bool is_c1 = c[0] == 0xC2 && c[1] >= 0x80 && c[1] <= 0x9F;

        if (is_terminal && (*c < ' ' || *c == 0x7F || is_c1))
            fprintf(stream, "\\x%02x", is_c1 ? *++c : *c);
        else
            fputc(*c, stream);
    }
}

void cli_warn(cli *run, const char *format, ...)
{
    va_list args;
    char *line;
    int length;

    va_start(args, format);
    length = vasprintf(&line, format, args);
    va_end(args);
    flockfile(run->err);
    cli_put_text(run->err, length < 0 ? "out of memory" : line);
    fputc('\n', run->err);
    funlockfile(run->err);
    if (length >= 0)
        free(line);
}

int cli_fail(cli *run, const whdfs_error *err)
{
    if (err->code != WHDFS_ECANCELED)
        cli_warn(run, "whdfs: %s", err->message);
    return CLI_FAILURE;
}
