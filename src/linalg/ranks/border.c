/* Making the borders of a shared matrix, and planning its parts. */
#include "linalg/ranks/border.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "comm/alike.h"
#include "kernel/vector_kernels.h"
#include "linalg/ranks/rows.h"

#include <string.h>

static void destroy(spx_border **handle)
{
    spx_border *b = *handle;
    if (!b) return;
    spx_exchange_destroy(&b->exchange);
    spx_device_link_destroy(&b->link);
    sprax_matrix_destroy(&b->sender);
    sprax_matrix_destroy(&b->receiver);
    spx_free(b->row);
    spx_free(b->terms);
    spx_free(b->column);
    spx_free(b);
    *handle = NULL;
}

void spx_borders_destroy(spx_shared *s)
{
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) destroy(&s->border[op]);
}

void spx_borders_outdate(spx_shared *s)
{
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++)
        if (s->border[op]) s->border[op]->outdated = true;
}

/* Takes over `csr`. A selector's rules are for the local part, and a pin holds where the format
 * can. */
static sprax_status hold(const sprax_matrix *a, sprax_csr *csr, const char *pinned,
                         sprax_matrix **part)
{
    if (*part)
        spx_matrix_replace_csr(csr, *part);
    else
        SPX_TRY(spx_matrix_adopt(csr, a->options, part));
    SPX_TRY(sprax_options_parse((*part)->options, "format=auto selector=model"));

    if (!pinned || (*part)->entry_count == 0) return SPRAX_OK;
    const sprax_status status = sprax_matrix_set_format(*part, pinned);
    return status == SPRAX_ERROR_UNSUPPORTED ? SPRAX_OK : status;
}

/* Takes over `all`, and keeps the rows that have entries. */
static sprax_status hold_receiver(const sprax_matrix *a, sprax_csr *all, const char *pinned,
                                  spx_border *b)
{
    int64_t count = 0;
    for (int64_t i = 0; i < all->rows; i++) count += all->start[i + 1] > all->start[i];
    if (!b->row) b->row = spx_alloc(count, sizeof *b->row);
    if (!b->terms) b->terms = spx_alloc(count, sprax_type_size(a->type));
    if (!b->row || !b->terms) return SPRAX_ERROR_MEMORY;
    b->count = 0;
    for (int32_t i = 0; i < all->rows; i++)
        if (all->start[i + 1] > all->start[b->count]) {
            b->row[b->count++] = i;
            all->start[b->count] = all->start[i + 1];
        }
    all->rows = count;
    all->start = spx_resize(all->start, count + 1, sizeof *all->start);
    return hold(a, all, pinned, &b->receiver);
}

/* Row k has a 1 in column sent[k]. */
static sprax_status selection(sprax_type type, const spx_exchange *plan, sprax_csr *ones)
{
    sprax_scalar one; /* room for a value of any type */
    const spx_vector_kernels *kernels = spx_kernels(&spx_vector_group, type);
    SPX_TRY(spx_shape_check(plan->sends, 0));
    SPX_TRY(spx_csr_allocate(type, plan->sends, plan->owners->local, plan->sends, ones));
    for (int64_t k = 0; k < plan->sends; k++) {
        ones->start[k] = k;
        ones->col[k] = plan->sent[k];
    }
    spx_scalar_store(type, 1, &one, 0);
    kernels->fill(plan->sends, &one, ones->value);
    return SPRAX_OK;
}

typedef struct {
    spx_split_rows transposed;
    sprax_csr ones, part;
} scraps;

static sprax_status fill_by_rows(const sprax_matrix *a, scraps *work, spx_border *b)
{
    if (!b->exchange) SPX_TRY(spx_exchange_copy(a->shared->exchange, &b->exchange));
    SPX_TRY(spx_csr_copy(&a->shared->halo, a->type, 1, &work->part));
    return hold_receiver(a, &work->part, spx_matrix_pinned_format(a), b);
}

static sprax_status fill_by_columns(const sprax_matrix *a, sprax_transpose op, scraps *work,
                                    spx_border *b)
{
    const sprax_csr *halo = &a->shared->halo;
    if (op == SPRAX_NO_TRANSPOSE) {
        SPX_TRY(spx_halo_transpose(a, false, &work->transposed));
        halo = &work->transposed.halo;
    }
    if (!b->exchange)
        SPX_TRY(op == SPRAX_NO_TRANSPOSE ? spx_exchange_create(a->rows.map, halo->cols,
                                                               work->transposed.ghost, &b->exchange)
                                         : spx_exchange_copy(a->shared->exchange, &b->exchange));
    SPX_TRY(spx_csr_transpose(halo, op == SPRAX_ADJOINT, &work->part));
    SPX_TRY(hold(a, &work->part, spx_matrix_pinned_format(a), &b->sender));
    if (b->receiver) return SPRAX_OK;
    SPX_TRY(selection(a->type, b->exchange, &work->ones));
    SPX_TRY(spx_csr_transpose(&work->ones, false, &work->part));
    return hold_receiver(a, &work->part, NULL, b);
}

