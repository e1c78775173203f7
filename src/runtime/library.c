#include "runtime/library.h"

#include "base/status.h"
#include "base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Beside libsprax; or, for a program that has the library linked in, in the lib/ beside its bin/.
 */
static bool find(const char *name, char path[static PATH_MAX])
{
    static const char *const places[] = {"", "../lib/"};
    Dl_info self = {0};
    const char *slash = dladdr(places, &self) ? strrchr(self.dli_fname, '/') : NULL;
    for (size_t p = 0; slash && p < sizeof places / sizeof *places; p++) {
        spx_format(path, PATH_MAX, "%.*s/%slibsprax-%s.so", (int)(slash - self.dli_fname),
                   self.dli_fname, places[p], name);
        if (access(path, F_OK) == 0) return true;
    }
    return false;
}

bool spx_library_exists(const char *name)
{
    char path[PATH_MAX];
    return find(name, path);
}

sprax_status spx_library_symbol(const spx_library *library, const char *name, void **symbol)
{
    char path[PATH_MAX];
    *symbol = NULL;
    if (!find(library->name, path))
        return sprax_fail(
            library->failure,
            "libsprax-%s.so is not beside libsprax: build sprax where %s is installed",
            library->name, library->needs);
    void *loaded = dlopen(path, RTLD_NOW | (library->global ? RTLD_GLOBAL : RTLD_LOCAL));
    if (loaded) *symbol = dlsym(loaded, name);
    return *symbol ? SPRAX_OK : sprax_fail(library->failure, "%s", dlerror());
}
