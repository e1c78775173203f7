/* Tables looked up by name: the built-in ones, then those registered at run time. */
#ifndef SPX_BASE_REGISTRY_H
#define SPX_BASE_REGISTRY_H

#include <sprax/core.h>

enum { SPX_REGISTRY_ROOM = 64 };

/* An entry is a pointer to a struct whose first member is `const char *name`. */
typedef struct {
    const char *noun;            /* what it holds, for messages */
    const void *const *built_in; /* ends with NULL */
    const void *_Atomic added[SPX_REGISTRY_ROOM];
} spx_registry;

/* NULL past the last. */
const void *spx_registry_at(const spx_registry *registry, int index);

/* NULL where there is none. */
const void *spx_registry_find(const spx_registry *registry, const char *name);

/* Refuses an unknown name with a message that lists the known ones. */
sprax_status spx_registry_fail(const spx_registry *registry, const char *name);

/* Adding the same entry again does nothing; another of the same name is refused. */
sprax_status spx_registry_add(spx_registry *registry, const void *entry);

#endif
