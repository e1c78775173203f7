#include "runtime/kernels.h"
#include "base/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_REGISTERED = 256 };

typedef struct {
    const char *group;
    sprax_type type;
    const sprax_context *context;
    const void *table;
} registration;

/* Rows are only added, and written before `count` covers them, so lookups take no lock. */
static registration registered[MOST_REGISTERED];
static atomic_int count;

static const void *find_registered(const char *group, sprax_type type, const sprax_context *context)
{
    for (int i = count - 1; i >= 0; i--)
        if (registered[i].type == type && registered[i].context == context &&
            strcmp(registered[i].group, group) == 0)
            return registered[i].table;
    return NULL;
}

sprax_status spx_register_kernels(const char *group, sprax_type type, const sprax_context *context,
                                  const void *table)
{
    static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
    if (!group || !table) return spx_fail_null(group ? "table" : "group");
    SPX_TRY(spx_type_check(type));
    if (!context) context = sprax_context_host();
    if (find_registered(group, type, context) == table) return SPRAX_OK;

    pthread_mutex_lock(&guard);
    const bool room = count < MOST_REGISTERED;
    if (room) {
        registered[count] = (registration){group, type, context, table};
        count++;
    }
    pthread_mutex_unlock(&guard);
    if (room) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "at most %d kernel tables can be registered",
                      MOST_REGISTERED);
}

const void *spx_find_kernels(const spx_kernel_group *group, sprax_type type,
                             const sprax_context **context)
{
    const void *table = context && *context ? find_registered(group->name, type, *context) : NULL;
    if (table) return table;
    if (context) *context = sprax_context_host();
    table = find_registered(group->name, type, sprax_context_host());
    return table ? table : spx_kernels(group, type);
}
