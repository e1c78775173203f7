/* Matrices: making, updating and describing them. */
#include "linalg/matrix.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/arrays.h"
#include "linalg/device.h"
#include "runtime/plugins.h"

spx_scope spx_matrix_enter(const sprax_matrix *a)
{
    spx_lock_acquire(&a->lock);
    return spx_scope_enter(a->options);
}

void spx_matrix_leave(const sprax_matrix *a, spx_scope outer)
{
    spx_scope_leave(outer);
    spx_lock_release(&a->lock);
}

static sprax_status keep_on_success(sprax_status status, sprax_matrix **a)
{
    if (status != SPRAX_OK) sprax_matrix_destroy(a);
    return status;
}

static sprax_status take_options(const sprax_options *options, sprax_matrix *a)
{
    SPX_TRY(sprax_options_create(options, &a->options));
    SPX_TRY(spx_plugins_load(a->options));
    SPX_TRY(spx_device_for(a->options, SPRAX_DOUBLE, &a->device));
    if (spx_option_is(a->options, SPX_OPTION_FORMAT, "auto")) return SPRAX_OK;
    return spx_format_check(spx_option_text(a->options, SPX_OPTION_FORMAT));
}

static sprax_status make_handle(const sprax_options *options, sprax_matrix **a)
{
    if (!a) return spx_fail_null("a");
    *a = spx_alloc_zeroed(1, sizeof **a);
    if (!*a) return SPRAX_ERROR_MEMORY;
    (*a)->references = 1;
    spx_lock_init(&(*a)->lock);
    return keep_on_success(take_options(options, *a), a);
}

static void clear_multipliers(sprax_matrix *a)
{
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
        spx_multiplier_clear(&a->multiplier[op]);
        sprax_vector_destroy(&a->product[op]);
    }
}

static void take_type(sprax_type type, sprax_matrix *a)
{
    a->type = type;
    if (!spx_device_has_type(type)) a->device = NULL;
}

static void hold_entries(spx_assembled entries, sprax_matrix *a)
{
    a->entries = entries;
    take_type(entries.csr.type, a);
    a->rows = spx_extent_serial(entries.csr.rows);
    a->cols = spx_extent_serial(entries.csr.cols);
    a->entry_count = spx_csr_entries(&entries.csr);
}

/* Takes over the entries even on failure. */
static sprax_status from_entries(spx_assembled entries, const sprax_options *options,
                                 sprax_matrix **a)
{
    const sprax_status status = make_handle(options, a);
    if (status == SPRAX_OK)
        hold_entries(entries, *a);
    else
        spx_assembled_free(&entries);
    return status;
}

sprax_status spx_matrix_adopt(sprax_csr *csr, const sprax_options *options, sprax_matrix **a)
{
    const spx_assembled entries = {.csr = *csr};
    *csr = (sprax_csr){0};
    return from_entries(entries, options, a);
}

sprax_status spx_matrix_retyped(const sprax_matrix *a, sprax_type type, sprax_scalar scale,
                                const sprax_options *options, sprax_matrix **retyped)
{
    spx_assembled entries = {a->entries.csr, .borrows_start = true, .borrows_col = true};
    entries.csr.type = type;
    entries.csr.value = spx_alloc(a->entry_count, sprax_type_size(type));
    if (!entries.csr.value) return SPRAX_ERROR_MEMORY;
    spx_csr_copy_values(&a->entries.csr, scale, &entries.csr);
    return from_entries(entries, options, retyped);
}

sprax_status sprax_matrix_from_arrays(const sprax_arrays *arrays, sprax_ownership how,
                                      const sprax_options *options, sprax_matrix **a)
{
    SPX_TRY(make_handle(options, a));
    spx_assembled entries;
    const spx_scope outer = spx_scope_enter((*a)->options);
    const sprax_status status =
        arrays ? spx_assemble(arrays, how, &entries) : spx_fail_null("arrays");
    spx_scope_leave(outer);
    if (status == SPRAX_OK) hold_entries(entries, *a);
    return keep_on_success(status, a);
}

