/* PageRank with global indices. Pages with no links spread their score evenly.
 *
 *     sprax-cc -O2 pagerank.c -o pagerank && mpiexec -n 2 ./pagerank 1000000
 */
#include <sprax/global.h>

#include "web_graph.h"

typedef struct {
    double score, links;
} page;

static int iterate(const sprax_distribution *d, const in_links *in, SPRAX_GLOBAL(page) pages,
                   SPRAX_GLOBAL(double) share)
{
    const double n = (double)sprax_distribution_size(d);
    int iterations = 0;
    for (double change = 1; change >= TOLERANCE; iterations++) {
        double unlinked = 0, moved = 0;
        SPRAX_FORALL (i, d) {
            const page p = SPRAX_AT(pages, i);
            if (p.links > 0)
                SPRAX_AT(share, i) = p.score / p.links;
            else
                unlinked += p.score;
        }
        const double base =
            (1 - DAMPING + DAMPING * sprax_global_reduce(d, SPRAX_SUM, unlinked)) / n;
        SPRAX_FORALL (i, d) {
            double sum = 0;
            for (int64_t k = in->start[i - in->first]; k < in->start[i - in->first + 1]; k++)
                sum += SPRAX_GET(share, in->source[k]);
            const double score = base + DAMPING * sum;
            moved += fabs(score - SPRAX_AT(pages, i).score);
            SPRAX_AT(pages, i).score = score;
        }
        change = sprax_global_reduce(d, SPRAX_SUM, moved);
    }
    return iterations;
}

static void count_links(const sprax_distribution *d, const in_links *in, SPRAX_GLOBAL(page) pages)
{
    const double n = (double)sprax_distribution_size(d);
    SPRAX_GLOBAL(int) links;
    SPRAX_CREATE(&links, d);
    SPRAX_FORALL (i, d)
        for (int64_t k = in->start[i - in->first]; k < in->start[i - in->first + 1]; k++)
            SPRAX_ADD(links, in->source[k], 1);
    SPRAX_FORALL (i, d) SPRAX_AT(pages, i) = (page){1 / n, SPRAX_AT(links, i)};
    sprax_global_destroy(&links);
}

/* Rank 0 has every index of this loop, and so receives all the scores. */
static void save(const char *file, const sprax_distribution *d, SPRAX_GLOBAL(page) pages)
{
    const sprax_comm *world = sprax_distribution_comm(d);
    const int64_t n = sprax_comm_rank(world) == 0 ? sprax_distribution_size(d) : 0;
    double *scores = allocate(n, sizeof *scores);
    sprax_distribution *first_rank = NULL;
    SPRAX_CHECK(sprax_distribution_sized(world, n, &first_rank));
    SPRAX_FORALL (i, first_rank) scores[i] = SPRAX_GET(pages, i).score;
    if (n > 0) write_scores(file, n, scores);
    sprax_distribution_destroy(&first_rank);
    free(scores);
}

int main(int count, char **words)
{
    const graph_request graph = graph_request_of(count, words);
    sprax_comm *world = NULL;
    sprax_distribution *d = NULL;
    SPRAX_CHECK(sprax_comm_world(NULL, &world));
    SPRAX_CHECK(sprax_distribution_block(world, graph.pages, &d));
    const in_links in =
        links_into(graph, sprax_distribution_to_global(d, 0), sprax_distribution_owned(d));
    SPRAX_GLOBAL(page) pages;
    SPRAX_GLOBAL(double) share;
    SPRAX_CREATE(&pages, d);
    SPRAX_CREATE(&share, d);
    count_links(d, &in, pages);

    const costs start = costs_so_far(d);
    const int iterations = iterate(d, &in, pages, share);
    report_costs(d, start);
    if (sprax_comm_rank(world) == 0) printf("iterations = %d\n", iterations);
    if (graph.scores) save(graph.scores, d, pages);

    sprax_global_destroy(&pages);
    sprax_global_destroy(&share);
    free(in.start);
    free(in.source);
    sprax_distribution_destroy(&d);
    sprax_comm_destroy(&world);
    return 0;
}
