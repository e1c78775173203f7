/* Timing a product on each rank, and the study that calibration draws on. */
#ifndef SPX_LINALG_RANKS_TIMING_H
#define SPX_LINALG_RANKS_TIMING_H

#include "linalg/ranks/partition.h"
#include "tune/partition/study.h"

/* Seconds on this rank. */
typedef struct {
    double own;      /* its kernels, with no waiting */
    double exchange; /* its messages, with no kernels */
    double product;  /* both together, as all ranks run them */
} spx_rank_times;

sprax_status spx_check_timing(double seconds);

/* Takes about this long, but at least a dozen products. Collective. */
sprax_status spx_time_ranks(const sprax_matrix *a, double seconds, spx_rank_times *times);

/* This rank's timings, in room for those of a whole study. */
enum { SPX_STUDY_TIMINGS = 2 * SPX_PARTITION_METHODS * (2 * SPX_FORMS + 1) };

typedef struct {
    int count;
    spx_rank_timing timing[SPX_STUDY_TIMINGS];
} spx_study_log;

/* sprax_partition_compare within a collective call. `log` may be NULL. */
sprax_status spx_partition_compare(const sprax_matrix *a, const sprax_partition_request *request,
                                   int64_t products, double seconds, const sprax_options *options,
                                   spx_study_log *log, sprax_partition_study **study);

#endif