sprax_status sprax_matrix_from_operator(const sprax_operator *op, const sprax_options *options,
                                        sprax_matrix **a)
{
    if (a) *a = NULL;
    if (!op || !op->apply) return spx_fail_null(op ? "apply" : "op");
    SPX_TRY(spx_type_check(op->type));
    SPX_TRY(spx_shape_check(op->rows, op->cols));
    if (op->is_hermitian && op->rows != op->cols)
        return sprax_fail(SPRAX_ERROR_INPUT, "a Hermitian operator must be square");
    SPX_TRY(make_handle(options, a));
    (*a)->free_form = *op;
    take_type(op->type, *a);
    (*a)->rows = spx_extent_serial(op->rows);
    (*a)->cols = spx_extent_serial(op->cols);
    return SPRAX_OK;
}

static sprax_status copy_entries(const sprax_matrix *a, sprax_transpose op, sprax_type type,
                                 sprax_csr *copy)
{
    const sprax_csr *csr = NULL;
    SPX_TRY(spx_matrix_need_csr(a, "a copy", &csr));
    SPX_TRY(spx_matrix_check_op(a, op));
    SPX_TRY(spx_type_check(type));
    if (sprax_type_is_complex(a->type) && !sprax_type_is_complex(type))
        return sprax_fail(SPRAX_ERROR_INPUT, "a complex matrix cannot be copied to a real type");
    if (op != SPRAX_NO_TRANSPOSE && type == a->type)
        return spx_csr_transpose(csr, op == SPRAX_ADJOINT, copy);

    SPX_TRY(spx_csr_copy(csr, type, 1, copy));
    if (spx_first_not_finite(type, a->entry_count, copy->value) < a->entry_count)
        return sprax_fail(SPRAX_ERROR_INPUT, "the matrix has values too large for %s",
                          sprax_type_name(type));
    if (op == SPRAX_NO_TRANSPOSE) return SPRAX_OK;
    sprax_csr converted = *copy;
    const sprax_status status = spx_csr_transpose(&converted, op == SPRAX_ADJOINT, copy);
    spx_csr_free(&converted);
    return status;
}

sprax_status sprax_matrix_copy(const sprax_matrix *a, sprax_transpose op, sprax_type type,
                               const sprax_options *options, sprax_matrix **copy)
{
    if (copy) *copy = NULL;
    if (!a || !copy) return spx_fail_null(a ? "copy" : "a");
    sprax_csr csr = {0};
    const spx_scope outer = spx_matrix_enter(a);
    sprax_status status = copy_entries(a, op, type, &csr);
    spx_matrix_leave(a, outer);
    if (status == SPRAX_OK) status = spx_matrix_adopt(&csr, options, copy);
    spx_csr_free(&csr);
    return status;
}

static sprax_status update(sprax_matrix *a, const sprax_arrays *arrays, sprax_ownership how)
{
    const sprax_csr *old = NULL;
    spx_assembled entries;
    SPX_TRY(spx_matrix_need_csr(a, "an update", &old));
    if (a->readers > 0)
        return sprax_fail(SPRAX_ERROR_CONFLICT,
                          "the matrix cannot be updated while a solver is at work on it");
    if (arrays->type != a->type)
        return sprax_fail(SPRAX_ERROR_INPUT, "the matrix holds %s, but the update holds %s",
                          sprax_type_name(a->type), sprax_type_name(arrays->type));
    /* The matrix's own arrays, from sprax_matrix_arrays, are about to be freed. */
    const bool own = (!a->entries.borrows_col && arrays->col == old->col) ||
                     (!a->entries.borrows_value && arrays->value == old->value);
    SPX_TRY(spx_assemble(arrays, own ? SPRAX_COPY : how, &entries));

    const bool same_pattern = spx_assembled_same_pattern(&a->entries, &entries);
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
        spx_multiplier *multiplier = &a->multiplier[op];
        spx_storage_destroy(&multiplier->storage);
        spx_resident_destroy(&multiplier->resident);
        sprax_vector_destroy(&a->product[op]);
        if (!same_pattern) spx_multiplier_clear(multiplier);
    }
    spx_assembled_free(&a->entries);
    hold_entries(entries, a);
    a->version++;
    a->pattern_version += !same_pattern;
    return SPRAX_OK;
}

