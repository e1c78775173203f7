/* When a matrix changes its format. It starts as the CSR that it was given, and converts when it is
 * tuned, when a solver expects enough products, or when it has done enough to expect more. */
#include "base/options.h"
#include "base/status.h"
#include "linalg/ranks/shared.h"

#include <math.h>
#include <string.h>

/* A matrix that has been multiplied this often is taken to have several times as many to come.
 * Transposed products start out as a slower scatter, so they convert sooner. */
enum { BREAK_EVEN = 40, BREAK_EVEN_TRANSPOSED = 12, PRODUCTS_TO_COME = 8, GROWTH_WORTH_A_PLAN = 3 };

void spx_multiplier_clear(spx_multiplier *multiplier)
{
    spx_storage_destroy(&multiplier->storage);
    spx_resident_destroy(&multiplier->resident);
    spx_plan_destroy(&multiplier->plan);
    spx_csr_free(&multiplier->transposed);
    spx_csr_free(&multiplier->for_rows);
    *multiplier = (spx_multiplier){0};
}

/* Each update means converting again, so a matrix that was told nothing of its future judges by the
 * products since the last one. */
void spx_multiplier_outdate(spx_multiplier *m, bool same_pattern)
{
    const bool was_repaid = m->products - m->products_at_update >= BREAK_EVEN;
    if (!same_pattern || !m->plan || (m->converted_itself && !was_repaid)) {
        spx_multiplier_clear(m);
        return;
    }
    spx_storage_destroy(&m->storage);
    spx_resident_destroy(&m->resident);
    spx_csr_free(&m->for_rows);
    m->products_at_update = m->products;
}

/* Plans and formats are caches behind a const handle: changing them changes no value. */
spx_multiplier *spx_matrix_multiplier(const sprax_matrix *a, sprax_transpose op)
{
    if (op == SPRAX_ADJOINT && !sprax_type_is_complex(a->type)) op = SPRAX_TRANSPOSE;
    return (spx_multiplier *)&a->multiplier[op];
}

const char *spx_matrix_pinned_format(const sprax_matrix *a)
{
    return spx_option_is(a->options, SPX_OPTION_FORMAT, "auto")
               ? NULL
               : spx_option_text(a->options, SPX_OPTION_FORMAT);
}

bool spx_matrix_needs_other_format(const sprax_matrix *a, const sprax_options *options)
{
    const char *pinned = spx_matrix_pinned_format(a);
    return !spx_option_is(options, SPX_OPTION_FORMAT, "auto") &&
           !(pinned && spx_option_is(options, SPX_OPTION_FORMAT, pinned));
}

/* A failure leaves the old plan and storage. */
static sprax_status replan(const sprax_matrix *a, sprax_transpose op, spx_plan_request request)
{
    spx_multiplier *current = spx_matrix_multiplier(a, op);
    spx_multiplier next = {.products = current->products,
                           .products_at_update = current->products_at_update,
                           .converted_itself = current->converted_itself,
                           .planned_for = request.expected_products};
    const sprax_csr *csr = NULL;
    SPX_TRY(spx_matrix_need_csr(a, "a storage format", &csr));
    if (op != SPRAX_NO_TRANSPOSE) {
        SPX_TRY(spx_csr_transpose(csr, op == SPRAX_ADJOINT, &next.transposed));
        csr = &next.transposed;
    }
    request.options = a->options;
    const sprax_status status = spx_plan_create(csr, &request, &next.plan, &next.storage);
    if (status != SPRAX_OK || !spx_storage_borrows(next.storage)) spx_csr_free(&next.transposed);
    if (status != SPRAX_OK) return status;
    spx_format(next.format, sizeof next.format, "%s", spx_storage_format(next.storage));
    next.resident = current->resident;
    next.for_rows = current->for_rows;
    current->resident = NULL;
    current->for_rows = (sprax_csr){0};
    spx_multiplier_clear(current);
    *current = next;
    return SPRAX_OK;
}

static sprax_status plan_for(const sprax_matrix *a, sprax_transpose op, int64_t products,
                             bool keep_order)
{
    return replan(a, op,
                  (spx_plan_request){.expected_products = products,
                                     .pinned = spx_matrix_pinned_format(a),
                                     .keep_order = keep_order});
}

