/* Copying a matrix, and updating it. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/ranks/shared.h"

static sprax_status retype(const sprax_matrix *a, sprax_scalar scale, sprax_matrix *retyped)
{
    if (a->shared) return spx_shared_retype(a, scale, retyped);
    spx_assembled entries = {a->entries.csr, .borrows_start = true, .borrows_col = true};
    entries.csr.type = retyped->type;
    entries.csr.value = spx_alloc(a->entry_count, sprax_type_size(retyped->type));
    if (!entries.csr.value) return SPRAX_ERROR_MEMORY;
    spx_csr_copy_values(&a->entries.csr, scale, &entries.csr);
    spx_matrix_hold_entries(entries, retyped);
    return SPRAX_OK;
}

sprax_status spx_matrix_retyped(const sprax_matrix *a, sprax_type type, sprax_scalar scale,
                                const sprax_options *options, sprax_matrix **retyped)
{
    SPX_TRY(spx_matrix_start(type, a->rows, a->cols, options, retyped));
    const sprax_status status = retype(a, scale, *retyped);
    if (status != SPRAX_OK) sprax_matrix_destroy(retyped);
    return status;
}

static sprax_status copy_csr(const sprax_csr *csr, sprax_transpose op, sprax_type type,
                             sprax_csr *copy)
{
    if (op == SPRAX_NO_TRANSPOSE) return spx_csr_convert(csr, type, copy);
    if (type == csr->type) return spx_csr_transpose(csr, op == SPRAX_ADJOINT, copy);
    sprax_csr converted;
    SPX_TRY(spx_csr_convert(csr, type, &converted));
    const sprax_status status = spx_csr_transpose(&converted, op == SPRAX_ADJOINT, copy);
    spx_csr_free(&converted);
    return status;
}

static sprax_status copy_entries(const sprax_matrix *a, sprax_transpose op, sprax_type type,
                                 spx_split_rows *copy)
{
    SPX_TRY(spx_matrix_need_entries(a, "a copy"));
    SPX_TRY(spx_matrix_check_op(a, op));
    SPX_TRY(spx_type_check(type));
    if (sprax_type_is_complex(a->type) && !sprax_type_is_complex(type))
        return sprax_fail(SPRAX_ERROR_INPUT, "a complex matrix cannot be copied to a real type");
    const int asked[] = {op, type};
    SPX_TRY(spx_ranks_check_bytes(spx_matrix_comm(a), sizeof asked, asked,
                                  "the copy's type or orientation"));
    if (a->shared) SPX_TRY(spx_shared_copy_halo(a, op, type, copy));
    return copy_csr(spx_matrix_csr(spx_matrix_local(a)), op, type, &copy->local);
}

sprax_status sprax_matrix_copy(const sprax_matrix *a, sprax_transpose op, sprax_type type,
                               const sprax_options *options, sprax_matrix **copy)
{
    if (copy) *copy = NULL;
    if (!a) return spx_fail_null("a");
    const bool plain = op == SPRAX_NO_TRANSPOSE;
    spx_split_rows split = {0};
    spx_collective_begin(spx_matrix_comm(a));
    const spx_scope outer = spx_matrix_enter(a);
    sprax_status status = copy ? copy_entries(a, op, type, &split) : spx_fail_null("copy");
    spx_matrix_leave(a, outer);
    if (status == SPRAX_OK)
        status = spx_matrix_adopt_split(&split, (plain ? a->rows : a->cols).map,
                                        (plain ? a->cols : a->rows).map, options, copy);
    spx_split_rows_free(&split);
    return spx_matrix_made(spx_matrix_comm(a), status, copy);
}

static void outdate(sprax_matrix *a, bool same_pattern)
{
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
        spx_multiplier_outdate(&a->multiplier[op], same_pattern);
        sprax_vector_destroy(&a->product[op]);
    }
    a->version++;
    a->pattern_version += !same_pattern;
}

static void replace_entries(spx_assembled entries, sprax_matrix *a)
{
    outdate(a, spx_assembled_same_pattern(&a->entries, &entries));
    spx_assembled_free(&a->entries);
    spx_matrix_hold_entries(entries, a);
}

void spx_matrix_replace_csr(sprax_csr *csr, sprax_matrix *a)
{
    replace_entries((spx_assembled){.csr = *csr}, a);
    *csr = (sprax_csr){0};
}

static sprax_status update(sprax_matrix *a, const sprax_arrays *arrays, sprax_ownership how)
{
    if (!arrays) return spx_fail_null("arrays");
    SPX_TRY(spx_matrix_need_entries(a, "an update"));
    if (a->readers > 0)
        return sprax_fail(SPRAX_ERROR_CONFLICT,
                          "the matrix cannot be updated while a solver is at work on it");
    if (arrays->type != a->type)
        return sprax_fail(SPRAX_ERROR_INPUT, "the matrix holds %s, but the update holds %s",
                          sprax_type_name(a->type), sprax_type_name(arrays->type));
    if (a->rows.map) return spx_matrix_update_local(a, arrays);
    if (how == SPRAX_COPY && spx_assembled_refill(arrays, &a->entries)) {
        outdate(a, true);
        return SPRAX_OK;
    }
    /* The matrix's own arrays, from sprax_matrix_arrays, are about to be freed. */
    const bool own = (!a->entries.borrows_col && arrays->col == a->entries.csr.col) ||
                     (!a->entries.borrows_value && arrays->value == a->entries.csr.value);
    spx_assembled entries;
    SPX_TRY(spx_assemble(arrays, own ? SPRAX_COPY : how, &entries));
    replace_entries(entries, a);
    return SPRAX_OK;
}

sprax_status sprax_matrix_update(sprax_matrix *a, const sprax_arrays *arrays, sprax_ownership how)
{
    if (!a) return spx_fail_null("a");
    const spx_scope outer = spx_matrix_enter(a);
    spx_collective_begin(spx_matrix_makers(a));
    const sprax_status status = spx_collective_end(spx_matrix_makers(a), update(a, arrays, how));
    spx_matrix_leave(a, outer);
    return status;
}
