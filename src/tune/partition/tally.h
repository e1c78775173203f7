/* What each part of a partition holds and exchanges. */
#ifndef SPX_TUNE_PARTITION_TALLY_H
#define SPX_TUNE_PARTITION_TALLY_H

#include "tune/partition/graph.h"

typedef struct {
    int64_t rows, entries;
    int64_t halo_entries, halo_rows; /* those of them that lead to another part */
    int64_t ghosts, sends;           /* values of x received and sent */
    int64_t neighbours;              /* parts received from */
} spx_tally;

enum { SPX_TALLY_COUNTS = sizeof(spx_tally) / sizeof(int64_t) };

typedef struct {
    spx_tally sum;
    int64_t least, most; /* entries in a part */
    double imbalance;    /* the fullest part over the mean, less 1 */
} spx_balance;

spx_balance spx_balance_of(const spx_tally *tally, int parts);

/* Adds up the ranks' tallies of each part. */
sprax_status spx_tally_sum(const sprax_comm *comm, int parts, spx_tally *tally);

/* Of the ranks as they are, at next to no cost. `halo_rows` is a bound. Collective. */
sprax_status spx_tally_ranks(const spx_graph *g, spx_tally *tally);

/* Rows and entries are exact. The rest comes from a sample of the rows, and takes the pattern to be
 * symmetric, or is 0 where it is not square. It marks the ghosts. Collective. */
sprax_status spx_tally_estimate(const spx_graph *g, int parts, int32_t *part, spx_tally *tally);

#endif
