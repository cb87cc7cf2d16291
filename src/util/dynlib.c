#include "util/dynlib.h"

#include <dlfcn.h>
#include <string.h>

int wh_dynlib_load(void *pointers, const char *const *functions, const char *package,
                   const char *const *files, whdfs_error *err)
{
    void *library = NULL;

    for (size_t i = 0; !library && files[i]; i++)
        library = dlopen(files[i], RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return wh_fail(err, WHDFS_ENOTSUP, "this needs the package %s: %s", package, dlerror());

    for (size_t i = 0; functions[i]; i++) {
        void *address = dlsym(library, functions[i]);

        if (!address)
            return wh_fail(err, WHDFS_ENOTSUP, "this needs a newer package %s: it lacks %s",
                           package, functions[i]);
        /* POSIX gives function pointers the same form as void pointers. */
        memcpy((char *)pointers + i * sizeof(address), &address, sizeof(address));
    }
    return WHDFS_OK;
}
