/* The table that a storage format fills, built in or plugged in.
 *
 * A format computes y = A x, where x, y and A have one type. Most supply `rows` alone, and the
 * library adds threads, several vectors, transposes, scaling, reordering and fused solver steps. */
#ifndef SPRAX_FORMAT_H
#define SPRAX_FORMAT_H

#include <sprax/core.h>

/* The form that every matrix is brought to: a row's columns are sorted and distinct. */
typedef struct {
    sprax_type type;
    int64_t rows, cols;
    int64_t *start; /* rows + 1 offsets into col and value */
    int32_t *col;
    void *value;
} sprax_csr;

/* How products are shared among threads. It reaches `create` filled in, to be amended. */
typedef struct {
    int parts; /* may be lowered */
    /* Part p computes rows [boundary[p], boundary[p + 1]). They come balanced by entries; the inner
     * ones may be moved, and are afterwards rounded down to multiples of `granule`. */
    int64_t *boundary;
    int64_t granule; /* `rows` is asked for whole groups of this many, but for the last; comes 1 */
    int64_t bytes;   /* the matrix data that one product reads; comes 0 */
    /* A call of `rows` leaves sums in `self` for the later rows of its part. A part's calls always
     * ascend and leave no gap; this also stops them alternating between vectors. */
    bool carries;
} sprax_schedule;

enum { SPRAX_BUNDLE = 4 };

typedef struct {
    const char *name; /* a variant is its base and modifiers joined by '+': "sell+triangle" */
    bool borrows;     /* keeps reading the arrays of `a`, though not the struct */
    /* SPRAX_ERROR_UNSUPPORTED says that it cannot hold this matrix, or would blow up in memory.
     * After a failure, whatever is left in *self goes to `destroy`. */
    sprax_status (*create)(const sprax_csr *a, sprax_schedule *schedule, void **self);
    /* Writes rows [begin, end) of A x to y[0], y[1] and so on. Parts call it at the same time. */
    void (*rows)(const void *self, int64_t begin, int64_t end, const void *x, void *y);
    /* Instead of `rows`, for formats that scatter: all of y = A x, on threads of their own. */
    void (*multiply)(void *self, const void *x, void *y);
    void (*destroy)(void *self); /* never given NULL */
    /* Optional: `rows` for SPRAX_BUNDLE finite vectors at once. Element i of vector c is at
     * SPRAX_BUNDLE i + c, in x and in y. It is not used for long double. */
    void (*bundle_rows)(const void *self, int64_t begin, int64_t end, const void *x, void *y);
} sprax_format;

/* The table must outlive its use. Its name then works from every front end. */
SPRAX_API sprax_status sprax_register_format(const sprax_format *format);

#endif
