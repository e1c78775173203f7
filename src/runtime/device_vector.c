#include "runtime/queue.h"

#include <complex.h>

static void set_alpha(spx_coefficient alpha, spx_arguments *a)
{
    a->is.alpha_re = (double)creall(alpha.factor);
    a->is.alpha_im = (double)cimagl(alpha.factor);
    a->alpha = (void *)alpha.slot;
}

static void set_beta(spx_coefficient beta, spx_arguments *a)
{
    a->is.beta_re = (double)creall(beta.factor);
    a->is.beta_im = (double)cimagl(beta.factor);
    a->beta = (void *)beta.slot;
}

void spx_set_update(const void *x, const spx_update *update, spx_arguments *arguments)
{
    set_alpha(update->alpha, arguments);
    set_beta(update->beta, arguments);
    arguments->is.op = update->bilinear ? SPX_OP_BILINEAR : SPX_OP_DOT;
    arguments->x = (void *)x;
    arguments->y = (void *)update->y;
    arguments->z = update->z;
    arguments->with = (void *)update->with;
    arguments->halt = (void *)update->halt;
}

void spx_set_smoothing(const void *x, const spx_smoothing *smoothing, spx_arguments *arguments)
{
    spx_set_update(x,
                   &(spx_update){.alpha.factor = smoothing->step,
                                 .beta.factor = smoothing->momentum,
                                 .y = x ? smoothing->previous : NULL,
                                 .z = smoothing->next},
                   arguments);
    arguments->d = (void *)smoothing->d;
    arguments->b = (void *)smoothing->b;
}

static sprax_launch over_items(int kernel, spx_device_op op, sprax_type type, int64_t n,
                               const void *x, const void *y, void *z)
{
    return (sprax_launch){kernel,
                          type,
                          spx_groups_for(n),
                          {.is = {.n = n, .op = op}, .x = (void *)x, .y = (void *)y, .z = z}};
}

sprax_status spx_device_fill(spx_stream *stream, sprax_type type, int64_t n, sprax_scalar value,
                             void *y)
{
    sprax_launch launch = over_items(SPX_KERNEL_MAP, SPX_OP_FILL, type, n, NULL, NULL, y);
    set_alpha((spx_coefficient){value, NULL}, &launch.arguments);
    return spx_stream_launch(stream, launch, NULL);
}

sprax_status spx_device_assign(spx_stream *stream, int64_t n, spx_coefficient alpha,
                               sprax_type x_type, const void *x, sprax_type y_type, void *y)
{
    const sprax_type type = spx_device_has_type(x_type) ? y_type : x_type; /* to be refused */
    sprax_launch launch = over_items(SPX_KERNEL_MAP, SPX_OP_ASSIGN, type, n, x, NULL, y);
    set_alpha(alpha, &launch.arguments);
    launch.arguments.is.is_single = sprax_type_real(x_type) == SPRAX_FLOAT;
    launch.arguments.is.is_complex = sprax_type_is_complex(x_type);
    return spx_stream_launch(stream, launch, NULL);
}

sprax_status spx_device_combine(spx_stream *stream, sprax_type type, int64_t n, const void *x,
                                const spx_update *update)
{
    sprax_launch launch = over_items(SPX_KERNEL_COMBINE, SPX_OP_DOT, type, n, NULL, NULL, NULL);
    spx_set_update(x, update, &launch.arguments);
    return spx_stream_launch(stream, launch, update->sum);
}

sprax_status spx_device_smooth_from_zero(spx_stream *stream, sprax_type type, int64_t n,
                                         const spx_smoothing *smoothing)
{
    sprax_launch launch = over_items(SPX_KERNEL_COMBINE, SPX_OP_DOT, type, n, NULL, NULL, NULL);
    spx_set_smoothing(NULL, smoothing, &launch.arguments);
    return spx_stream_launch(stream, launch, NULL);
}

