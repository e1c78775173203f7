/* Products with a shared matrix: the local part multiplies while the exchange is under way
 * (Brandes and others 2017, section 2.4). Each row is its local sum plus its term, in that order.
 *
 * We depart in staying fused with a sink. Chunks with no boundary row go straight to it, and the
 * others are held back until the local product is done. Finishing the exchange any sooner saves
 * nothing, and stalls the rank until its neighbours next call MPI. */
#include "base/memory.h"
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

/* target[k * target_step] = source[k * source_step] */
static void copy_strided(size_t size, int64_t count, const void *source, int64_t source_step,
                         void *target, int64_t target_step)
{
    for (int64_t k = 0; k < count; k++)
        spx_copy_item(size, source, k * source_step, target, k * target_step);
}

/* Columns travel together, in items that hold a value of each. */
static sprax_status send(const product *p, int64_t columns, const void *x, int64_t x_rows)
{
    const spx_border *b = p->border;
    const spx_exchange *plan = b->exchange;
    const size_t size = sprax_type_size(p->type), item_size = (size_t)columns * size;
    const int64_t count = b->way == SPX_FORWARD ? plan->sends : plan->ghosts;
    void *outgoing = NULL;
    SPX_TRY(spx_exchange_outbox(b->exchange, b->way, item_size, &outgoing));
    for (int64_t j = 0; j < columns && count > 0; j++) {
        const void *from = spx_element(p->type, x, j * x_rows);
        void *to = columns == 1 ? outgoing : b->column;
        if (b->way == SPX_FORWARD)
            spx_exchange_pack(plan, size, from, to);
        else if (p->sender)
            SPX_TRY(spx_storage_multiply(p->sender, 1, from, to));
        if (columns > 1)
            copy_strided(size, count, to, 1, spx_element(p->type, outgoing, j), columns);
    }
    return b->alone ? SPRAX_OK : spx_exchange_start(b->exchange, b->way, item_size, NULL);
}

static sprax_status receive(const product *p, int64_t columns)
{
    spx_border *b = p->border;
    const size_t item_size = (size_t)columns * sprax_type_size(p->type);
    return b->alone ? SPRAX_OK : spx_exchange_finish(b->exchange, b->way, item_size, &b->arrived);
}

/* For column j of those that have arrived. */
static sprax_status find_terms(const product *p, int64_t columns, int64_t j)
{
    const spx_border *b = p->border;
    if (!p->receiver) return SPRAX_OK;
    if (columns > 1)
        copy_strided(sprax_type_size(p->type), b->receiver->cols.local,
                     spx_element(p->type, b->arrived, j), columns, b->column, 1);
    return spx_storage_multiply(p->receiver, 1, columns > 1 ? b->column : b->arrived, b->terms);
}

static void add_terms(void *data, spx_part part)
{
    const product *p = data;
    p->kernels->add_at(part.begin, part.end, p->border->row, p->border->terms, 0, p->y);
}

/* For at most SPRAX_BUNDLE columns. */
static sprax_status multiply_bundle(product *p, int64_t columns, const void *x, int64_t x_rows,
                                    void *y, int64_t y_rows)
{
    spx_border *b = p->border;
    if (columns > 1 && !b->column) {
        b->column =
            spx_alloc(spx_max(b->exchange->sends, b->exchange->ghosts), sprax_type_size(p->type));
        if (!b->column) return SPRAX_ERROR_MEMORY;
    }
    SPX_TRY(send(p, columns, x, x_rows));
    const sprax_status status =
        y_rows > 0 ? spx_storage_multiply(p->local, columns, x, y) : SPRAX_OK;
    SPX_TRY(receive(p, columns));
    SPX_TRY(status);
    for (int64_t j = 0; j < columns && b->count > 0; j++) {
        SPX_TRY(find_terms(p, columns, j));
        p->y = spx_element(p->type, y, j * y_rows);
        spx_parallel_for(spx_parts_for(b->count), b->count, add_terms, p);
    }
    return SPRAX_OK;
}

static sprax_status multiply_columns(product *p, const sprax_vector *x, const void *from,
                                     const sprax_vector *y, void *to)
{
    /* Alone, as few as one may have arrived. */
    const int64_t step = p->border->bundles && !p->border->alone ? SPRAX_BUNDLE : 1;
    for (int64_t j = 0; j < x->columns; j += step) {
        if (j > 0) SPX_TRY(spx_poll_interrupt());
        SPX_TRY(multiply_bundle(p, spx_min(step, x->columns - j),
                                spx_element(p->type, from, j * x->rows.local), x->rows.local,
                                spx_element(p->type, to, j * y->rows.local), y->rows.local));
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
    SPX_TRY(send(p, 1, x, 0));
    spx_storage_stream_first(p->local, x, p->y, &late, p->sink, p->data);
    SPX_TRY(receive(p, 1));
    SPX_TRY(find_terms(p, 1, 0));
    spx_storage_stream_rest(p->local, p->y, &late, complete, p);
    return SPRAX_OK;
}

sprax_status spx_shared_stream(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                               void *y, spx_row_sink sink, void *data)
{
    product p = {.y = y, .sink = sink, .data = data};
    spx_accesses open = {0};
    SPX_TRY(set_up(a, op, 1, &p));
    if (!y) SPX_TRY(spx_storage_reserve_held(p.local));
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK) open.status = stream(&p, from);
    return spx_close(&open);
}
