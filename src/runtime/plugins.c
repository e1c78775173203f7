#include "runtime/plugins.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "kernel/vector_kernels.h"
#include "runtime/kernels.h"

#include <dlfcn.h>
#include <string.h>

enum { MOST_PLUGINS = 64 };

static spx_lock guard; /* a plug-in may load another as it starts */
static const sprax_plugin *started[MOST_PLUGINS];
static int started_count;

/* Python opens sprax with its names kept private, and plug-ins need them. */
static void prepare(void)
{
    Dl_info self;
    spx_lock_init(&guard);
    if (dladdr(&guard, &self)) (void)dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

/* Tables keep their layout within a minor version. */
static bool is_compatible(const char *version)
{
    const size_t through_minor = (size_t)(strrchr(SPRAX_VERSION, '.') - SPRAX_VERSION) + 1;
    return strncmp(version, SPRAX_VERSION, through_minor) == 0;
}

static sprax_status start(const sprax_plugin *plugin)
{
    if (!plugin || !plugin->version || !plugin->start)
        return sprax_fail(SPRAX_ERROR_INPUT, "it does not define sprax_plugin_entry");
    if (!is_compatible(plugin->version))
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "it was built for sprax %.20s: rebuild it for %s", plugin->version,
                          SPRAX_VERSION);
    for (int i = 0; i < started_count; i++)
        if (started[i] == plugin) return SPRAX_OK;
    if (started_count == MOST_PLUGINS)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "at most %d can be loaded", MOST_PLUGINS);

    /* Listed first, since the matrices that it makes as it starts would load it again. */
    const int place = started_count++;
    started[place] = plugin;
    const sprax_status status = plugin->start();
    if (status != SPRAX_OK) started[place] = started[--started_count];
    return status;
}

/* A library is never closed: even one that fails to start may have registered tables. */
sprax_status sprax_plugin_load(const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!path) return spx_fail_null("path");
    if (!*path) return sprax_fail(SPRAX_ERROR_INPUT, "a plug-in's path is empty");
    pthread_once(&once, prepare);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) return sprax_fail(SPRAX_ERROR_INPUT, "cannot load a plug-in: %s", dlerror());
    const sprax_plugin *plugin = dlsym(library, "sprax_plugin_entry");
    spx_lock_acquire(&guard);
    const sprax_status status = start(plugin);
    spx_lock_release(&guard);
    return status == SPRAX_OK ? status : spx_fail_within(status, "plug-in %s", path);
}

sprax_status spx_plugins_load(const sprax_options *options)
{
    const char *list = spx_option_text(options, SPX_OPTION_PLUGINS);
    if (!*list) return SPRAX_OK;
    char *paths = spx_duplicate_text(list), *rest = NULL;
    if (!paths) return SPRAX_ERROR_MEMORY;
    sprax_status status = SPRAX_OK;
    for (char *path = strtok_r(paths, ":", &rest); path && status == SPRAX_OK;
         path = strtok_r(NULL, ":", &rest))
        status = sprax_plugin_load(path);
    spx_free(paths);
    return status;
}

/* The other groups read the private layouts of formats: register a format to replace those. */
static sprax_status check_group(const char *group, sprax_type type)
{
    if (!group) return spx_fail_null("group");
    if (strcmp(group, spx_vector_group.name) == 0) return spx_type_check(type);
    return sprax_fail(SPRAX_ERROR_INPUT, "unknown kernel group '%s': plug-ins may replace '%s'",
                      group, spx_vector_group.name);
}

sprax_status sprax_kernels_built_in(const char *group, sprax_type type, const void **table)
{
    if (!table) return spx_fail_null("table");
    *table = NULL;
    SPX_TRY(check_group(group, type));
    *table = spx_kernels(&spx_vector_group, type);
    return SPRAX_OK;
}

sprax_status sprax_register_kernels(const char *group, sprax_type type,
                                    const sprax_context *context, const void *table)
{
    SPX_TRY(check_group(group, type));
    return spx_register_kernels(spx_vector_group.name, type, context, table);
}