sprax_status spx_device_multiply(spx_stream *stream, sprax_type type, int64_t n, const void *x,
                                 const void *y, void *z)
{
    return spx_stream_launch(stream, over_items(SPX_KERNEL_MAP, SPX_OP_MULTIPLY, type, n, x, y, z),
                             NULL);
}

sprax_status spx_device_conjugate(spx_stream *stream, sprax_type type, int64_t n, const void *x,
                                  void *y)
{
    return spx_stream_launch(
        stream, over_items(SPX_KERNEL_MAP, SPX_OP_CONJUGATE, type, n, x, NULL, y), NULL);
}

sprax_status spx_device_gather(spx_stream *stream, sprax_type type, int64_t n, const int32_t *index,
                               const void *x, void *y)
{
    sprax_launch launch = over_items(SPX_KERNEL_MAP, SPX_OP_GATHER, type, n, x, NULL, y);
    launch.arguments.index = (void *)index;
    return spx_stream_launch(stream, launch, NULL);
}

sprax_status spx_device_add_at(spx_stream *stream, sprax_type type, int64_t n, const int32_t *index,
                               const void *d, const void *x, void *y)
{
    sprax_launch launch = over_items(SPX_KERNEL_MAP, SPX_OP_ADD_AT, type, n, x, d, y);
    launch.arguments.index = (void *)index;
    return spx_stream_launch(stream, launch, NULL);
}

sprax_status spx_device_dot(spx_stream *stream, sprax_type type, int64_t n, const void *x,
                            const void *y, bool conjugate_x, spx_slot *sum)
{
    const spx_device_op op = conjugate_x ? SPX_OP_DOT : SPX_OP_BILINEAR;
    return spx_stream_launch(stream, over_items(SPX_KERNEL_REDUCE, op, type, n, x, y, NULL), sum);
}

sprax_status spx_device_measure(spx_stream *stream, sprax_type type, int64_t n, spx_measure measure,
                                double scale, const void *x, spx_slot *result)
{
    static const spx_device_op ops[] = {[SPX_SUM_SQUARES] = SPX_OP_SQUARES,
                                        [SPX_SUM_MAGNITUDES] = SPX_OP_MAGNITUDES,
                                        [SPX_LARGEST] = SPX_OP_LARGEST};
    sprax_launch launch = over_items(SPX_KERNEL_REDUCE, ops[measure], type, n, x, NULL, NULL);
    launch.arguments.is.alpha_re = scale;
    return spx_stream_launch(stream, launch, result);
}

static sprax_status compute(spx_stream *stream, spx_device_op op, sprax_type type,
                            spx_coefficient a, spx_coefficient b, spx_slot *result, spx_slot *halt)
{
    sprax_launch launch = over_items(SPX_KERNEL_NUMBER, op, SPRAX_DOUBLE, 1, NULL, NULL, result);
    set_alpha(a, &launch.arguments);
    set_beta(b, &launch.arguments);
    launch.arguments.is.is_single = sprax_type_real(type) == SPRAX_FLOAT;
    launch.arguments.halt = halt;
    return spx_stream_launch(stream, launch, NULL);
}

sprax_status spx_device_ratio(spx_stream *stream, sprax_type type, spx_coefficient a,
                              spx_coefficient b, spx_slot *result, spx_slot *halt)
{
    return compute(stream, SPX_OP_RATIO, type, a, b, result, halt);
}

sprax_status spx_device_times(spx_stream *stream, sprax_type type, spx_coefficient a,
                              spx_coefficient b, spx_slot *result, spx_slot *halt)
{
    return compute(stream, SPX_OP_TIMES, type, a, b, result, halt);
}

sprax_status spx_device_unit(spx_stream *stream, const spx_slot *norm, spx_slot *unit,
                             spx_slot *inverse)
{
    sprax_launch launch =
        over_items(SPX_KERNEL_NUMBER, SPX_OP_UNIT, SPRAX_DOUBLE, 1, NULL, inverse, unit);
    set_alpha((spx_coefficient){1, norm}, &launch.arguments);
    return spx_stream_launch(stream, launch, NULL);
}
