/* Operations on vectors that live on a device. */
#include "base/options.h"
#include "base/status.h"
#include "linalg/device.h"
#include "runtime/pool.h"
#include "runtime/transfer.h"

#include <complex.h>
#include <float.h>
#include <math.h>

sprax_status spx_device_for(const sprax_options *options, sprax_type type,
                            const sprax_context **device)
{
    SPX_TRY(sprax_context_find(spx_option_text(options, SPX_OPTION_DEVICE), device));
    if (!(*device)->device || !spx_device_has_type(type)) *device = NULL;
    return SPRAX_OK;
}

bool spx_device_takes_factor(sprax_scalar factor)
{
    const long double size = fmaxl(fabsl(creall(factor)), fabsl(cimagl(factor)));
    return size == 0 || (size >= DBL_MIN && size <= DBL_MAX);
}

static sprax_status queue(const spx_operation *o, const void *x, const void *y, void *z,
                          spx_stream *stream, spx_slot *sum)
{
    const sprax_type type = o->model->type;
    const int64_t n = spx_vector_length(o->model);
    const spx_coefficient alpha = {o->alpha, NULL}, beta = {o->beta, NULL};
    switch (o->what) {
    case SPX_FILL:
        return spx_device_fill(stream, type, n, o->alpha, z);
    case SPX_ASSIGN:
        return spx_device_assign(stream, n, alpha, o->x ? o->x->type : type, x, type, z);
    case SPX_COMBINE:
        return spx_device_combine(stream, type, n, x, &(spx_update){alpha, beta, .y = y, .z = z});
    case SPX_MULTIPLY:
        return spx_device_multiply(stream, type, n, x, y, z);
    case SPX_CONJUGATE:
        return spx_device_conjugate(stream, type, n, x, z);
    case SPX_DOT:
        return spx_device_dot(stream, type, n, x, y, true, sum);
    case SPX_SQUARES:
        return spx_device_measure(stream, type, n, SPX_SUM_SQUARES, (double)creall(o->alpha), x,
                                  sum);
    case SPX_MAGNITUDES:
        return spx_device_measure(stream, type, n, SPX_SUM_MAGNITUDES, 1, x, sum);
    default:
        return spx_device_measure(stream, type, n, SPX_LARGEST, 1, x, sum);
    }
}

static sprax_status run_into(const sprax_context *device, const spx_operation *o, spx_slot *sum)
{
    spx_accesses open = {.context = device};
    void *z = o->z ? spx_open(&open, o->z, spx_output_access(o->z, o->x, o->y)) : NULL;
    const void *x = o->x ? spx_open(&open, o->x, SPRAX_READ) : NULL;
    const void *y = o->y ? spx_open(&open, o->y, SPRAX_READ) : NULL;
    if (open.status == SPRAX_OK) open.status = queue(o, x, y, z, spx_context_stream(device), sum);
    return spx_close(&open);
}

sprax_status spx_operation_run_on(const sprax_context *device, const spx_operation *operation,
                                  sprax_scalar *result)
{
    if (!result) return run_into(device, operation, NULL);
    void *slot = NULL;
    spx_slot sum = {0};
    SPX_TRY(spx_pool_take(device, SPRAX_DEVICE_MEMORY, sizeof sum, &slot));
    sprax_status status = run_into(device, operation, slot);
    if (status == SPRAX_OK) status = spx_transfer_fetch(device, slot, sizeof sum, &sum);
    spx_pool_give(device, SPRAX_DEVICE_MEMORY, sizeof sum, slot);
    *result = __builtin_complex((long double)sum.re, (long double)sum.im);
    return status;
}

enum { SIZE, UNIT, INVERSE, UNIT_SLOTS };

static sprax_status assign_by_slot(const sprax_context *device, spx_coefficient alpha,
                                   const sprax_vector *x, sprax_vector *y)
{
    spx_accesses open = {.context = device};
    void *to = spx_open(&open, y, spx_output_access(y, x, NULL));
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK)
        open.status = spx_device_assign(spx_context_stream(device), spx_vector_length(x), alpha,
                                        x->type, from, y->type, to);
    return spx_close(&open);
}

static sprax_status find_unit(const sprax_context *device, const sprax_vector *x, spx_slot *slots)
{
    spx_stream *stream = spx_context_stream(device);
    spx_accesses open = {.context = device};
    const void *values = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK)
        open.status = spx_device_measure(stream, x->type, spx_vector_length(x), SPX_LARGEST, 1,
                                         values, &slots[SIZE]);
    SPX_TRY(spx_close(&open));
    return spx_device_unit(stream, &slots[SIZE], &slots[UNIT], &slots[INVERSE]);
}

sprax_status spx_unit_divide(const sprax_vector *x, sprax_vector *y, spx_unit *unit)
{
    const sprax_context *device =
        spx_extent_is_shared(x->rows) ? NULL : spx_vectors_device(y, x, NULL);
    *unit = (spx_unit){1, device, NULL};
    if (!device) {
        long double norm = 0;
        SPX_TRY(sprax_vector_norm(x, SPRAX_NORM_2, &norm));
        if (isnormal(norm)) unit->value = ldexpl(1, ilogbl(norm));
        return sprax_vector_assign(1 / unit->value, x, y);
    }
    void *memory = NULL;
    SPX_TRY(spx_pool_take(device, SPRAX_DEVICE_MEMORY, UNIT_SLOTS * sizeof(spx_slot), &memory));
    spx_slot *slots = unit->slots = memory;
    SPX_TRY(find_unit(device, x, slots));
    return assign_by_slot(device, (spx_coefficient){1, &slots[INVERSE]}, x, y);
}

sprax_status spx_unit_multiply(const spx_unit *unit, long double factor, const sprax_vector *x,
                               sprax_vector *y)
{
    if (!unit->device) return sprax_vector_assign(factor * unit->value, x, y);
    return assign_by_slot(unit->device, (spx_coefficient){factor, &unit->slots[UNIT]}, x, y);
}

void spx_unit_release(spx_unit *unit)
{
    spx_pool_give(unit->device, SPRAX_DEVICE_MEMORY, UNIT_SLOTS * sizeof(spx_slot), unit->slots);
    unit->slots = NULL;
}
