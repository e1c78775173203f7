/* What tiles need to know of a matrix: the columns' degrees, and how few values will describe the
 * entries off the diagonal. Leaving the diagonal out lets Laplacians and I - d P qualify. */
#ifndef SPX_FORMAT_CENSUS_H
#define SPX_FORMAT_CENSUS_H

#include "base/scalar.h"
#include "format/csr.h"
#include "format/value_table.h"

/* The cheapest first. */
typedef enum {
    SPX_VALUE_A_COLUMN,
    SPX_VALUE_A_ROW,
    SPX_VALUES_FROM_TABLE,
    SPX_VALUE_AN_ENTRY
} spx_value_coding;

typedef struct {
    spx_value_coding coding;
    uint16_t *degree;       /* of each column, off the diagonal; it stops at UINT16_MAX */
    void *column_value;     /* of one entry of each column that has any */
    spx_value_table *table; /* complete if the coding uses it */
} spx_census;

/* Free the census whatever the status. */
sprax_status spx_census_take(const sprax_csr *a, int parts, spx_census *census);
void spx_census_free(spx_census *census);

/* The first entry of row i that is off the diagonal, or the row's end. */
static inline int64_t spx_first_off_diagonal(const sprax_csr *a, int64_t i)
{
    return a->start[i] + (a->start[i] < a->start[i + 1] && a->col[a->start[i]] == i);
}

/* A column that a pass now at entry k will reach about when a cache miss has been served. */
static inline int32_t spx_column_ahead(const sprax_csr *a, int64_t k)
{
    return a->col[spx_min(k + 32, spx_csr_entries(a) - 1)];
}

/* Whether ordering by degree pays: most are zero, or a few hubs hold much of the sum. */
bool spx_degrees_are_skewed(int64_t n, const uint16_t *degree);

/* Places by falling degree, roughly: those within a factor of 1.5 or so keep their order. Returns
 * how many degrees are not zero, which is also the place of all that are. */
int32_t spx_place_by_degree(int64_t n, const uint16_t *degree, int32_t *place);

#endif
