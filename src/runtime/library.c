#include "runtime/library.h"

#include "base/blas.h"
#include "base/status.h"
#include "base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <sprax/modules.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The folder of the file that holds this code; empty if unknown. */
static char home[PATH_MAX];

/* The loader's path may be relative, so this cannot wait until the program has changed folder. */
__attribute__((constructor)) static void find_home(void)
{
    char folder[PATH_MAX];
    Dl_info self = {0};
    const char *slash = dladdr(home, &self) && self.dli_fname ? strrchr(self.dli_fname, '/') : NULL;
    if (!slash) return;
    spx_format(folder, sizeof folder, "%.*s/", (int)(slash - self.dli_fname), self.dli_fname);
    if (!realpath(folder, home)) home[0] = '\0';
}

static bool is_in(const char *folder, const char *below, const char *name,
                  char path[static PATH_MAX])
{
    spx_format(path, PATH_MAX, "%s/%slibsprax-%s.so", folder, below, name);
    return *folder && access(path, F_OK) == 0;
}

/* Beside libsprax. A program that has the library linked in looks in the lib/ beside its bin/ too,
 * and SPRAX_MODULES names any other folder. */
static bool find(const char *name, char path[static PATH_MAX])
{
    const char *named = getenv("SPRAX_MODULES");
    if (named && *named) return is_in(named, "", name, path);
    return is_in(home, "", name, path) || is_in(home, "../lib/", name, path);
}

bool spx_library_exists(const char *name)
{
    char path[PATH_MAX];
    return find(name, path);
}

const char *sprax_module_name(int index)
{
    static const char *const names[] = {"openmpi", "mpich", "scalapack-openmpi", "scalapack-mpich",
                                        "opencl",  "cuda",  "suitesparse"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (spx_library_exists(names[i]) && index-- == 0) return names[i];
    return NULL;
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
    if (library->uses_blas) SPX_TRY(spx_blas_check_room_to_load(path));
    void *loaded = dlopen(path, RTLD_NOW | (library->global ? RTLD_GLOBAL : RTLD_LOCAL));
    if (loaded) *symbol = dlsym(loaded, name);
    if (!*symbol) return sprax_fail(library->failure, "%s", dlerror());
    return library->uses_blas ? spx_blas_reserve(loaded) : SPRAX_OK;
}

sprax_status spx_library_check_version(const char *title, const char *version)
{
    if (strcmp(version, SPRAX_VERSION) == 0) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "the %s module is from sprax %s, not %s", title,
                      version, SPRAX_VERSION);
}