/* New values on the old pattern keep the old format, unless they break what it relied on. */
static sprax_status follow_update(const sprax_matrix *a, sprax_transpose op)
{
    spx_multiplier *m = spx_matrix_multiplier(a, op);
    if (op == SPRAX_NO_TRANSPOSE && !spx_matrix_pinned_format(a) &&
        spx_storage_create(spx_matrix_csr(a), m->format, &m->storage) == SPRAX_OK)
        return SPRAX_OK;
    return plan_for(a, op, m->planned_for, false);
}

/* Converting is a gain, not a need: without the memory for it, the old format serves. */
static sprax_status convert_if_repaid(const sprax_matrix *a, sprax_transpose op)
{
    spx_multiplier *m = spx_matrix_multiplier(a, op);
    const int64_t break_even = op == SPRAX_NO_TRANSPOSE ? BREAK_EVEN : BREAK_EVEN_TRANSPOSED;
    if (m->products < break_even || m->products <= m->planned_for || m->settled ||
        a->entries.borrows_value || !spx_matrix_csr(a) || spx_matrix_pinned_format(a))
        return SPRAX_OK;
    const int64_t expected = PRODUCTS_TO_COME * m->products;
    const sprax_status status = plan_for(a, op, expected, false);
    m->converted_itself = true;
    m->planned_for = expected;
    m->settled = expected > (int64_t)BREAK_EVEN * PRODUCTS_TO_COME * PRODUCTS_TO_COME;
    return status == SPRAX_ERROR_MEMORY ? SPRAX_OK : status;
}

sprax_status spx_matrix_storage(const sprax_matrix *a, sprax_transpose op, int64_t products,
                                spx_storage **storage)
{
    spx_multiplier *m = spx_matrix_multiplier(a, op);
    const sprax_csr *csr = NULL;
    if (m->storage) {
        SPX_TRY(convert_if_repaid(a, op));
    } else if (m->plan) {
        SPX_TRY(follow_update(a, op));
    } else if (spx_matrix_pinned_format(a) ||
               (op == SPRAX_NO_TRANSPOSE && spx_plan_is_prescribed(a->options))) {
        SPX_TRY(plan_for(a, op, products, false));
    } else {
        SPX_TRY(spx_matrix_need_csr(a, "this product", &csr));
        SPX_TRY(op == SPRAX_NO_TRANSPOSE
                    ? spx_storage_create(csr, "csr", &m->storage)
                    : spx_storage_transposed(csr, op == SPRAX_ADJOINT, &m->storage));
    }
    m->products += products;
    *storage = m->storage;
    return SPRAX_OK;
}

const sprax_csr *spx_matrix_rows_of(const sprax_matrix *a, sprax_transpose op, int64_t products)
{
    spx_multiplier *m = spx_matrix_multiplier(a, op);
    const bool is_repaid = m->products >= BREAK_EVEN && !a->entries.borrows_value;
    m->products += products;
    if (op == SPRAX_NO_TRANSPOSE) return spx_matrix_csr(a);
    if (is_repaid && !m->for_rows.start)
        (void)spx_csr_transpose(spx_matrix_csr(a), op == SPRAX_ADJOINT, &m->for_rows);
    return m->for_rows.start ? &m->for_rows : NULL;
}

static sprax_status prepare(const sprax_matrix *a, sprax_transpose op, int64_t expected_products,
                            bool keep_order)
{
    if (a->shared) return spx_shared_prepare(a, op, expected_products, keep_order);
    if (!spx_matrix_csr(a)) return SPRAX_OK;
    spx_multiplier *m = spx_matrix_multiplier(a, op);
    const spx_device_storage *resident = NULL;
    sprax_status status = spx_matrix_resident(a, op, &resident);
    if (status == SPRAX_OK && !resident) {
        if (!m->plan || (!m->tuned && GROWTH_WORTH_A_PLAN * m->planned_for < expected_products))
            status = plan_for(a, op, expected_products, keep_order);
        else if (!m->storage)
            status = follow_update(a, op);
    }
    m->settled = status == SPRAX_OK;
    m->converted_itself = false;
    return status;
}

