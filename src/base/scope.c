#include "base/scope.h"
#include "base/memory.h"
#include "base/options.h"

static _Thread_local struct {
    spx_scope settings;
    int depth;
    bool (*poll)(void *data);
    void *poll_data;
} current;

spx_scope spx_scope_enter(const sprax_options *options)
{
    const spx_scope outer = current.settings;
    if (current.depth++ == 0) spx_memory_hold();
    if (!options) return outer;
    current.settings.threads = (int)spx_option_integer(options, SPX_OPTION_THREADS, outer.threads);
    if (spx_option_is_set(options, SPX_OPTION_ISA))
        for (spx_isa isa = 0; isa < SPX_ISA_COUNT; isa++)
            if (spx_option_is(options, SPX_OPTION_ISA, spx_isa_name(isa)))
                current.settings.isa = (int)isa + 1;
    return outer;
}

void spx_scope_leave(spx_scope outer)
{
    current.settings = outer;
    if (--current.depth == 0) spx_memory_let_go();
}

int spx_threads(void)
{
    return current.settings.threads ? current.settings.threads : spx_default_threads();
}

spx_isa spx_active_isa(void)
{
    return current.settings.isa ? (spx_isa)(current.settings.isa - 1) : spx_best_isa();
}

void sprax_set_interrupt(bool (*poll)(void *data), void *data)
{
    current.poll = poll;
    current.poll_data = data;
}

sprax_status spx_poll_interrupt(void)
{
    if (!current.poll || !current.poll(current.poll_data)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INTERRUPTED, "interrupted");
}