sprax_status sprax_matrix_update(sprax_matrix *a, const sprax_arrays *arrays, sprax_ownership how)
{
    if (!a || !arrays) return spx_fail_null(a ? "arrays" : "a");
    const spx_scope outer = spx_matrix_enter(a);
    const sprax_status status = update(a, arrays, how);
    spx_matrix_leave(a, outer);
    return status;
}

sprax_matrix *spx_matrix_retain(const sprax_matrix *a)
{
    sprax_matrix *shared = (sprax_matrix *)a;
    shared->references++;
    return shared;
}

sprax_matrix *spx_matrix_begin_reading(const sprax_matrix *a)
{
    sprax_matrix *shared = spx_matrix_retain(a);
    spx_lock_acquire(&shared->lock);
    shared->readers++;
    spx_lock_release(&shared->lock);
    return shared;
}

void spx_matrix_end_reading(sprax_matrix *a)
{
    spx_lock_acquire(&a->lock);
    a->readers--;
    spx_lock_release(&a->lock);
    sprax_matrix_destroy(&a);
}

void sprax_matrix_destroy(sprax_matrix **handle)
{
    if (!handle || !*handle) return;
    sprax_matrix *a = *handle;
    *handle = NULL;
    if (--a->references > 0) return;
    if (a->free_form.destroy) a->free_form.destroy(a->free_form.data);
    clear_multipliers(a);
    spx_assembled_free(&a->entries);
    sprax_options_destroy(&a->options);
    spx_lock_destroy(&a->lock);
    spx_free(a);
}

sprax_type sprax_matrix_type(const sprax_matrix *a)
{
    return a->type;
}

const sprax_context *sprax_matrix_context(const sprax_matrix *a)
{
    spx_lock_acquire(&a->lock);
    const spx_resident *resident = a->multiplier[SPRAX_NO_TRANSPOSE].resident;
    const bool there = a->device && (!resident || resident->storage);
    spx_lock_release(&a->lock);
    return there ? a->device : sprax_context_host();
}

int64_t sprax_matrix_rows(const sprax_matrix *a)
{
    return a->rows.global;
}

int64_t sprax_matrix_cols(const sprax_matrix *a)
{
    return a->cols.global;
}

int64_t sprax_matrix_entries(const sprax_matrix *a)
{
    return a->entry_count;
}

const sprax_csr *spx_matrix_csr(const sprax_matrix *a)
{
    return a->entries.csr.start ? &a->entries.csr : NULL;
}

sprax_status spx_matrix_need_csr(const sprax_matrix *a, const char *who, const sprax_csr **csr)
{
    *csr = spx_matrix_csr(a);
    if (*csr) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "%s needs the matrix's entries, but it is an operator known only by its "
                      "products",
                      who);
}

sprax_status sprax_matrix_arrays(const sprax_matrix *a, sprax_arrays *arrays)
{
    const sprax_csr *csr = NULL;
    if (!a || !arrays) return spx_fail_null(a ? "arrays" : "a");
    SPX_TRY(spx_matrix_need_csr(a, "reading the arrays", &csr));
    *arrays = (sprax_arrays){SPRAX_CSR,   csr->type,   csr->rows,  csr->cols, a->entry_count,
                             SPRAX_INT64, SPRAX_INT32, csr->start, csr->col,  csr->value};
    return SPRAX_OK;
}

static sprax_status make_operand(const sprax_matrix *a, spx_extent rows, sprax_vector **x)
{
    SPX_TRY(spx_vector_allocate(a->type, rows, 1, x));
    spx_array_prefer((*x)->array, a->device);
    return SPRAX_OK;
}

sprax_status spx_matrix_input(const sprax_matrix *a, sprax_transpose op, sprax_vector **x)
{
    return make_operand(a, op == SPRAX_NO_TRANSPOSE ? a->cols : a->rows, x);
}

sprax_status spx_matrix_output(const sprax_matrix *a, sprax_transpose op, sprax_vector **y)
{
    return make_operand(a, op == SPRAX_NO_TRANSPOSE ? a->rows : a->cols, y);
}
