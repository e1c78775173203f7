/* Runs every program that programs.def lists, and prints a line for each: its name, a hash of its
 * results on all ranks, and what the library counted on the first, for a block distribution. */
#include "case.h"

#define PROGRAM(name) int name(void);
#include "programs.def"
#undef PROGRAM

enum { KINDS = 4 };

sprax_distribution *d;
static sprax_distribution *kinds[KINDS];
static uint32_t hash;

sprax_distribution *distribution(int kind)
{
    return kinds[kind % KINDS];
}

void record(const void *bytes, size_t count)
{
    for (size_t k = 0; k < count; k++) hash = (hash ^ ((const unsigned char *)bytes)[k]) * 16777619;
}

void shift_elsewhere(int *indices)
{
    for (int k = 0; k < N; k++) indices[k] = (indices[k] + 1) % N;
}

void do_nothing_elsewhere(void)
{
}

/* Blocks, cycles of three, an index set in descending order, and all on the last rank. */
static void make_distributions(const sprax_comm *world)
{
    const int rank = sprax_comm_rank(world), ranks = sprax_comm_size(world);
    int64_t own[N], count = 0;
    for (int64_t i = N - 1; i >= 0; i--)
        if (scatter(i, 5) % ranks == rank) own[count++] = i;
    SPRAX_CHECK(sprax_distribution_block(world, N, &kinds[0]));
    SPRAX_CHECK(sprax_distribution_cyclic(world, N, 3, &kinds[1]));
    SPRAX_CHECK(sprax_distribution_indexed(world, count, own, &kinds[2]));
    SPRAX_CHECK(sprax_distribution_sized(world, rank == ranks - 1 ? N : 0, &kinds[3]));
}

static void run(const char *name, int (*program)(void))
{
    sprax_global_counts before, after;
    sprax_global_count(&before);
    hash = (uint32_t)sprax_comm_rank(sprax_distribution_comm(kinds[0]));
    for (int kind = 0; kind < KINDS; kind++) {
        d = kinds[kind];
        if (program() != 0) SPRAX_CHECK(sprax_fail(SPRAX_ERROR_INPUT, "%s failed", name));
        if (kind == 0) sprax_global_count(&after);
    }
    const double all = sprax_global_reduce(d, SPRAX_SUM, hash);
    if (RANK != 0) return;
    printf("%s %.0f", name, all);
#define SHOW(label, count) printf(" %s=%d", label, (int)(after.count - before.count))
    SHOW("plain", plain_loops);
    SHOW("replicating", replicating_loops);
    SHOW("prefetching", prefetching_loops);
    SHOW("inspections", inspections);
    SHOW("batches", batches);
    SHOW("overlapped", overlapped_iterations);
    SHOW("reads", remote_reads);
    printf("\n");
}

int main(void)
{
    sprax_comm *world = NULL;
    SPRAX_CHECK(sprax_comm_world(NULL, &world));
    make_distributions(world);
#define PROGRAM(name) run(#name, name);
#include "programs.def"
    for (int kind = 0; kind < KINDS; kind++) sprax_distribution_destroy(&kinds[kind]);
    sprax_comm_destroy(&world);
    return 0;
}
