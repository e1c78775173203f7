/* The life of an iteration: its method, its workspace and its runs. */
#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "solve/engine/engine.h"
#include "solve/krylov/methods.h"
#include "solve/preconditioner.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

spx_registry *spx_methods(void)
{
    static const void *const built_in[] = {
#define METHOD(table) &(table),
#include "solve/krylov/methods.def"
#undef METHOD
        NULL};
    static spx_registry registry = {.noun = "method", .built_in = built_in};
    return &registry;
}

sprax_status sprax_register_method(const sprax_method *method)
{
    if (!method) return spx_fail_null("method");
    if (!method->name || !method->run)
        return sprax_fail(SPRAX_ERROR_INPUT, "a method needs a name and a `run` function");
    return spx_registry_add(spx_methods(), method);
}

static sprax_status find_method(const char *name, const sprax_method **method)
{
    *method = spx_registry_find(spx_methods(), name);
    if (*method) return SPRAX_OK;
    (void)spx_registry_fail(spx_methods(), name);
    return SPRAX_ERROR_INPUT;
}

static sprax_status check_pairing(const sprax_method *method, const sprax_matrix *a,
                                  const sprax_matrix *m)
{
    if (a->rows.global != a->cols.global && !method->least_squares)
        return sprax_fail(SPRAX_ERROR_INPUT, "method '%s' needs a square matrix: use lsmr",
                          method->name);
    if (method->transposes && a->free_form.apply && !a->free_form.can_transpose &&
        !a->free_form.is_hermitian)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "method '%s' needs transposed products, which this operator lacks",
                          method->name);
    if (m && m->rows.global != m->cols.global)
        return sprax_fail(
            SPRAX_ERROR_INPUT,
            "for least squares the preconditioner acts on the unknowns, so it must be %" PRId64
            " x %" PRId64,
            a->cols.global, a->cols.global);
    if (method->splitting && m)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "method '%s' takes no preconditioner: use richardson with one",
                          method->name);
    return SPRAX_OK;
}

/* Builds a stationary method's splitting, unless it has one for these values. */
static sprax_status follow_matrix(sprax_iteration *it)
{
    const char *name = it->method->splitting;
    if (!name || (it->splitting && it->splitting_version == it->a->version)) return SPRAX_OK;
    const sprax_preconditioner *kind = spx_registry_find(spx_preconditioners(), name);
    if (!kind) return spx_registry_fail(spx_preconditioners(), name);
    sprax_matrix_destroy(&it->splitting);
    const sprax_problem problem = {.a = it->a, .options = it->options};
    const sprax_status status = spx_preconditioner_create(kind, &problem, &it->splitting);
    it->m = it->splitting;
    it->splitting_version = it->a->version;
    return status;
}

sprax_status spx_iteration_create(const char *method, const sprax_matrix *a, const sprax_matrix *m,
                                  const sprax_options *options, sprax_iteration **iteration)
{
    const sprax_method *table = NULL;
    *iteration = NULL;
    SPX_TRY(find_method(method, &table));
    SPX_TRY(check_pairing(table, a, m));
    sprax_iteration *it = spx_alloc(1, sizeof *it);
    if (!it) return SPRAX_ERROR_MEMORY;
    memset(it, 0, offsetof(sprax_iteration, pass.partial));
    it->method = table;
    it->a = a;
    it->m = m;
    it->options = options;
    sprax_status status = SPRAX_OK;
    if (a->rows.local > 0 && a->cols.local > 0) {
        it->device = a->device;
        if (!a->device && options && a->free_form.apply)
            status = spx_device_for(options, a->type, &it->device);
    }
    it->banked = it->device && spx_matrix_comm(a)->size == 1;
    it->pass.device = it->device;
    if (status == SPRAX_OK) status = follow_matrix(it);
    if (status != SPRAX_OK) spx_iteration_destroy(&it);
    *iteration = it;
    return status;
}

void spx_iteration_destroy(sprax_iteration **iteration)
{
    sprax_iteration *it = *iteration;
    if (!it) return;
    for (int64_t i = 0; i < it->work_count; i++) {
        sprax_vector_destroy(&it->work[i].vector);
        spx_free(it->work[i].memory);
    }
    spx_free(it->work);
    spx_banks_release(it);
    sprax_vector_destroy(&it->conjugated[0]);
    sprax_vector_destroy(&it->conjugated[1]);

    sprax_matrix_destroy(&it->splitting);
    spx_free(it);
    *iteration = NULL;
}

const sprax_options *sprax_iteration_options(const sprax_iteration *it)
{
    return it->options;
}

bool sprax_iteration_is_square(const sprax_iteration *it)
{
    return it->a->rows.global == it->a->cols.global;
}

static spx_workspace *next_workspace(sprax_iteration *it)
{
    if (it->status != SPRAX_OK) return NULL;
    if (it->work_used == it->work_count) {
        const int64_t count = 2 * it->work_count + 16;
        spx_workspace *grown = spx_alloc_zeroed(count, sizeof *grown);
        if (!grown) {
            it->status = SPRAX_ERROR_MEMORY;
            return NULL;
        }
        if (it->work) memcpy(grown, it->work, (size_t)it->work_count * sizeof *grown);
        spx_free(it->work);
        it->work = grown;
        it->work_count = count;
    }
    return &it->work[it->work_used++];
}