static sprax_status make(const sprax_matrix *a, sprax_transpose op, scraps *work, spx_border **b)
{
    const char *format = spx_option_text(a->options, SPX_OPTION_FORMAT);
    bool by_columns = op != SPRAX_NO_TRANSPOSE || strcmp(format, "csc") == 0 ||
                      strcmp(format, "coo+columns") == 0;
    if (!a->shared->halo.start)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "this product needs entries that the matrix has given up");
    SPX_TRY(spx_ranks_check_alike(spx_matrix_comm(a), op, "the product's transposition"));
    SPX_TRY(spx_comm_all(spx_matrix_comm(a), &by_columns));
    if (!*b) *b = spx_alloc_zeroed(1, sizeof **b);
    if (!*b) return SPRAX_ERROR_MEMORY;
    (*b)->way = by_columns ? SPX_BACKWARD : SPX_FORWARD;
    (*b)->outdated = false;
    SPX_TRY(by_columns ? fill_by_columns(a, op, work, *b) : fill_by_rows(a, work, *b));
    if (a->device && !(*b)->link && a->rows.local > 0 && a->cols.local > 0)
        SPX_TRY(spx_border_link(a, *b));
    (*b)->bundles = !(*b)->link;
    return spx_comm_all(spx_matrix_comm(a), &(*b)->bundles); /* so all ranks have it, or none */
}

sprax_status spx_matrix_border(const sprax_matrix *a, sprax_transpose op, spx_border **border)
{
    if (op == SPRAX_ADJOINT && !sprax_type_is_complex(a->type)) op = SPRAX_TRANSPOSE;
    spx_border **b = &a->shared->border[op];
    sprax_status status = SPRAX_OK;
    if (!*b || (*b)->outdated) {
        scraps work = {0};
        status = make(a, op, &work, b);
        spx_split_rows_free(&work.transposed);
        spx_csr_free(&work.ones);
        spx_csr_free(&work.part);
        if (status != SPRAX_OK) destroy(b);
    }
    *border = *b;
    return status;
}

/* A part with no entries is never multiplied. */
static sprax_status prepare_part(const sprax_matrix *part, int64_t expected_products)
{
    if (!part || part->entry_count == 0) return SPRAX_OK;
    return spx_matrix_prepare(part, SPRAX_NO_TRANSPOSE, expected_products, true);
}

static sprax_status prepare_border(const sprax_matrix *a, sprax_transpose op, int64_t products)
{
    spx_border *b = NULL;
    if (!spx_matrix_has_border(a)) return SPRAX_OK;
    SPX_TRY(spx_matrix_border(a, op, &b));
    SPX_TRY(prepare_part(b->sender, products));
    return prepare_part(b->receiver, products);
}

sprax_status spx_shared_prepare(const sprax_matrix *a, sprax_transpose op,
                                int64_t expected_products, bool keep_order)
{
    if (!a->shared->halo.start) return SPRAX_OK;
    SPX_TRY(prepare_border(a, op, expected_products));
    return spx_matrix_prepare(a->shared->local, op, expected_products, keep_order);
}

sprax_status spx_shared_tune(sprax_matrix *a, int64_t expected_products, double trial_seconds)
{
    SPX_TRY(prepare_border(a, SPRAX_NO_TRANSPOSE, expected_products));
    return sprax_matrix_tune(a->shared->local, expected_products, trial_seconds);
}

sprax_status spx_shared_set_format(sprax_matrix *a, const char *format)
{
    sprax_matrix *local = a->shared->local;
    sprax_status status = sprax_matrix_set_format(local, format);
    if (status != SPRAX_OK) return status;
    status = spx_comm_check(spx_matrix_comm(a));
    if (status == SPRAX_OK) {
        spx_borders_destroy(a->shared);
        return SPRAX_OK;
    }
    /* Another rank's part does not suit the format, so this one goes back to its old pin. */
    spx_multiplier_clear(&local->multiplier[SPRAX_NO_TRANSPOSE]);
    (void)sprax_options_set(local->options, "format",
                            spx_option_text(a->options, SPX_OPTION_FORMAT));
    return spx_comm_standing(spx_matrix_comm(a));
}

void spx_shared_freeze(spx_shared *s)
{
    spx_matrix_freeze(s->local);
    spx_csr_free(&s->halo);
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
        const spx_border *b = s->border[op];
        if (b && b->sender && b->sender->entry_count > 0) spx_matrix_freeze(b->sender);
        if (b && b->receiver->entry_count > 0) spx_matrix_freeze(b->receiver);
    }
}
