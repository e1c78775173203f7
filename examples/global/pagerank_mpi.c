/* pagerank.c by hand. It lists the remote pages that link here once, renumbers the links in place,
 * and then exchanges just those pages' shares.
 *
 *     mpicc -O2 pagerank_mpi.c -o pagerank_mpi -lm && mpiexec -n 2 ./pagerank_mpi 1000000
 */
#include "web_graph.h"

#include <mpi.h>

static int rank, ranks, *counts, *firsts;

typedef struct {
    int ghosts, sends, *sent;
    int *from_count, *from_start, *to_count, *to_start;
} halo;

static int add_up(const int *count, int *start)
{
    for (int r = 0; r < ranks; r++) start[r + 1] = start[r] + count[r];
    return start[ranks];
}

/* Afterwards a link's source counts through this rank's pages, and then through the ghosts. */
static halo find_halo(in_links in)
{
    const int own = counts[rank], pages = firsts[ranks];
    const int64_t links = in.start[own];
    int *lists = allocate(4 * ((int64_t)ranks + 1), sizeof *lists),
        *local = allocate(pages, sizeof *local);
    int *wanted = allocate(pages - own, sizeof *wanted);
    halo h = {
        0, 0, NULL, lists, lists + ranks + 1, lists + 2 * (ranks + 1), lists + 3 * (ranks + 1)};
    for (int64_t k = 0; k < links; k++) local[in.source[k]] = 1;
    for (int r = 0; r < ranks; r++)
        for (int page = firsts[r]; page < firsts[r + 1]; page++) {
            if (r == rank) {
                local[page] = page - firsts[r];
            } else if (local[page]) {
                local[page] = own + h.ghosts;
                wanted[h.ghosts++] = page - firsts[r];
                h.from_count[r]++;
            }
        }
    for (int64_t k = 0; k < links; k++) in.source[k] = local[in.source[k]];
    MPI_Alltoall(h.from_count, 1, MPI_INT, h.to_count, 1, MPI_INT, MPI_COMM_WORLD);
    add_up(h.from_count, h.from_start);
    h.sends = add_up(h.to_count, h.to_start);
    h.sent = allocate(h.sends, sizeof *h.sent);
    MPI_Alltoallv(wanted, h.from_count, h.from_start, MPI_INT, h.sent, h.to_count, h.to_start,
                  MPI_INT, MPI_COMM_WORLD);
    free(local);
    free(wanted);
    return h;
}

static double total(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

static int iterate(in_links in, const int *links, double *score)
{
    const int own = counts[rank];
    const halo h = find_halo(in);
    double *share = allocate((int64_t)own + h.ghosts, sizeof *share);
    double *outgoing = allocate(h.sends, sizeof *outgoing);
    int iterations = 0;
    for (double change = 1; change >= TOLERANCE; iterations++) {
        double unlinked = 0, moved = 0;
        for (int i = 0; i < own; i++) {
            if (links[i] > 0)
                share[i] = score[i] / links[i];
            else
                unlinked += score[i];
        }
        const double base = (1 - DAMPING + DAMPING * total(unlinked)) / firsts[ranks];
        for (int k = 0; k < h.sends; k++) outgoing[k] = share[h.sent[k]];
        MPI_Alltoallv(outgoing, h.to_count, h.to_start, MPI_DOUBLE, share + own, h.from_count,
                      h.from_start, MPI_DOUBLE, MPI_COMM_WORLD);
        for (int i = 0; i < own; i++) {
            double sum = 0;
            for (int64_t k = in.start[i]; k < in.start[i + 1]; k++) sum += share[in.source[k]];
            const double next = base + DAMPING * sum;
            moved += fabs(next - score[i]);
            score[i] = next;
        }
        change = total(moved);
    }
    free(share);
    free(outgoing);
    free(h.sent);
    free(h.from_count);
    return iterations;
}

static int *count_links(in_links in)
{
    int *links = allocate(firsts[ranks], sizeof *links);
    for (int64_t k = 0; k < in.start[counts[rank]]; k++) links[in.source[k]]++;
    MPI_Reduce_scatter(MPI_IN_PLACE, links, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return links;
}

int main(int count, char **words)
{
    const graph_request graph = graph_request_of(count, words);
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    counts = allocate(ranks, sizeof *counts);
    firsts = allocate(ranks + 1, sizeof *firsts);
    for (int r = 0; r < ranks; r++) {
        firsts[r + 1] = (int)(graph.pages * (r + 1) / ranks);
        counts[r] = firsts[r + 1] - firsts[r];
    }
    const in_links in = links_into(graph, firsts[rank], counts[rank]);
    int *links = count_links(in);
    double *score = allocate(counts[rank], sizeof *score);
    for (int i = 0; i < counts[rank]; i++) score[i] = 1 / (double)graph.pages;

    MPI_Barrier(MPI_COMM_WORLD);
    const double start = seconds();
    const int iterations = iterate(in, links, score);
    if (rank == 0) printf("seconds = %.6f\niterations = %d\n", seconds() - start, iterations);
    if (graph.scores) {
        double *all = allocate(rank == 0 ? graph.pages : 0, sizeof *all);
        MPI_Gatherv(score, counts[rank], MPI_DOUBLE, all, counts, firsts, MPI_DOUBLE, 0,
                    MPI_COMM_WORLD);
        if (rank == 0) write_scores(graph.scores, graph.pages, all);
        free(all);
    }

    free(score);
    free(links);
    free(in.start);
    free(in.source);
    free(counts);
    free(firsts);
    MPI_Finalize();
    return 0;
}
