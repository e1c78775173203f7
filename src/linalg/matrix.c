/* Matrices: making, updating and describing them. */
#include "linalg/matrix.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/arrays.h"
#include "linalg/device.h"
#include "linalg/ranks/shared.h"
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

spx_scope spx_matrix_begin(const sprax_matrix *a)
{
    const spx_scope outer = spx_matrix_enter(a);
    spx_collective_begin(spx_matrix_comm(a));
    return outer;
}

sprax_status spx_matrix_end(const sprax_matrix *a, spx_scope outer, sprax_status status)
{
    status = spx_collective_end(spx_matrix_comm(a), status);
    spx_matrix_leave(a, outer);
    return status;
}

static sprax_status keep_on_success(sprax_status status, sprax_matrix **a)
{
    if (status != SPRAX_OK) sprax_matrix_destroy(a);
    return status;
}

sprax_status spx_matrix_made(const sprax_comm *comm, sprax_status status, sprax_matrix **a)
{
    return keep_on_success(spx_collective_end(comm, status), a);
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

sprax_status spx_matrix_start(sprax_type type, spx_extent rows, spx_extent cols,
                              const sprax_options *options, sprax_matrix **a)
{
    SPX_TRY(make_handle(options, a));
    take_type(type, *a);
    (*a)->rows = rows;
    (*a)->cols = cols;
    sprax_distribution_retain(rows.map);
    sprax_distribution_retain(cols.map);
    return SPRAX_OK;
}

void spx_matrix_hold_entries(spx_assembled entries, sprax_matrix *a)
{
    a->entries = entries;
    take_type(entries.csr.type, a);
    if (!a->rows.map) a->rows = spx_extent_serial(entries.csr.rows);
    if (!a->cols.map) a->cols = spx_extent_serial(entries.csr.cols);
    a->entry_count = spx_csr_entries(&entries.csr);
}

void spx_matrix_hold_csr(sprax_csr *csr, sprax_matrix *a)
{
    spx_matrix_hold_entries((spx_assembled){.csr = *csr}, a);
    *csr = (sprax_csr){0};
}

sprax_status spx_matrix_adopt(sprax_csr *csr, const sprax_options *options, sprax_matrix **a)
{
    const sprax_status status = make_handle(options, a);
    if (status == SPRAX_OK) spx_matrix_hold_csr(csr, *a);
    spx_csr_free(csr);
    return status;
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
    if (status == SPRAX_OK) spx_matrix_hold_entries(entries, *a);
    return keep_on_success(status, a);
}

sprax_status spx_matrix_from_operator(const sprax_operator *op, spx_extent rows, spx_extent cols,
                                      const sprax_options *options, sprax_matrix **a)
{
    if (!op->apply) return spx_fail_null("apply");
    SPX_TRY(spx_type_check(op->type));
    if (op->is_hermitian && !spx_extents_match(rows, cols))
        return sprax_fail(SPRAX_ERROR_INPUT, "a Hermitian operator must be square%s",
                          rows.global == cols.global ? ", with one distribution for both sides"
                                                     : "");
    SPX_TRY(spx_matrix_start(op->type, rows, cols, options, a));
    (*a)->free_form = *op;
    return SPRAX_OK;
}

sprax_status sprax_matrix_from_operator(const sprax_operator *op, const sprax_options *options,
                                        sprax_matrix **a)
{
    if (a) *a = NULL;
    if (!op) return spx_fail_null("op");
    SPX_TRY(spx_shape_check(op->rows, op->cols));
    return spx_matrix_from_operator(op, spx_extent_serial(op->rows), spx_extent_serial(op->cols),
                                    options, a);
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
    spx_shared_destroy(&a->shared);
    sprax_distribution_destroy((sprax_distribution **)&a->rows.map);
    sprax_distribution_destroy((sprax_distribution **)&a->cols.map);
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
    const spx_resident *resident = spx_matrix_local(a)->multiplier[SPRAX_NO_TRANSPOSE].resident;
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
    if (a->shared)
        return sprax_fail(
            SPRAX_ERROR_UNSUPPORTED,
            "%s needs the whole matrix on one process, but it is shared among %d ranks", who,
            spx_matrix_comm(a)->size);
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "%s needs the matrix's entries, but it is an operator known only by its "
                      "products",
                      who);
}

sprax_status spx_matrix_need_entries(const sprax_matrix *a, const char *who)
{
    const sprax_csr *csr = NULL;
    if (a->shared && a->shared->halo.start) return SPRAX_OK;
    return spx_matrix_need_csr(a, who, &csr);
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
