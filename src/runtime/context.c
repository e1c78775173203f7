#include "base/memory.h"
#include "base/registry.h"
#include "base/status.h"
#include "runtime/module.h"

#include <sprax/plugin.h>

static sprax_status host_allocate(const sprax_context *self, size_t bytes, void **memory)
{
    (void)self;
    *memory = spx_alloc((int64_t)bytes, 1);
    return *memory ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static void host_free(const sprax_context *self, void *memory)
{
    (void)self;
    spx_free(memory);
}

/* Transfers are always between the host and another context, so the host needs none. */
static const sprax_context host = {.name = "host", .allocate = host_allocate, .free = host_free};

static spx_registry contexts = {.noun = "device", .built_in = (const void *const[]){&host, NULL}};

const sprax_context *sprax_context_host(void)
{
    return &host;
}

sprax_status sprax_context_find(const char *name, const sprax_context **context)
{
    if (!name || !context) return spx_fail_null(name ? "context" : "name");
    *context = spx_registry_find(&contexts, name);
    return *context ? SPRAX_OK : spx_module_context(name, context);
}

const char *sprax_context_name(const sprax_context *context)
{
    return (context ? context : &host)->name;
}
