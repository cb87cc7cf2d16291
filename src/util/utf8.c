#include "util/utf8.h"

uint32_t wh_utf8_next(const char **text)
{
    const unsigned char *c = (const unsigned char *)(*text)++;
    unsigned more = (unsigned)(*c >= 0xC0) + (unsigned)(*c >= 0xE0) + (unsigned)(*c >= 0xF0);
    uint32_t code = *c & (0x3FU >> more);
    uint32_t stray = WH_UTF8_STRAY | *c;

    if (*c < 0x80)
        return *c;
    if (*c < 0xC2 || *c > 0xF4)
        return stray;
    for (unsigned i = 1; i <= more; i++) {
        if ((c[i] & 0xC0) != 0x80)
            return stray;
        code = code << 6 | (c[i] & 0x3FU);
    }
    *text += more;
    return code;
}
