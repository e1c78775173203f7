/* Products with a shared matrix: the local part multiplies while the exchange is under way
 * (Brandes and others 2017, section 2.4). Each row is its local sum plus its term, in that order.
 *
 * We depart in staying fused with a sink. Chunks with no boundary row go straight to it, and the
 * others are held back until the local product is done. Finishing the exchange any sooner saves
 * nothing, and stalls the rank until its neighbours next call MPI. */
#include "base/parallel.h"
#include "base/status.h"
#include "comm/spans.h"
#include "kernel/csr_kernels.h"
#include "linalg/ranks/border.h"
#include "linalg/ranks/border_kernels.h"

/* A product under way. The storages are found first, so that nothing fails in mid-exchange. */
typedef struct {
    sprax_type type;
    spx_border *border;
    spx_storage *local, *sender, *receiver; /* the last two are NULL where they have no entries */
    const spx_border_kernels *kernels;

    void *y;
    spx_row_sink sink;
    void *data;

} product;

static sprax_status part_storage(const sprax_matrix *part, int64_t products, spx_storage **storage)
{
    if (!part || part->entry_count == 0) return SPRAX_OK;
    return spx_matrix_storage(part, SPRAX_NO_TRANSPOSE, products, storage);
}

static sprax_status set_up(const sprax_matrix *a, sprax_transpose op, int64_t columns, product *p)
{
    p->type = a->type;
    p->kernels = spx_kernels(&spx_border_group, a->type);
    SPX_TRY(spx_matrix_border(a, op, &p->border));
    SPX_TRY(spx_matrix_storage(a->shared->local, op, columns, &p->local));
    SPX_TRY(part_storage(p->border->sender, columns, &p->sender));
    return part_storage(p->border->receiver, columns, &p->receiver);
}

static sprax_status send(const product *p, const void *x)
{
    const spx_border *b = p->border;
    const size_t size = sprax_type_size(p->type);
    void *outgoing = NULL;
    SPX_TRY(spx_exchange_outbox(b->exchange, b->way, size, &outgoing));
    if (b->way == SPX_FORWARD)
        spx_items_gather(size, b->exchange->sends, b->exchange->sent, x, outgoing);
    else if (p->sender)
        SPX_TRY(spx_storage_multiply(p->sender, 1, x, outgoing));
    return b->alone ? SPRAX_OK : spx_exchange_start(b->exchange, b->way, size, NULL);
}

static sprax_status receive(const product *p)
{
    spx_border *b = p->border;
    if (!b->alone)
        SPX_TRY(spx_exchange_finish(b->exchange, b->way, sprax_type_size(p->type), &b->arrived));
    return p->receiver ? spx_storage_multiply(p->receiver, 1, b->arrived, b->terms) : SPRAX_OK;
}

static void add_terms(void *data, spx_part part)
{
    const product *p = data;
    p->kernels->add_at(part.begin, part.end, p->border->row, p->border->terms, 0, p->y);
}

/* The first column's exchange is hidden behind the local product with all of them. */
static sprax_status multiply_columns(product *p, const sprax_vector *x, const void *from,
                                     const sprax_vector *y, void *to)
{
    const int64_t count = p->border->count;
    for (int64_t j = 0; j < x->columns; j++) {
        SPX_TRY(send(p, j == 0 ? from : spx_element(p->type, from, j * x->rows.local)));
        const sprax_status status = j == 0 && y->rows.local > 0
                                        ? spx_storage_multiply(p->local, x->columns, from, to)
                                        : SPRAX_OK;
        SPX_TRY(receive(p));
        SPX_TRY(status);
        if (count == 0) continue;
        p->y = spx_element(p->type, to, j * y->rows.local);
        spx_parallel_for(spx_parts_for(count), count, add_terms, p);
    }
    return SPRAX_OK;
}

static sprax_status multiply(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                             sprax_vector *y)
{
    product p = {0};
    SPX_TRY(spx_matrix_border(a, op, &p.border));
    for (int64_t j = 0; p.border->link && j < x->columns; j++) {
        sprax_vector in = spx_vector_columns(x, j, 1), out = spx_vector_columns(y, j, 1);
        SPX_TRY(spx_border_update(a, op, p.border, &in,
                                  &(spx_vector_update){{.alpha = {1, NULL}}, .z = &out}));
    }
    if (p.border->link) return SPRAX_OK;
    spx_accesses open = {0};
    SPX_TRY(set_up(a, op, x->columns, &p));
    void *to = spx_open(&open, y, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK) open.status = multiply_columns(&p, x, from, y, to);
    return spx_close(&open);
}

sprax_status spx_shared_multiply(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                 sprax_vector *y)
{
    if (spx_matrix_has_border(a)) return multiply(a, op, x, y);
    SPX_TRY(spx_matrix_multiply(a->shared->local, op, x, y));
    return spx_extent_is_shared(y->rows) ? SPRAX_OK : spx_vector_sum_ranks(spx_matrix_comm(a), y);
}

sprax_status spx_matrix_multiply_alone(const sprax_matrix *a, const sprax_vector *x,
                                       sprax_vector *y)
{
    const bool bordered = spx_matrix_has_border(a);
    spx_border *b = bordered ? a->shared->border[SPRAX_NO_TRANSPOSE] : NULL;
    if (bordered && (!b || b->outdated || (b->count > 0 && !b->arrived)))
        return sprax_fail(SPRAX_ERROR_INPUT, "a product with all ranks must come first");
    const spx_scope outer = spx_matrix_enter(a);
    if (b) b->alone = true;
    const sprax_status status =
        spx_matrix_multiply(b ? a : spx_matrix_local(a), SPRAX_NO_TRANSPOSE, x, y);
    if (b) b->alone = false;
    spx_matrix_leave(a, outer);
    return status == SPRAX_OK ? sprax_context_wait(a->device) : status;
}

static int64_t first_boundary_from(const spx_border *b, int64_t low, int64_t row)
{
    return spx_first_column_from(b->row, low, b->count, row);
}

static void complete(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    const product *p = data;
    const spx_border *b = p->border;
    const int64_t k = first_boundary_from(b, 0, begin);
    p->kernels->add_at(k, first_boundary_from(b, k, end), b->row, b->terms, begin, (void *)ax);
    p->sink(p->data, part, begin, end, ax);
}

static sprax_status stream(product *p, const void *x)
{
    const spx_late_rows late = {p->border->count, p->border->row};
    SPX_TRY(send(p, x));
    spx_storage_stream_first(p->local, x, &late, p->sink, p->data);
    SPX_TRY(receive(p));
    spx_storage_stream_rest(p->local, &late, complete, p);
    return SPRAX_OK;
}

sprax_status spx_shared_stream(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                               spx_row_sink sink, void *data)
{
    product p = {.sink = sink, .data = data};
    spx_accesses open = {0};
    SPX_TRY(set_up(a, op, 1, &p));
    SPX_TRY(spx_storage_reserve_held(p.local));
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK) open.status = stream(&p, from);
    return spx_close(&open);
}
