#include "base/registry.h"
#include "base/text.h"

#include <stdatomic.h>
#include <string.h>

static const char *name_of(const void *entry)
{
    return *(const char *const *)entry;
}

const void *spx_registry_at(const spx_registry *registry, int index)
{
    if (index < 0) return NULL;
    for (const void *const *entry = registry->built_in; *entry; entry++)
        if (index-- == 0) return *entry;
    return index < SPX_REGISTRY_ROOM ? registry->added[index] : NULL;
}

const void *spx_registry_find(const spx_registry *registry, const char *name)
{
    for (const void *const *entry = registry->built_in; *entry; entry++)
        if (strcmp(name_of(*entry), name) == 0) return *entry;
    for (int i = 0; i < SPX_REGISTRY_ROOM && registry->added[i]; i++)
        if (strcmp(name_of(registry->added[i]), name) == 0) return registry->added[i];
    return NULL;
}

sprax_status spx_registry_fail(const spx_registry *registry, const char *name)
{
    char known[1024] = "";
    for (int i = 0; spx_registry_at(registry, i); i++) {
        const size_t used = strlen(known);
        spx_format(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                   name_of(spx_registry_at(registry, i)));
    }
    return sprax_fail(SPRAX_ERROR_INPUT, "unknown %s '%s': choose from %s", registry->noun, name,
                      known);
}

sprax_status spx_registry_add(spx_registry *registry, const void *entry)
{
    if (!entry || !name_of(entry) || !*name_of(entry))
        return sprax_fail(SPRAX_ERROR_INPUT, "a %s needs a name", registry->noun);
    for (int i = 0; i < SPX_REGISTRY_ROOM; i++) {
        const void *namesake = spx_registry_find(registry, name_of(entry)), *empty = NULL;
        if (namesake == entry) return SPRAX_OK;
        if (namesake)
            return sprax_fail(SPRAX_ERROR_INPUT, "there is a %s named '%s' already", registry->noun,
                              name_of(entry));
        if (atomic_compare_exchange_strong(&registry->added[i], &empty, entry)) return SPRAX_OK;
    }
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "cannot register the %s '%s': the limit is %d",
                      registry->noun, name_of(entry), SPX_REGISTRY_ROOM);
}
