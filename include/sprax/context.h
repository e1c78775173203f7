/* Contexts: the places where data lives and kernels run. */
#ifndef SPRAX_CONTEXT_H
#define SPRAX_CONTEXT_H

#include <sprax/core.h>

typedef struct sprax_context sprax_context;

SPRAX_API const sprax_context *sprax_context_host(void);

/* Fails with SPRAX_ERROR_DEVICE where no such device is available. */
SPRAX_API sprax_status sprax_context_find(const char *name, const sprax_context **context);
SPRAX_API const char *sprax_context_name(const sprax_context *context);

/* Data has one incarnation a context. An access brings that one up to date, unless it is
 * write-only, and either kind of write outdates the others. Reads may overlap; a write may not. */
typedef enum { SPRAX_READ, SPRAX_WRITE, SPRAX_WRITE_ONLY } sprax_access;

#endif
