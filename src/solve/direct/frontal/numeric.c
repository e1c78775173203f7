/* Each front is assembled from A and from the blocks that its children left on a stack. Its delayed
 * rows and columns come first, then its own pivots, then the rest. */
#include "solve/direct/frontal/numeric.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/csr.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

struct spx_frontal_chunk {
    spx_frontal_chunk *next;
    int64_t used, room;
    _Alignas(16) char bytes[];
};

typedef struct {
    void *data;
    int64_t room;
} buffer;

typedef struct {
    spx_frontal_chunk *chunks;
    double expected_bytes;
} arena;

typedef struct {
    _Alignas(64) sprax_status status;
    buffer front, pack, stack;
    int64_t stack_top;
    int32_t *position;  /* of a step in the current front; then a child's positions */
    arena lower, upper; /* apart, so that a substitution reads one stream */
    double operations, least_pivot, largest_entry;
    int64_t entries;
    int32_t largest_front;
} worker;

typedef struct {
    const spx_frontal_plan *plan;
    const spx_system *system;
    const spx_front_kernels *kernels;
    sprax_csr transposed;
    int64_t size; /* of a value */
    int parts;
    int16_t *owner;
    int64_t *block_at; /* in its owner's stack */
    worker *workers;   /* one a part, and one for the top */
    spx_front_factors *fronts;
    atomic_bool stop;
} job;

/* Delayed pivots can outgrow the prediction, so each step is checked against the free memory. */
static bool reserve(buffer *b, int64_t bytes, bool keep)
{
    if (bytes <= b->room) return true;
    const int64_t room = spx_max(bytes, b->room + b->room / 2);
    if (!spx_memory_fits((double)bytes)) return false;
    void *data = keep && b->data ? spx_resize(b->data, room, 1) : spx_alloc(room, 1);
    if (!data) return false;
    if (!keep) spx_free(b->data);
    *b = (buffer){data, room};
    return true;
}

