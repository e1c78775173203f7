/* Reverse Cuthill-McKee (Cuthill and McKee 1969; George 1971): each component is numbered by a
 * breadth-first search from a far node, and the whole is reversed.
 *
 * We want cache hits, not the least bandwidth, and want them cheaply. So the far node is simply the
 * last that one search reaches, neighbours are not sorted by degree, and a node's neighbours are
 * read from its first row alone. The cost is two passes over those rows. */
#include "format/ordering.h"

#include "base/memory.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/nodes.h"

#include <stdatomic.h>

/* How far along the queue a node's offset, and then its columns, are fetched. */
enum { START_AHEAD = 16, COLUMNS_AHEAD = 8, NODES_BETWEEN_POLLS = 1 << 16 };

/* A node's state only rises, so no pattern makes a search repeat work. */
enum { UNSEEN, PROBED, NUMBERED };

typedef struct {
    const sprax_csr *a;
    int node_size;
    uint8_t *state;   /* by the node's first unknown; the others count as numbered */
    int32_t *queue;   /* first unknowns, with room for one too many */
    int64_t numbered; /* the queue starts with these */
} search;

/* Queues the nodes that `root` reaches and that are below state `mark`, raising them to it. */
static sprax_status spread(const search *s, int32_t root, uint8_t mark, int64_t *end)
{
    const int64_t *start = s->a->start;
    const int32_t *col = s->a->col;
    uint8_t *restrict state = s->state;
    int32_t *restrict queue = s->queue;
    int64_t tail = s->numbered;
    queue[tail++] = root;
    state[root] = mark;
    for (int64_t head = s->numbered; head < tail; head++) {
        if ((head + 1) % NODES_BETWEEN_POLLS == 0) SPX_TRY(spx_poll_interrupt());
        if (head + START_AHEAD < tail) {
            const int64_t *soon = &start[queue[head + COLUMNS_AHEAD]];
            __builtin_prefetch(&start[queue[head + START_AHEAD]]);
            __builtin_prefetch(col + soon[0]);
            __builtin_prefetch(col + (soon[0] + soon[1]) / 2);
            __builtin_prefetch(col + soon[1]);
        }
        for (int64_t k = start[queue[head]], last = start[queue[head] + 1]; k < last; k++) {
            const int32_t j = col[k];
            const uint8_t was = state[j];
            queue[tail] = j; /* kept only if new: a branch here would be hard to guess */
            tail += was < mark;
            state[j] = was < mark ? mark : was;
        }
    }
    *end = tail;
    return SPRAX_OK;
}

static sprax_status number_nodes(search *s)
{
    for (int32_t seed = 0; seed < s->a->rows; seed += s->node_size) {
        if (s->state[seed] == UNSEEN) {
            int64_t end;
            SPX_TRY(spread(s, seed, PROBED, &end));
            SPX_TRY(spread(s, s->queue[end - 1], NUMBERED, &s->numbered));
        }
        /* Under an unsymmetric pattern, the far node may not lead back. */
        if (s->state[seed] != NUMBERED) SPX_TRY(spread(s, seed, NUMBERED, &s->numbered));
    }
    return SPRAX_OK;
}

/* The search takes one thread, and a permuted copy and its format follow. So meanwhile the other
 * threads touch memory for those, which the allocator then hands on to them. */
typedef struct {
    search *search;
    sprax_status status;
    char *room;
    int64_t bytes;
    _Atomic int64_t touched;
} preparation;

static void search_or_touch(void *data, spx_part part)
{
    enum { PAGE = 4096 };
    preparation *p = data;
    if (part.index == 0) {
        p->status = number_nodes(p->search);
        p->touched = p->bytes; /* the others stop too */
    }
    for (int64_t first; (first = atomic_fetch_add(&p->touched, SPX_HUGE_PAGE)) < p->bytes;)
        for (int64_t b = first; b < spx_min(first + SPX_HUGE_PAGE, p->bytes); b += PAGE)
            p->room[b] = 0;
}

static sprax_status number_and_prepare(search *s)
{
    const int64_t bytes = spx_csr_bytes(s->a) / 5 * 7;
    const int parts = (int)spx_min(spx_threads(), bytes / SPX_HUGE_PAGE);
    preparation p = {s, SPRAX_OK, parts > 1 ? spx_alloc(bytes, 1) : NULL, bytes, 0};
    if (!p.room) return number_nodes(s);
    spx_parallel_for(parts, parts, search_or_touch, &p);
    spx_free(p.room);
    return p.status;
}

sprax_status spx_order_rcm(const sprax_csr *a, int node_size, int32_t **order)
{
    const int size = node_size ? node_size : spx_node_size_of(a);
    const int64_t nodes = a->rows / size;
    search s = {a, size, spx_alloc_zeroed(a->rows, 1), spx_alloc(nodes + 1, sizeof(int32_t)), 0};
    int32_t *unknowns = spx_alloc(a->rows, sizeof *unknowns);
    sprax_status status = SPRAX_ERROR_MEMORY;
    *order = NULL;
    if (!s.state || !s.queue || !unknowns) goto done;

    for (int u = 1; u < size; u++)
        for (int64_t i = u; i < a->rows; i += size) s.state[i] = NUMBERED;
    status = number_and_prepare(&s);
    if (status != SPRAX_OK) goto done;

    for (int64_t i = 0; i < nodes; i++)
        for (int u = 0; u < size; u++) unknowns[i * size + u] = s.queue[nodes - 1 - i] + u;
    *order = unknowns;
    unknowns = NULL;
done:
    spx_free(unknowns);
    spx_free(s.state);
    spx_free(s.queue);
    return status;
}
