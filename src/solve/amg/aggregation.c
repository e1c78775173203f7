/* Greedy aggregation (Vanek, Mandel and Brezina 1996, Algorithm 2). A node whose strong neighbours
 * are all free forms an aggregate with them; the nodes left over join their strongest neighbour's.
 * Threads form aggregates within their own rows, and the leftovers close the seams. */
#include "solve/amg/aggregation.h"
#include "base/memory.h"

enum { FREE = -2, ALONE = -1 };

/* No second link passes through a row this long: each neighbour would walk it again. */
enum { HUB = 256 };

/* With fewer nodes a part, the seams cost more iterations than the threads save. */
enum { LEAST_NODES_A_PART = 25000 };

typedef struct {
    const sprax_csr *graph;
    const uint8_t *strength;
    bool aggressive;
    int32_t *label, *next;
    int64_t count[SPX_MAX_THREADS]; /* by part: its aggregates, then those before it */
} grouping;

/* Whether i has strong neighbours within the part, and all of those are free. */
static inline bool is_clear(const grouping *job, spx_part part, int64_t i)
{
    const sprax_csr *graph = job->graph;
    bool any = false;
    for (int64_t k = graph->start[i]; k < graph->start[i + 1]; k++) {
        const int32_t j = graph->col[k];
        if (job->strength[k] <= SPX_ONE_WAY || j < part.begin || j >= part.end) continue;
        if (job->label[j] >= 0) return false;
        any |= job->label[j] == FREE;
    }
    return any;
}

/* Labels i's free strong neighbours within the part, and theirs too while `depth` lasts. */
static void claim(const grouping *job, spx_part part, int64_t i, int32_t label,
                  int depth) // NOLINT(misc-no-recursion)
{
    const sprax_csr *graph = job->graph;
    for (int64_t k = graph->start[i]; k < graph->start[i + 1]; k++) {
        const int32_t j = graph->col[k];
        if (job->strength[k] <= SPX_ONE_WAY || j < part.begin || j >= part.end) continue;
        if (job->label[j] == FREE) job->label[j] = label;
        if (depth > 1 && graph->start[j + 1] - graph->start[j] < HUB)
            claim(job, part, j, label, depth - 1);
    }
}

static inline bool has_links(const grouping *job, int64_t i)
{
    for (int64_t k = job->graph->start[i]; k < job->graph->start[i + 1]; k++)
        if (job->strength[k]) return true;
    return false;
}

static void form_aggregates(void *data, spx_part part)
{
    grouping *job = data;
    int32_t count = 0;
    for (int64_t i = part.begin; i < part.end; i++)
        job->label[i] = has_links(job, i) ? FREE : ALONE;
    for (int64_t i = part.begin; i < part.end; i++) {
        if (job->label[i] != FREE || !is_clear(job, part, i)) continue;
        job->label[i] = count;
        claim(job, part, i, count++, 1 + job->aggressive);
    }
    job->count[part.index] = count;
}

static void number_aggregates(void *data, spx_part part)
{
    const grouping *job = data;
    const int32_t before = (int32_t)job->count[part.index];
    for (int64_t i = part.begin; i < part.end; i++) job->label[i] += job->label[i] < 0 ? 0 : before;
}

static void join_neighbours(void *data, spx_part part)
{
    const grouping *job = data;
    const sprax_csr *graph = job->graph;
    for (int64_t i = part.begin; i < part.end; i++) {
        int32_t label = job->label[i];
        int strongest = 0;
        for (int64_t k = graph->start[i]; job->label[i] == FREE && k < graph->start[i + 1]; k++) {
            const int32_t other = job->label[graph->col[k]];
            const bool better = (other >= 0) & (job->strength[k] > strongest);
            label = better ? other : label;
            strongest = better ? job->strength[k] : strongest;
        }
        job->next[i] = label;
    }
}

/* Judged from a sample of the rows. */
static bool is_well_linked(const sprax_csr *graph, const uint8_t *strength)
{
    enum { SAMPLED_ROWS = 1000, LINKS = 5 };
    int64_t rows = 0, links = 0;
    for (int64_t i = 0; i < graph->rows; i += graph->rows / SAMPLED_ROWS | 1, rows++)
        for (int64_t k = graph->start[i]; k < graph->start[i + 1]; k++) links += strength[k] != 0;
    return links >= LINKS * rows;
}

sprax_status spx_aggregate(const sprax_csr *graph, const uint8_t *strength, spx_reach reach,
                           spx_aggregates *aggregates)
{
    const int64_t n = graph->rows;
    const int parts = spx_parts_for(spx_csr_entries(graph));
    const int seamed = (int)spx_min(parts, 1 + n / LEAST_NODES_A_PART);
    const bool aggressive = reach == SPX_TWO_LINKS_IF_WELL_LINKED ? is_well_linked(graph, strength)
                                                                  : reach == SPX_TWO_LINKS;
    grouping job = {graph,
                    strength,
                    aggressive,
                    spx_alloc(n, sizeof *job.label),
                    spx_alloc(n, sizeof *job.next),
                    {0}};
    aggregates->label = job.next;
    aggregates->count = 0;
    if (job.label && job.next) {
        spx_parallel_rows(seamed, n, graph->start, form_aggregates, &job);
        for (int part = 0; part < seamed; part++) {
            const int64_t own = job.count[part];
            job.count[part] = aggregates->count;
            aggregates->count += own;
        }
        spx_parallel_rows(seamed, n, graph->start, number_aggregates, &job);
        spx_parallel_rows(parts, n, graph->start, join_neighbours, &job);
        for (int64_t i = 0; i < n; i++)
            if (job.next[i] == FREE) job.next[i] = (int32_t)aggregates->count++;
    }
    spx_free(job.label);
    return job.label && job.next ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}
