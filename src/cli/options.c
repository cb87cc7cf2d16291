#include "cli/options.h"

#include "util/buf.h"

#include <stdarg.h>
#include <string.h>

/* The most that one command has, of rows and settings together. */
enum { MAX_FLAGS = 32 };

typedef struct flag {
    cli_option option;
    const whdfs_setting *setting;
    const char *value;
} flag;

typedef struct parser {
    cli *run;
    const cli_syntax *syntax;
    flag flags[MAX_FLAGS];
    size_t count;
} parser;

/* "_" and "-" are the same, and the word may go on with "=value". */
static bool names(const char *word, const char *name)
{
    for (; *name; word++, name++)
        if (*word != *name && !(strchr("-_", *name) && (*word == '-' || *word == '_')))
            return false;
    return !*word || *word == '=';
}

static flag *find_long(parser *p, const char *word)
{
    for (size_t i = 0; i < p->count; i++)
        if (names(word, p->flags[i].option.name))
            return &p->flags[i];
    return NULL;
}

static void gather_flags(parser *p)
{
    const whdfs_setting *setting;
    char prefix[64];

    for (; p->count < p->syntax->option_count; p->count++)
        p->flags[p->count].option = p->syntax->options[p->count];
    snprintf(prefix, sizeof(prefix), "whdfs.%s.", p->syntax->command);
    for (size_t i = 0; (setting = whdfs_setting_at(i)) && p->count < MAX_FLAGS; i++) {
        flag *row;

        if (!wh_starts_with(setting->key, prefix))
            continue;
        if (!(row = find_long(p, setting->key + strlen(prefix)))) {
            row = &p->flags[p->count++];
            row->option.name = setting->key + strlen(prefix);
        }
        row->setting = setting;
        row->option.value_name = setting->value_name;
        row->option.help = setting->help;
    }
}

static int print_help(const parser *p)
{
    FILE *out = p->run->out;

    fprintf(out, "Usage: whdfs %s %s\n\n%s\n\n", p->syntax->command, p->syntax->usage,
            p->syntax->about);
    for (const flag *row = p->flags; row < p->flags + p->count; row++) {
        const cli_option *option = &row->option;
        int width =
            option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");

        width +=
            fprintf(out, "--%s %s", option->name, option->value_name ? option->value_name : "");
        fprintf(out, "%*s%s", WH_MAX(25 - width, 1), "", option->help);
        if (row->setting && row->setting->default_value)
            fprintf(out, " (default: %s)", row->setting->default_value);
        fputc('\n', out);
    }
    fprintf(out, "\nAlso --config DIR, -conf FILE, -fs URL and -D KEY=VALUE.\nExample: %s\n",
            p->syntax->example);
    return CLI_SUCCESS;
}

int cli_misuse(cli *run, const cli_syntax *syntax, const char *format, ...)
{
    char problem[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(problem, sizeof(problem), format, args);
    va_end(args);
    cli_warn(run, "whdfs %s: %s", syntax->command, problem);
    cli_warn(run, "Usage: whdfs %s %s (see --help)", syntax->command, syntax->usage);
    return CLI_USAGE;
}

static int take_option(int *used, parser *p, int argc, char **argv)
{
    const char *word = argv[0];
    const char *attached = word[1] == '-' ? strchr(word, '=') : NULL;
    flag *row = word[1] == '-' ? find_long(p, word + 2) : NULL;
    whdfs_error err;

    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        return print_help(p);
    for (size_t i = 0; i < p->count && !word[2]; i++)
        if (p->flags[i].option.letter == word[1])
            row = &p->flags[i];
    if (!row && cli_take_generic(used, p->run, argc, argv, &err))
        return cli_misuse(p->run, p->syntax, "%s", err.message);
    if (!row)
        return *used ? CLI_GO_ON : cli_misuse(p->run, p->syntax, "unknown option %s", word);
    *used = row->option.value_name && !attached ? 2 : 1;
    if (!row->option.value_name) {
        row->value = "";
        return attached ? cli_misuse(p->run, p->syntax, "--%s takes no value", row->option.name)
                        : CLI_GO_ON;
    }
    row->value = attached ? attached + 1 : argv[1];
    /* An empty value is nearly always a variable that a script forgot to set. */
    if (!row->value || !*row->value)
        return cli_misuse(p->run, p->syntax, "--%s needs a value", row->option.name);
    return CLI_GO_ON;
}

static int apply_settings(const parser *p)
{
    whdfs_error err;
    int rc = cli_configure(p->run, &err);

    for (const flag *row = p->flags; !rc && row < p->flags + p->count; row++)
        if (row->setting && row->value)
            rc = whdfs_config_set(p->run->config, row->setting->key,
                                  row->option.value_name ? row->value : "true", &err);
    if (rc == WHDFS_EINVAL)
        return cli_misuse(p->run, p->syntax, "%s", err.message);
    return rc ? cli_fail(p->run, &err) : CLI_GO_ON;
}

int cli_parse(const char **values, int *argc, char **argv, cli *run, const cli_syntax *syntax)
{
    parser p = {.run = run, .syntax = syntax};
    bool has_options = true;
    int operands = 0;

    gather_flags(&p);
    for (int i = 0, used; i < *argc; i += used) {
        int status = CLI_GO_ON;

        used = 1;
        if (!has_options || argv[i][0] != '-' || !argv[i][1])
            argv[operands++] = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            has_options = false;
        else
            status = take_option(&used, &p, *argc - i, argv + i);
        if (status != CLI_GO_ON)
            return status;
    }
    *argc = operands;
    for (size_t i = 0; i < syntax->option_count; i++)
        values[i] = p.flags[i].value;
    return apply_settings(&p);
}

int cli_parse_framing(size_t *out, const char *record_size, const char *lines, cli *run,
                      const cli_syntax *syntax)
{
    int64_t size;

    *out = lines ? WHDFS_LINES : WHDFS_ANY_RECORDS;
    if (!record_size)
        return CLI_GO_ON;
    if (lines)
        return cli_misuse(run, syntax, "give --record-size or --lines, not both");
    if (whdfs_parse_size(&size, record_size, NULL) || size <= 0 || size > INT32_MAX)
        return cli_misuse(run, syntax, "--record-size: \"%s\" is not a size from 1 byte to 2G",
                          record_size);
    *out = (size_t)size;
    return CLI_GO_ON;
}
