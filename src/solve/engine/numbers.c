/* Scalar slots: a ring on the host, written in order. A device has its own (device.c). */
#include "base/scalar.h"
#include "solve/engine/engine.h"

#include <complex.h>
#include <float.h>
#include <math.h>

static bool is_within(sprax_scalar value, long double limit)
{
    return fabsl(creall(value)) <= limit && fabsl(cimagl(value)) <= limit;
}

void spx_engine_fill_slot(sprax_iteration *it, int64_t slot, sprax_scalar value)
{
    if (it->status != SPRAX_OK) return;
    if (!is_within(value, LDBL_MAX)) it->outcome.broke_down = true;
    it->slots[slot % SPRAX_SLOTS] = value;
    it->last_filled_slot = slot;
}

sprax_scalar sprax_step_read(sprax_iteration *it, sprax_number a)
{
    if (a.slot > it->last_filled_slot) spx_engine_catch_up(it);
    if (spx_engine_halted(it)) return 0;
    if (a.slot == 0) return a.factor;
    if (a.slot < 0 || a.slot > it->last_slot || a.slot + SPRAX_SLOTS <= it->last_slot) {
        it->status = sprax_fail(SPRAX_ERROR_INPUT, "method '%s' used a number after %d newer ones",
                                it->method->name, SPRAX_SLOTS);
        return 0;
    }
    return a.factor * it->slots[a.slot % SPRAX_SLOTS];
}

sprax_scalar spx_engine_coefficient(sprax_iteration *it, sprax_number a)
{
    static const long double largest[] = {
        [SPRAX_FLOAT] = FLT_MAX, [SPRAX_DOUBLE] = DBL_MAX, [SPRAX_LONG_DOUBLE] = LDBL_MAX};
    const sprax_scalar value = sprax_step_read(it, a);
    if (!is_within(value, largest[sprax_type_real(it->a->type)])) sprax_iteration_break_down(it);
    return value;
}

static sprax_number new_number(sprax_iteration *it, sprax_scalar value)
{
    /* Slots are filled in order, and a breakdown must not lose the steps before it. */
    if (it->last_filled_slot < it->last_slot || !is_within(value, LDBL_MAX))
        spx_engine_catch_up(it);
    if (spx_engine_halted(it)) return sprax_known(0);
    spx_engine_fill_slot(it, ++it->last_slot, value);
    return (sprax_number){1, it->last_slot};
}

sprax_number sprax_step_ratio(sprax_iteration *it, sprax_number a, sprax_number b)
{
    if (it->banked) return spx_banks_calculate(it, a, b, true);
    const sprax_scalar over = sprax_step_read(it, a), under = sprax_step_read(it, b);
    return new_number(it, under == 0 ? NAN : over / under);
}

sprax_number sprax_step_times(sprax_iteration *it, sprax_number a, sprax_number b)
{
    if (it->banked) return spx_banks_calculate(it, a, b, false);
    const sprax_scalar first = sprax_step_read(it, a);
    return new_number(it, first * sprax_step_read(it, b));
}
