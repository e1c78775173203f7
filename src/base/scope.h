/* A scope spans one call into the library on one thread. It carries what deep code needs without
 * being handed it: the thread count, the instruction set, and the interrupt poll. */
#ifndef SPX_BASE_SCOPE_H
#define SPX_BASE_SCOPE_H

#include "base/cpu.h"

#include <sprax/options.h>

typedef struct {
    int threads; /* 0 where not set */
    int isa;     /* an spx_isa plus 1, or 0 where not set */
} spx_scope;

/* Applies `threads` and `isa` where the options, which may be NULL, set them; otherwise an outer
 * scope's hold. Returns what to hand to spx_scope_leave. */
spx_scope spx_scope_enter(const sprax_options *options);
void spx_scope_leave(spx_scope outer);

int spx_threads(void);
spx_isa spx_active_isa(void);

/* SPRAX_ERROR_INTERRUPTED if the caller wants out. Cheap: call it between steps, at least a few
 * times a second. Within a parallel loop only part 0 can see an interrupt. */
sprax_status spx_poll_interrupt(void);

#endif