sprax_vector *sprax_iteration_vector(sprax_iteration *it, sprax_shape shape)
{
    spx_workspace *work = next_workspace(it);
    if (!work) return NULL;
    const sprax_vector *model = shape == SPRAX_LIKE_B ? it->b : it->x;
    if (work->vector && work->vector->rows.global != model->rows.global)
        sprax_vector_destroy(&work->vector);
    if (!work->vector) it->status = spx_vector_like(model, &work->vector);
    if (work->vector) spx_array_prefer(work->vector->array, it->device);
    return work->vector;
}

void *sprax_iteration_memory(sprax_iteration *it, int64_t count, size_t size)
{
    spx_workspace *work = next_workspace(it);
    if (!work) return NULL;
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || !work->memory || bytes > work->bytes) {
        spx_free(work->memory);
        work->memory = spx_alloc(count, size);
        work->bytes = bytes;
        if (!work->memory) it->status = SPRAX_ERROR_MEMORY;
    }
    return work->memory;
}

void sprax_iteration_break_down(sprax_iteration *it)
{
    spx_engine_flush(it);
    it->outcome.broke_down = true;
}

void sprax_iteration_defer(sprax_iteration *it, void (*form)(sprax_iteration *it, void *data),
                           void *data)
{
    it->form = form;
    it->form_data = data;
}

/* An updated residual goes on shrinking long after the true one has stopped. Below this its
 * squares would soon be denormal, which is slow and then wrong: about the 0.4th power of the
 * least normal number. */
static long double least_residual(sprax_type type)
{
    return sprax_type_real(type) == SPRAX_FLOAT ? 1e-15L : 1e-120L;
}

bool sprax_iteration_next(sprax_iteration *it, long double residual)
{
    spx_run_outcome *outcome = &it->outcome;
    if (it->over) return false;
    if (it->status == SPRAX_OK) it->status = spx_poll_interrupt();
    if (!isfinite(residual)) sprax_iteration_break_down(it);
    it->over = true;
    if (spx_engine_halted(it)) return false;

    const bool scaled = !sprax_iteration_is_square(it) && it->scale != 0;
    outcome->residual = (double)fminl(scaled ? residual / it->scale : residual, DBL_MAX);
    outcome->iterations++;
    if (it->run.watch && !it->run.watch(it->run.data, outcome->residual)) return false;
    if (outcome->iterations >= it->run.max_iterations) return false;
    if (residual < least_residual(it->a->type)) sprax_iteration_break_down(it);
    it->over = spx_engine_halted(it);
    return !it->over;
}

void spx_iteration_abort_on(sprax_iteration *it, sprax_status status)
{
    if (it->status == SPRAX_OK) it->status = status;
}

/* Completes it->x with what the method has deferred, even after a breakdown. */
static void complete(sprax_iteration *it)
{
    spx_engine_catch_up(it);
    const bool broke_down = it->outcome.broke_down;
    it->outcome.broke_down = false;
    if (it->form && it->status == SPRAX_OK) it->form(it, it->form_data);
    spx_engine_settle(it);
    it->outcome.broke_down |= broke_down;
}

/* The last guard: an x that has overflowed is worth less than none. */
static sprax_status discard_overflow(sprax_iteration *it, sprax_vector *x)
{
    long double largest = 0;
    SPX_TRY(sprax_vector_norm(x, SPRAX_NORM_MAX, &largest));
    if (isfinite(largest)) return SPRAX_OK;
    it->outcome.broke_down = true;
    return sprax_vector_fill(0, x);
}

static void run_method(sprax_iteration *it)
{
    spx_stream *stream = it->device ? spx_context_stream(it->device) : NULL;
    if (stream) it->status = spx_stream_gather(stream);
    if (it->status != SPRAX_OK) return;
    it->method->run(it, it->b);
    if (!it->over) sprax_iteration_break_down(it);
    const sprax_status status = stream ? spx_stream_let_go(stream) : SPRAX_OK;
    if (it->status == SPRAX_OK) it->status = status;
}

sprax_status spx_iteration_run(sprax_iteration *it, const spx_run *run, const sprax_vector *b,
                               sprax_vector *x, spx_run_outcome *outcome)
{
    it->run = *run;
    it->outcome = (spx_run_outcome){.residual = 1};
    it->b = b;
    it->x = x;
    it->over = it->x_is_set = false;
    it->form = NULL;
    it->work_used = it->waiting_count = it->pass.count = 0;
    it->last_filled_slot = it->last_slot;
    it->scale = it->scale == 1 && it->scale_version == it->a->version ? 1 : 0;
    it->scale_version = it->a->version;
    it->status = follow_matrix(it);

    if (it->status == SPRAX_OK && it->banked) {
        it->status = spx_banks_begin(it);
        spx_engine_settle(it); /* x = 0 now, since the device may skip its first term */
    }
    if (it->status == SPRAX_OK && run->max_iterations > 0) run_method(it);
    complete(it);
    if (it->status == SPRAX_OK) it->status = discard_overflow(it, x);
    *outcome = it->outcome;
    return it->status;
}

sprax_status spx_iteration_current(sprax_iteration *it, sprax_vector *x)
{
    sprax_vector *own = it->x;
    spx_engine_settle(it);
    if (it->status == SPRAX_OK) it->status = sprax_vector_assign(1, own, x);
    it->x = x;
    complete(it);
    it->x = own;
    return it->status == SPRAX_OK ? discard_overflow(it, x) : it->status;
}