sprax_status spx_matrix_prepare(const sprax_matrix *a, sprax_transpose op,
                                int64_t expected_products, bool keep_order)
{
    const spx_scope outer = spx_matrix_enter(a);
    const sprax_status status = prepare(a, op, expected_products, keep_order);
    spx_matrix_leave(a, outer);
    return status;
}

void spx_matrix_freeze(sprax_matrix *a)
{
    if (a->shared) spx_shared_freeze(a->shared);
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
        const spx_multiplier *m = &a->multiplier[op];
        if (m->storage && spx_storage_borrows(m->storage) && !m->transposed.start) return;
    }
    spx_assembled_free(&a->entries);
}

static sprax_status tune(sprax_matrix *a, int64_t expected_products, double trial_seconds)
{
    if (expected_products < 0 || !(trial_seconds >= 0) || isinf(trial_seconds))
        return sprax_fail(SPRAX_ERROR_INPUT, "the expected products and the time for trials must "
                                             "be finite and not negative");
    if (a->shared) return spx_shared_tune(a, expected_products, trial_seconds);
    const spx_device_storage *resident = NULL;
    sprax_status status = spx_matrix_resident(a, SPRAX_NO_TRANSPOSE, &resident);
    if (status == SPRAX_OK && !resident)
        status = replan(a, SPRAX_NO_TRANSPOSE,
                        (spx_plan_request){.expected_products = expected_products,
                                           .trial_seconds = trial_seconds,
                                           .pinned = spx_matrix_pinned_format(a)});
    spx_multiplier *m = spx_matrix_multiplier(a, SPRAX_NO_TRANSPOSE);
    if (status != SPRAX_OK) return status;
    m->settled = m->tuned = true;
    m->converted_itself = false;
    return SPRAX_OK;
}

sprax_status sprax_matrix_tune(sprax_matrix *a, int64_t expected_products, double trial_seconds)
{
    if (!a) return spx_fail_null("a");
    const spx_scope outer = spx_matrix_begin(a);
    return spx_matrix_end(a, outer, tune(a, expected_products, trial_seconds));
}

static sprax_status set_format(sprax_matrix *a, const char *format)
{
    if (a->shared) {
        SPX_TRY(spx_shared_set_format(a, format));
    } else if (strcmp(format, "auto") != 0) {
        SPX_TRY(spx_format_check(format));
        SPX_TRY(replan(a, SPRAX_NO_TRANSPOSE, (spx_plan_request){.pinned = format}));
        spx_resident_destroy(&a->multiplier[SPRAX_NO_TRANSPOSE].resident);
        spx_multiplier_clear(&a->multiplier[SPRAX_TRANSPOSE]);
        spx_multiplier_clear(&a->multiplier[SPRAX_ADJOINT]);
    }
    return sprax_options_set(a->options, "format", format);
}

sprax_status sprax_matrix_set_format(sprax_matrix *a, const char *format)
{
    if (!a) return spx_fail_null("a");
    char name[SPRAX_NAME_SIZE]; /* `format` may be the old storage's own name */
    spx_format(name, sizeof name, "%s", format ? format : "");
    const spx_scope outer = spx_matrix_begin(a);
    return spx_matrix_end(a, outer, format ? set_format(a, name) : spx_fail_null("format"));
}

const char *sprax_matrix_format(const sprax_matrix *a)
{
    a = spx_matrix_local(a);
    const spx_multiplier *m = &a->multiplier[SPRAX_NO_TRANSPOSE];
    const char *format = "csr";
    spx_lock_acquire(&a->lock);
    if (a->free_form.apply)
        format = "operator";
    else if (m->resident && m->resident->storage)
        format = spx_device_storage_format(m->resident->storage);
    else if (m->storage)
        format = spx_storage_format(m->storage);
    else if (spx_matrix_pinned_format(a))
        format = spx_matrix_pinned_format(a);
    else if (m->plan)
        format = m->format;
    spx_lock_release(&a->lock);
    return format;
}
