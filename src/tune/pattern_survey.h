/* What a plan is made from: estimates from a sample of the matrix, the same each time. */
#ifndef SPX_TUNE_PATTERN_SURVEY_H
#define SPX_TUNE_PATTERN_SURVEY_H

#include "format/csr.h"
#include "tune/machine.h"

/* About as many loop endings as a branch predictor learns by heart over repeated products. */
enum { SPX_MEMORISED_BRANCHES = 4000 };

/* How the entries fall in one order of the rows and columns. Both are shares of the entries. */
typedef struct {
    double misses[SPX_CACHE_LEVELS]; /* irregular reads of x that each cache does not hold */
    double crossing;                 /* with a row of one thread and a column of another */
} spx_locality;

/* What follows from the pattern alone. */
typedef struct {
    int parts;                     /* the threads of a product */
    double entry_share, row_share; /* of the busiest one */
    double surprises;              /* rows whose length the rows before do not foretell, a share */
    double at_edge;      /* the share of entries in rows that reach the first or last line of x */
    double twins;        /* the share of rows that start or end where the one before does */
    int64_t longest_row; /* of those sampled */
    spx_locality locality;
    double reordered_band; /* the bandwidth that reordering would reach; or 0 for no gain */
    spx_locality reordered;
} spx_pattern_survey;

/* Reads about `sample` entries, or all where there are no more. It allocates nothing. */
spx_pattern_survey spx_survey_pattern(const sprax_csr *a, bool try_reordering, int64_t sample);

/* Whether the sampled entries all equal their mirrors, or all equal their conjugates. */
bool spx_seems_symmetric(const sprax_csr *a, int64_t sample);

/* The share of reads that miss a cache when they are spread over this many bytes. */
double spx_share_outside(double bytes, double cache_bytes);

/* The most bytes of x that a product reads. */
double spx_input_bytes(const sprax_csr *a);

/* One thread's part of each cache level, with this many at work. */
double spx_cache_share(int level, int parts);

#endif
