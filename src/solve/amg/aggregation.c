/* Greedy aggregation (Vanek, Mandel and Brezina 1996, Algorithm 2). A node whose strong neighbours
 * are all free forms an aggregate with them; the nodes left over join their strongest neighbour's.
 * Threads and ranks form aggregates within their own rows, and the leftovers close the seams. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "solve/amg/grouping.h"

/* With fewer nodes a part, the seams cost more iterations than the threads save. */
enum { LEAST_NODES_A_PART = 25000 };

/* Whether i has strong neighbours within the part, and all of those are free. */
static inline bool is_clear(const spx_grouping *job, spx_part part, int64_t i)
{
    const sprax_csr *graph = job->graph;
    bool any = false;
    for (int64_t k = graph->start[i]; k < graph->start[i + 1]; k++) {
        const int32_t j = graph->col[k];
        if (job->strength[k] <= SPX_ONE_WAY || j < part.begin || j >= part.end) continue;
        if (job->label[j] >= 0) return false;
        any |= job->label[j] == SPX_FREE;
    }
    return any;
}

/* Labels i's free strong neighbours within the part, and theirs too while `depth` lasts. */
static void claim(const spx_grouping *job, spx_part part, int64_t i, int32_t label,
                  int depth) // NOLINT(misc-no-recursion)
{
    const sprax_csr *graph = job->graph;
    for (int64_t k = graph->start[i]; k < graph->start[i + 1]; k++) {
        const int32_t j = graph->col[k];
        if (job->strength[k] <= SPX_ONE_WAY || j < part.begin || j >= part.end) continue;
        if (job->label[j] == SPX_FREE) job->label[j] = label;
        if (depth > 1 && j < graph->rows && graph->start[j + 1] - graph->start[j] < SPX_HUB)
            claim(job, part, j, label, depth - 1);
    }
}

/* Whether i has a link to column `least` or a later one. */
static inline bool has_links(const spx_grouping *job, int64_t i, int64_t least)
{
    for (int64_t k = job->graph->start[i]; k < job->graph->start[i + 1]; k++)
        if (job->strength[k] && job->graph->col[k] >= least) return true;
    return false;
}

/* Among the nodes of the part, of which ghosts are no roots. Lists the roots in `next`. */
static int32_t form_aggregates(const spx_grouping *job, spx_part part)
{
    const int64_t rows = job->graph->rows;
    const bool avoids_ghosts = job->scattered && part.end <= rows;
    int32_t count = 0;
    for (int64_t i = part.begin; i < spx_min(part.end, rows); i++) {
        if (job->label[i] != SPX_FREE || !is_clear(job, part, i) ||
            (avoids_ghosts && has_links(job, i, rows)))
            continue;
        job->next[part.begin + count] = (int32_t)i;
        job->label[i] = count;
        claim(job, part, i, count++, job->links);
    }
    return count;
}

int64_t spx_grouping_propose(const spx_grouping *job)
{
    return form_aggregates(job, (spx_part){0, 1, 0, job->graph->cols});
}

typedef struct {
    const spx_grouping *job;
    int64_t count[SPX_MAX_THREADS]; /* by part: its aggregates, then those before it */
} forming;

static void form_part(void *data, spx_part part)
{
    forming *all = data;
    const spx_grouping *job = all->job;
    for (int64_t i = part.begin; i < part.end; i++)
        job->label[i] = has_links(job, i, 0) ? SPX_FREE : SPX_ALONE;
    all->count[part.index] = form_aggregates(job, part);
}

static void number_part(void *data, spx_part part)
{
    const forming *all = data;
    const int32_t before = (int32_t)all->count[part.index];
    int32_t *label = all->job->label;
    for (int64_t i = part.begin; i < part.end; i++) label[i] += label[i] < 0 ? 0 : before;
}

