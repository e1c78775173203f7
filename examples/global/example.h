/* What the examples in this folder share. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void *allocate(int64_t count, size_t size)
{
    void *zeros = calloc((size_t)count + 1, size);
    if (zeros) return zeros;
    fprintf(stderr, "out of memory\n");
    _Exit(3);
}

static inline int64_t whole_number(const char *word, int64_t most)
{
    char *end = NULL;
    const long long number = strtoll(word, &end, 10);
    if (!*end && number >= 1 && number <= most) return number;
    fprintf(stderr, "'%s' is not a whole number from 1 to %lld\n", word, (long long)most);
    exit(2);
}

static inline double seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#ifdef SPRAX_GLOBAL_H
typedef struct {
    double seconds;
    sprax_global_counts counts;
} costs;

/* Collective, so that the ranks start together. */
static inline costs costs_so_far(const sprax_distribution *d)
{
    costs now;
    sprax_global_reduce(d, SPRAX_SUM, 0);
    sprax_global_count(&now.counts);
    now.seconds = seconds();
    return now;
}

/* Prints the greatest figures of any rank. */
static inline void report_costs(const sprax_distribution *d, costs start)
{
    const costs end = costs_so_far(d);
    double most[] = {end.seconds - start.seconds,
                     end.counts.inspector_seconds - start.counts.inspector_seconds,
                     (double)end.counts.replica_bytes, (double)end.counts.slot_bytes,
                     (double)(end.counts.remote_reads - start.counts.remote_reads)};
    SPRAX_CHECK(sprax_comm_reduce(sprax_distribution_comm(d), SPRAX_MAX, 5, most));
    if (sprax_comm_rank(sprax_distribution_comm(d)) == 0)
        printf("seconds = %.6f\ninspector seconds = %.6f\nreplica bytes = %.0f\nslot bytes = %.0f\n"
               "remote reads = %.0f\n",
               most[0], most[1], most[2], most[3], most[4]);
}
#endif

#endif
