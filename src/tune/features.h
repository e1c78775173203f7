/* Exact structural features of a matrix, for people to read. Plans are made from a survey. */
#ifndef SPX_TUNE_FEATURES_H
#define SPX_TUNE_FEATURES_H

#include "base/text.h"
#include "format/block_shape.h"

/* Row reuse distances are counted one by one below SPX_NEAR_ROWS, and then by powers of two:
 * bin SPX_NEAR_ROWS + k holds those from SPX_NEAR_ROWS 2^k. */
enum { SPX_NEAR_ROWS = 16, SPX_REUSE_BINS = SPX_NEAR_ROWS + 27, SPX_LINE_BYTES = 64 };

typedef struct {
    int64_t least, most, empty;
    double mean, deviation;
} spx_lengths;

typedef enum {
    SPX_MIRROR_NONE,
    SPX_MIRROR_PATTERN,
    SPX_MIRROR_NEARLY, /* or nearly Hermitian: up to rounding */
    SPX_MIRROR_CONJUGATE,
    SPX_MIRROR_EQUAL
} spx_mirror_kind;

typedef struct {
    sprax_type type;
    int64_t rows, cols, entries;
    spx_lengths row_length, col_length;
    int64_t lower_bandwidth, upper_bandwidth, diagonals;
    double dia_ratio, ell_ratio;       /* slots for each entry; 0 without entries */
    double csr_locality, ell_locality; /* in percent */
    int64_t reuse[SPX_REUSE_BINS];
    spx_mirror_kind symmetry;
    double pattern_symmetry, value_symmetry; /* shares of the entries off the diagonal */
    spx_block_shape blocks;                  /* from a sample of the rows */
} spx_features;

/* `line_entries`, a power of two, is how many entries of x share a cache line; 0 for the usual. */
sprax_status spx_features_find(const sprax_csr *a, int line_entries, spx_features *features);

/* The bytes of the CSR arrays, x and y. */
double spx_working_set(const spx_features *features);

/* The format that Sandhu's rules name: "dia", "ell", "coo" or "csr". */
const char *spx_sandhu_choice(const spx_features *features);

/* As text, or as the member "features" of an open JSON object. */
void spx_features_render(const spx_features *features, sprax_rendering how, spx_text *text);

/* The features that are one number each, for tables. Returns the name, or NULL past the last. */
const char *spx_feature_at(const spx_features *features, int index, double *value);

#endif