static void *keep_bytes(arena *a, int64_t bytes)
{
    spx_frontal_chunk *chunk = a->chunks;
    bytes = (bytes + 15) & -16;
    if (!chunk || chunk->used + bytes > chunk->room) {
        const int64_t room = bytes + (int64_t)(a->expected_bytes * (chunk ? 0.25 : 1));
        chunk = spx_memory_fits((double)room) ? spx_alloc(room + (int64_t)sizeof *chunk, 1) : NULL;
        if (!chunk) return NULL;
        *chunk = (spx_frontal_chunk){a->chunks, 0, room};
        a->chunks = chunk;
    }
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

static int32_t delayed_by(const job *j, int32_t node)
{
    return j->fronts[node].size - j->fronts[node].pivots - j->plan->tree.node[node].rest;
}

static int64_t padded(int64_t size)
{
    /* Strides that are multiples of 64 values would map a row to a few cache sets. */
    const int64_t stride = (size + SPX_FRONT_ALIGNMENT - 1) & -SPX_FRONT_ALIGNMENT;
    return stride % 64 ? stride : stride + SPX_FRONT_ALIGNMENT;
}

static bool reserve_front(const job *j, worker *w, int64_t size, int parts)
{
    const int64_t stride = padded(size);
    return reserve(&w->front, stride * (size + 6) * j->size, false) &&
           reserve(&w->pack, parts * spx_front_pack_size(stride) * (int64_t)sizeof(double), false);
}

static sprax_status open_front(const job *j, worker *w, int32_t s, spx_front *f)
{
    const spx_tree_node *nodes = j->plan->tree.node, *node = &nodes[s];
    int32_t candidates = node->pivots;
    for (int32_t c = node->child; c != SPX_NO_NODE; c = nodes[c].sibling)
        candidates += delayed_by(j, c);
    const int32_t size = candidates + node->rest;
    /* Delayed pivots can make a sparse problem dense; another method will then do better. */
    w->operations += (double)(candidates - node->pivots) * size * size / 3;
    if (w->operations > 30 * j->plan->operations + 1e10) return SPRAX_ERROR_NUMERIC;

    const int parts = j->owner[s] == j->parts ? j->parts : 1;
    const int index_lists = j->plan->kind == SPX_GENERAL ? 2 : 1;
    int32_t *row = keep_bytes(&w->lower, (int64_t)index_lists * size * (int64_t)sizeof *row);
    if (!row || !reserve_front(j, w, size, parts)) return SPRAX_ERROR_MEMORY;
    const int64_t stride = padded(size), line = stride * j->size;
    char *spare = (char *)w->front.data + size * line;
    *f = (spx_front){.kind = j->plan->kind,
                     .size = size,
                     .candidates = candidates,
                     .stride = stride,
                     .value = w->front.data,
                     .row = row,
                     .col = index_lists == 2 ? row + size : row,
                     .threshold = j->system->threshold,
                     .tolerance = j->system->tolerance,
                     .is_root = node->parent == SPX_NO_NODE,
                     .parts = parts,
                     .spare = spare,
                     .pack = w->pack.data,
                     .d = spare + 2 * line,
                     .inverse = spare + 4 * line,
                     .least_pivot = w->least_pivot,
                     .largest_entry = w->largest_entry};
    return SPRAX_OK;
}

/* The order leaps about in A. This asks for the offsets of a later line, and a nearer one's
 * entries. */
static inline __attribute__((always_inline)) void
prefetch_lines(const job *j, const sprax_csr *lines, const int32_t *order, int32_t step)
{
    enum { NEAR = 6, FAR = 12 };
    if (step + FAR >= lines->rows) return;
    const int64_t first = lines->start[order[step + NEAR]];
    __builtin_prefetch(lines->start + order[step + FAR]);
    __builtin_prefetch(lines->col + first);
    __builtin_prefetch((const char *)lines->value + first * j->size);
}

static void add_entries(const job *j, worker *w, const spx_tree_node *node, const spx_front *f)
{
    const spx_frontal_plan *plan = j->plan;
    const int32_t *row_order = plan->row_order ? plan->row_order : plan->tree.order;
    const int32_t *row_place = plan->row_place ? plan->row_place : plan->tree.place;
    const int32_t *rest = plan->tree.rest + node->rest_start;
    for (int32_t at = f->candidates - node->pivots; at < f->size; at++) {
        const int32_t past = at - f->candidates;
        const int32_t step = past < 0 ? node->first + node->pivots + past : rest[past];
        f->row[at] = f->col[at] = step;
        w->position[step] = at;
    }
    j->kernels->clear(f);
    for (int32_t step = node->first; step < node->first + node->pivots; step++) {
        const spx_front_line row = {&j->system->a, row_order[step], plan->tree.place};
        const spx_front_line col = {&j->transposed, plan->tree.order[step], row_place};
        prefetch_lines(j, row.lines, row_order, step);
        if (f->kind == SPX_GENERAL) prefetch_lines(j, col.lines, plan->tree.order, step);
        j->kernels->add_line(f, row, step, w->position, true, w->position[step]);
        double *diagonal =
            spx_element(j->system->a.type, f->value, w->position[step] * (f->stride + 1));
        if (j->system->shift > 0) *diagonal += j->system->shift;
        if (f->kind == SPX_GENERAL)
            j->kernels->add_line(f, col, step + 1, w->position, false, w->position[step]);
    }
}

static void add_children(const job *j, worker *w, int32_t s, const spx_front *f)
{
    const spx_tree_node *nodes = j->plan->tree.node;
    int32_t *to = w->position + j->system->a.rows, at = 0;
    for (int32_t c = nodes[s].child; c != SPX_NO_NODE; c = nodes[c].sibling) {
        const spx_front_factors *child = &j->fronts[c];
        const int32_t delayed = delayed_by(j, c), size = child->size - child->pivots;
        for (int32_t i = 0; i < delayed; i++, at++) {
            f->row[at] = child->row[child->pivots + i];
            f->col[at] = child->col[child->pivots + i];
            to[i] = at;
        }
        for (int32_t i = delayed; i < size; i++) to[i] = w->position[child->row[child->pivots + i]];
        const worker *holder = &j->workers[j->owner[c]];
        j->kernels->add_block(f, size, to, (const char *)holder->stack.data + j->block_at[c]);
        if (holder == w) w->stack_top = spx_min(w->stack_top, j->block_at[c]);
    }
}

static sprax_status close_front(const job *j, worker *w, int32_t s, const spx_front *f)
{
    const bool general = f->kind == SPX_GENERAL;
    const int64_t k = f->pivots, left = f->size - k, triangle = k * (k - 1) / 2 + k * left;
    const int64_t entries = (general ? 2 : 1) * triangle + k;
    const int64_t block = (general ? left * left : left * (left + 1) / 2) * j->size;
    char *inverse = keep_bytes(&w->lower, (triangle + 2 * k) * j->size);
    if (!inverse || !reserve(&w->stack, w->stack_top + block + 1, true)) return SPRAX_ERROR_MEMORY;
    char *lower = inverse + 2 * k * j->size;
    char *upper = general ? keep_bytes(&w->upper, triangle * j->size) : lower;
    if (!upper) return SPRAX_ERROR_MEMORY;
    j->fronts[s] = (spx_front_factors){f->size, f->pivots, f->row, f->col, lower, upper, inverse};
    j->block_at[s] = w->stack_top;
    j->kernels->store(f, &j->fronts[s], (char *)w->stack.data + w->stack_top);
    w->stack_top += block;
    w->entries += entries;
    w->largest_front = (int32_t)spx_max(w->largest_front, f->size);
    w->least_pivot = f->least_pivot;
    w->largest_entry = f->largest_entry;
    return SPRAX_OK;
}

static sprax_status factorise_front(const job *j, worker *w, int32_t s)
{
    spx_front f;
    SPX_TRY(open_front(j, w, s, &f));
    add_entries(j, w, &j->plan->tree.node[s], &f);
    add_children(j, w, s, &f);
    SPX_TRY(j->kernels->eliminate(&f));
    return close_front(j, w, s, &f);
}

/* Takes at once what the worker needs if no pivot is delayed, and a little more. */
static sprax_status equip(const job *j, int part)
{
    const spx_tree *tree = &j->plan->tree;
    const double factors = j->plan->kind == SPX_GENERAL ? 2 : 1;
    worker *w = &j->workers[part];
    int64_t largest = 0;
    for (int32_t s = 0; s < tree->count; s++) {
        const spx_tree_node *node = &tree->node[s];
        if (j->owner[s] != part) continue;
        largest = spx_max(largest, node->pivots + node->rest);
        const double factor = spx_tree_node_entries(node) * (double)j->size + 16;
        w->upper.expected_bytes += factor;
        w->lower.expected_bytes += factor + (double)(node->pivots * j->size) +
                                   factors * (node->pivots + node->rest) * sizeof(int32_t) + 8;
    }
    w->least_pivot = INFINITY;
    if (largest == 0) return SPRAX_OK;
    w->position = spx_alloc_zeroed(2 * j->system->a.rows, sizeof *w->position);
    const bool equipped = w->position &&
                          reserve_front(j, w, largest, part == j->parts ? j->parts : 1) &&
                          reserve(&w->stack, (int64_t)factors * largest * largest * j->size, true);
    return equipped ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static void run_worker(void *data, spx_part part)
{
    enum { POLLED_EVERY = 16 };
    job *j = data;
    worker *w = &j->workers[part.index];
    w->status = equip(j, part.index);
    for (int32_t s = 0; s < j->plan->tree.count && w->status == SPRAX_OK; s++) {
        if (j->owner[s] != part.index) continue;
        if (atomic_load_explicit(&j->stop, memory_order_relaxed)) break;
        w->status = factorise_front(j, w, s);
        if (w->status == SPRAX_OK && s % POLLED_EVERY == 0) w->status = spx_poll_interrupt();
    }
    if (w->status != SPRAX_OK) atomic_store(&j->stop, true);
    spx_free(w->front.data);
    spx_free(w->pack.data);
    spx_free(w->position);
}

static void hand_over(arena *a, spx_frontal_factors *factors)
{
    while (a->chunks) {
        spx_frontal_chunk *chunk = a->chunks;
        a->chunks = chunk->next;
        chunk->next = factors->chunks;
        factors->chunks = chunk;
    }
}

/* Hands the workers' chunks to the factors, and reports the first failure. */
static sprax_status collect(const job *j, spx_frontal_factors *factors)
{
    sprax_status status = SPRAX_OK;
    for (worker *w = j->workers; w <= j->workers + j->parts; w++) {
        hand_over(&w->lower, factors);
        hand_over(&w->upper, factors);
        spx_free(w->stack.data);
        factors->entries += w->entries;
        factors->largest_front = (int32_t)spx_max(factors->largest_front, w->largest_front);
        factors->least_pivot = fmin(factors->least_pivot, w->least_pivot);
        factors->largest_entry = fmax(factors->largest_entry, w->largest_entry);
        if (status == SPRAX_OK) status = w->status;
    }
    if (status == SPRAX_ERROR_NUMERIC)
        return sprax_fail(status, "delayed pivots would fill the factors: try 'umfpack' or 'qr'");
    return status == SPRAX_ERROR_MEMORY ? spx_fail_memory() : status;
}

static sprax_status run(job *j, spx_frontal_factors *factors)
{
    if (!j->owner || !j->block_at || !j->workers || !j->fronts) return SPRAX_ERROR_MEMORY;
    if (j->plan->kind == SPX_GENERAL)
        SPX_TRY(spx_csr_transpose(&j->system->a, false, &j->transposed));
    if (j->parts > 1) SPX_TRY(spx_tree_share(&j->plan->tree, j->parts, j->owner));
    spx_parallel_for(j->parts, j->parts, run_worker, j);
    if (!atomic_load(&j->stop)) run_worker(j, (spx_part){.index = j->parts});
    return collect(j, factors);
}

sprax_status spx_frontal_factorise(const spx_frontal_plan *plan, const spx_system *system,
                                   spx_frontal_factors *factors)
{
    const int32_t count = plan->tree.count;
    const int parts = spx_parts_for((int64_t)plan->tree.entries * 2);
    *factors = (spx_frontal_factors){.front = spx_alloc(count, sizeof *factors->front),
                                     .parts = parts,
                                     .owner = spx_alloc_zeroed(count, sizeof *factors->owner),
                                     .least_pivot = INFINITY};
    job j = {.plan = plan,
             .system = system,
             .kernels = spx_kernels(&spx_front_group, system->a.type),
             .size = (int64_t)sprax_type_size(system->a.type),
             .parts = parts,
             .owner = factors->owner,
             .block_at = spx_alloc(count, sizeof *j.block_at),
             .workers = spx_alloc_zeroed(parts + 1, sizeof *j.workers),
             .fronts = factors->front};
    const sprax_status status = run(&j, factors);
    spx_csr_free(&j.transposed);
    spx_free(j.block_at);
    spx_free(j.workers);
    return status;
}

void spx_frontal_factors_free(spx_frontal_factors *factors)
{
    while (factors->chunks) {
        spx_frontal_chunk *chunk = factors->chunks;
        factors->chunks = chunk->next;
        spx_free(chunk);
    }
    spx_free(factors->front);
    spx_free(factors->owner);
    *factors = (spx_frontal_factors){0};
}
