/* The vertices with the highest scores, in memory for twice as many as are asked for. */
#include <sprax/pagerank.h>

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/vector.h"

#include <stdlib.h>

typedef struct {
    double score;
    int64_t vertex;
} entrant;

static int by_rank(const void *first, const void *second)
{
    const entrant *a = first, *b = second;
    if (a->score != b->score) return a->score > b->score ? -1 : 1;
    return (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static int64_t keep_best(int64_t wanted, int64_t count, entrant *list)
{
    qsort(list, (size_t)count, sizeof *list, by_rank);
    return spx_min(wanted, count);
}

static sprax_status find_own(const sprax_vector *scores, int64_t wanted, entrant *list,
                             int64_t *count)
{
    spx_accesses open = {0};
    const double *score = spx_open(&open, scores, SPRAX_READ);
    bool has_cut = false;
    for (int64_t i = 0; i < scores->rows.local && wanted > 0 && open.status == SPRAX_OK; i++) {
        if (has_cut && score[i] < list[wanted - 1].score) continue;
        list[(*count)++] = (entrant){score[i], spx_global_index(scores->rows, i)};
        has_cut |= *count == 2 * wanted;
        if (*count == 2 * wanted) *count = keep_best(wanted, *count, list);
    }
    *count = keep_best(wanted, *count, list);
    return spx_close(&open);
}

static sprax_status find_leaders(const sprax_vector *scores, int64_t *count, int64_t *vertices,
                                 double *their_scores)
{
    if (!count || !vertices || !their_scores)
        return spx_fail_null(!count ? "count" : vertices ? "their_scores" : "vertices");
    if (scores->type != SPRAX_DOUBLE || scores->columns != 1 || *count < 0)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the scores must be one column of doubles, and the count not negative");
    SPX_TRY(spx_ranks_check_alike(scores->rows.comm, *count, "the number of leaders"));
    const int64_t wanted = spx_min(*count, scores->rows.local);
    entrant *own = spx_alloc(2 * wanted, sizeof *own);
    spx_parcels all = {0};
    int64_t found = 0;
    sprax_status status = own ? find_own(scores, wanted, own, &found) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK)
        status = spx_comm_gather(scores->rows.comm, SPX_EVERY_RANK, sizeof *own, found, own, &all);
    entrant *best = all.items;
    if (status == SPRAX_OK) *count = keep_best(*count, all.count, best);
    for (int64_t k = 0; status == SPRAX_OK && k < *count; k++) {
        vertices[k] = best[k].vertex;
        their_scores[k] = best[k].score;
    }
    spx_parcels_free(&all);
    spx_free(own);
    return status;
}

sprax_status sprax_pagerank_leaders(const sprax_vector *scores, int64_t *count, int64_t *vertices,
                                    double *their_scores)
{
    if (!scores) return spx_fail_null("scores");
    spx_collective_begin(scores->rows.comm);
    return spx_collective_end(scores->rows.comm,
                              find_leaders(scores, count, vertices, their_scores));
}