static int64_t form_within_rank(const spx_grouping *job)
{
    const sprax_csr *graph = job->graph;
    const int parts =
        (int)spx_min(spx_parts_for(spx_csr_entries(graph)), 1 + graph->rows / LEAST_NODES_A_PART);
    forming all = {job, {0}};
    int64_t count = 0;
    spx_parallel_rows(parts, graph->rows, graph->start, form_part, &all);
    for (int part = 0; part < parts; part++) {
        const int64_t own = all.count[part];
        all.count[part] = count;
        count += own;
    }
    spx_parallel_rows(parts, graph->rows, graph->start, number_part, &all);
    return count;
}

static void join_part(void *data, spx_part part)
{
    const spx_grouping *job = data;
    const sprax_csr *graph = job->graph;
    for (int64_t i = part.begin; i < part.end; i++) {
        int32_t label = job->label[i];
        int strongest = 0;
        for (int64_t k = graph->start[i]; job->label[i] == SPX_FREE && k < graph->start[i + 1];
             k++) {
            const int32_t other = job->label[graph->col[k]];
            const bool better = (other >= 0) & (job->strength[k] > strongest);
            label = better ? other : label;
            strongest = better ? job->strength[k] : strongest;
        }
        job->next[i] = label;
    }
}

void spx_grouping_join(const spx_grouping *job)
{
    const sprax_csr *graph = job->graph;
    spx_parallel_rows(spx_parts_for(spx_csr_entries(graph)), graph->rows, graph->start, join_part,
                      (void *)job);
}

/* Judges from a sample of the rows. Where many links leave the ranks, aggregates within them would
 * lie among one another: half as many again, for the same iterations. */
static sprax_status choose_rules(const spx_wide_rows *wide, spx_reach reach, spx_grouping *job)
{
    enum { SAMPLED_ROWS = 1000, WELL_LINKED = 5 };
    enum { ROWS, LINKS, LEAVING, COUNTS };
    const double most_leaving = 0.15;
    const sprax_csr *graph = job->graph;
    const int64_t nodes = wide->by_node ? wide->by_node->owners->global : graph->rows;
    int64_t count[COUNTS] = {0};
    for (int64_t i = 0; i < graph->rows; i += nodes / SAMPLED_ROWS | 1, count[ROWS]++)
        for (int64_t k = graph->start[i]; k < graph->start[i + 1]; k++) {
            count[LINKS] += job->strength[k] != 0;
            count[LEAVING] += job->strength[k] != 0 && graph->col[k] >= graph->rows;
        }
    SPX_TRY(spx_comm_reduce_integers(wide->comm, SPRAX_SUM, COUNTS, count));
    const bool well_linked = count[LINKS] >= WELL_LINKED * count[ROWS];
    job->links = reach == SPX_TWO_LINKS || (reach != SPX_ONE_LINK && well_linked) ? 2 : 1;
    job->scattered = (double)count[LEAVING] > most_leaving * (double)count[LINKS];
    return SPRAX_OK;
}

static sprax_status group(const spx_wide_rows *wide, spx_grouping *job, spx_aggregates *aggregates)
{
    const int64_t count = form_within_rank(job);
    if (wide->by_node) return spx_aggregate_across(wide->by_node, job, count, aggregates);
    spx_grouping_join(job);
    aggregates->count = count;
    for (int64_t i = 0; i < job->graph->rows; i++)
        if (job->next[i] == SPX_FREE) job->next[i] = (int32_t)aggregates->count++;
    aggregates->label = job->next;
    job->next = NULL;
    return SPRAX_OK;
}

sprax_status spx_aggregate(const spx_wide_rows *wide, const sprax_csr *graph,
                           const uint8_t *strength, spx_reach reach, spx_aggregates *aggregates)
{
    spx_grouping job = {.graph = graph,
                        .strength = strength,
                        .label = spx_alloc(graph->cols, sizeof *job.label),
                        .next = spx_alloc(graph->rows, sizeof *job.next)};
    sprax_status status =
        job.label && job.next ? choose_rules(wide, reach, &job) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = group(wide, &job, aggregates);
    spx_free(job.label);
    spx_free(job.next);
    return status;
}

void spx_aggregates_free(spx_aggregates *aggregates)
{
    spx_free(aggregates->label);
    spx_free(aggregates->place);
    sprax_distribution_destroy(&aggregates->formed);
    *aggregates = (spx_aggregates){0};
}
