/* Staying within the process's limit of open files. */
#ifndef WH_UTIL_DESCRIPTORS_H
#define WH_UTIL_DESCRIPTORS_H

#include <stdint.h>

/* As many of these workers as can each make a transfer, and at least one. */
int64_t wh_workers_that_fit(int64_t wanted);
/* What is left beside that many. */
int64_t wh_spare_descriptors(int64_t workers);

#endif
