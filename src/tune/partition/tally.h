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

/* Of the ranks as they are, at next to no cost. `halo_rows` is a bound. Collective. */
sprax_status spx_tally_ranks(const spx_graph *g, spx_tally *tally);

/* Rows and entries are exact. The rest comes from a sample of the rows, and takes the pattern to be
 * symmetric. It marks the ghosts. Collective. */
sprax_status spx_tally_estimate(const spx_graph *g, int parts, int32_t *part, spx_tally *tally);

#endif
