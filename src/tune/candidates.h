/* The formats that could serve a matrix, and the work that each would do. */
#ifndef SPX_TUNE_CANDIDATES_H
#define SPX_TUNE_CANDIDATES_H

#include "format/block_shape.h"
#include "format/formats.h"
#include "tune/model.h"
#include "tune/pattern_survey.h"

enum { SPX_MOST_CANDIDATES = 2 * SPX_FAMILY_COUNT };

typedef struct {
    char format[SPX_FORMAT_NAME_ROOM];
    spx_family family;
    bool reordered;
    double bytes; /* of the matrix */
    double work[SPX_TERM_COUNT];
    double seconds, conversion_seconds; /* predicted */
    double measured_seconds;            /* 0 unless it had a trial */
    bool refused;                       /* the sample misled, or memory is short */
} spx_candidate;

/* Fills in all but the predictions, and returns how many there are. CSR comes first. Unless it is
 * to be `thorough`, it passes over formats that plainly cannot win. */
int spx_list_candidates(const sprax_csr *a, const spx_pattern_survey *pattern, int64_t sample,
                        bool thorough, spx_candidate *candidates);

#endif
