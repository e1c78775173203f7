/* The library's own view of matrices. */
#ifndef SPX_LINALG_MATRIX_H
#define SPX_LINALG_MATRIX_H

#include "base/lock.h"
#include "base/scope.h"
#include "format/assemble.h"
#include "linalg/vector.h"
#include "tune/device_plan.h"
#include "tune/planner.h"

/* One of A, A^T and A^H on a device. */
typedef struct {
    spx_device_storage *storage; /* NULL where the device cannot hold it, so the host multiplies */
    spx_device_plan plan;
    char refusal[160];
} spx_resident;

/* How one of A, A^T and A^H is multiplied. */
typedef struct {
    spx_storage *storage;   /* NULL until the first product */
    spx_plan *plan;         /* NULL until planned */
    spx_resident *resident; /* NULL until the first product on a device */
    sprax_csr transposed;   /* kept while `storage` borrows it */
    sprax_csr for_rows;     /* op(A), once transposed products in row-major order repay it */
    int64_t products, products_at_update;
    int64_t planned_for; /* the expected products of the plan */
    bool converted_itself;
    bool settled;                 /* the count of products no longer leads to a new plan */
    bool tuned;                   /* by the caller, so a solver leaves it be */
    char format[SPRAX_NAME_SIZE]; /* what the plan chose */
} spx_multiplier;

struct sprax_matrix {
    sprax_type type;
    spx_extent rows, cols;
    sprax_options *options;
    const sprax_context *device; /* where it multiplies, or NULL for the host */
    sprax_operator free_form;    /* `apply` is NULL where the entries are known */
    spx_assembled entries;       /* all zeros for an operator, and after spx_matrix_freeze */
    struct spx_shared *shared;   /* where several ranks share its rows: see ranks/shared.h */
    int64_t entry_count;
    int64_t version;         /* counts updates */
    int64_t pattern_version; /* counts those that changed the pattern */
    int _Atomic references;
    int readers; /* calls that read the entries without the lock, so that updates must be refused */
    sprax_vector *product[3];     /* for spx_matrix_work_product, by sprax_transpose */
    spx_lock lock;                /* guards the multipliers */
    spx_multiplier multiplier[3]; /* by sprax_transpose */
};

/* The ranks that its products span. */
static inline const sprax_comm *spx_matrix_comm(const sprax_matrix *a)
{
    return spx_extent_is_shared(a->rows) ? a->rows.comm : a->cols.comm;
}

/* The ranks that made it together, even where each has all of it. */
static inline const sprax_comm *spx_matrix_makers(const sprax_matrix *a)
{
    return a->rows.map ? a->rows.map->comm : sprax_comm_self();
}

/* A handle with no entries yet, which holds references to the extents' maps. */
sprax_status spx_matrix_start(sprax_type type, spx_extent rows, spx_extent cols,
                              const sprax_options *options, sprax_matrix **a);

/* spx_collective_end for a call that makes a matrix, which goes if any rank failed. */
sprax_status spx_matrix_made(const sprax_comm *comm, sprax_status status, sprax_matrix **a);

/* An operator on these extents; its own sizes are not read. It is not collective. */
sprax_status spx_matrix_from_operator(const sprax_operator *op, spx_extent rows, spx_extent cols,
                                      const sprax_options *options, sprax_matrix **a);

void spx_matrix_hold_entries(spx_assembled entries, sprax_matrix *a);

/* Each takes over canonical arrays and zeroes `csr`: as a matrix's first entries, or as an update.
 */
void spx_matrix_hold_csr(sprax_csr *csr, sprax_matrix *a);
void spx_matrix_replace_csr(sprax_csr *csr, sprax_matrix *a);

/* Takes over the arrays, which must be canonical, even on failure, and zeroes `csr`. */
sprax_status spx_matrix_adopt(sprax_csr *csr, const sprax_options *options, sprax_matrix **a);

/* scale A with values of `type`, on the pattern of `a`, which must outlive it unchanged. */
sprax_status spx_matrix_retyped(const sprax_matrix *a, sprax_type type, sprax_scalar scale,
                                const sprax_options *options, sprax_matrix **retyped);

/* Another reference, for sprax_matrix_destroy. */
sprax_matrix *spx_matrix_retain(const sprax_matrix *a);

/* Another reference, during which the matrix refuses updates; and giving it up. */
sprax_matrix *spx_matrix_begin_reading(const sprax_matrix *a);
void spx_matrix_end_reading(sprax_matrix *a);

/* The entries, or NULL where only products are possible. */
const sprax_csr *spx_matrix_csr(const sprax_matrix *a);

/* The entries, or a refusal that says `who` needs them. */
sprax_status spx_matrix_need_csr(const sprax_matrix *a, const char *who, const sprax_csr **csr);

/* The same refusal for code that also takes a shared matrix. */
sprax_status spx_matrix_need_entries(const sprax_matrix *a, const char *who);

/* The storage for `products` more products with op(A), made or improved as they repay it. The
 * caller holds the lock. */
sprax_status spx_matrix_storage(const sprax_matrix *a, sprax_transpose op, int64_t products,
                                spx_storage **storage);

/* The same for row-major arrays: op(A) as CSR, or NULL while the transpose is not worth making. */
const sprax_csr *spx_matrix_rows_of(const sprax_matrix *a, sprax_transpose op, int64_t products);

/* Drops what holds the old values, and the plan too unless it still holds. */
void spx_multiplier_outdate(spx_multiplier *multiplier, bool same_pattern);

spx_multiplier *spx_matrix_multiplier(const sprax_matrix *a, sprax_transpose op);
void spx_multiplier_clear(spx_multiplier *multiplier);

/* The same on the matrix's device; NULL where it has none, is shared, or must multiply on the host.
 */
sprax_status spx_matrix_resident(const sprax_matrix *a, sprax_transpose op,
                                 const spx_device_storage **storage);
void spx_resident_destroy(spx_resident **resident);

/* spx_device_smooth for any square matrix, given the resident storage of its local part. `values`
 * are x's on the device. */
sprax_status spx_matrix_smooth_on(const sprax_matrix *a, sprax_transpose op,
                                  const spx_device_storage *local, const sprax_vector *x,
                                  const void *values, const spx_smoothing *smoothing);

/* y = op(A) x for vectors of A's own type. It checks no arguments, and the caller holds the lock.
 */
sprax_status spx_matrix_multiply(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                 sprax_vector *y);

/* The same for host arrays in row-major order, on one process. */
sprax_status spx_matrix_multiply_row_major(const sprax_matrix *a, sprax_transpose op,
                                           int64_t columns, const void *x, void *y);

/* op(A) x for one column, in a vector of the matrix's own. The caller holds the lock. */
sprax_status spx_matrix_work_product(const sprax_matrix *a, sprax_transpose op,
                                     const sprax_vector *x, const sprax_vector **ax);

/* Sets the matrix's device in options that name none, for what is built on the matrix. */
sprax_status spx_matrix_lend_device(const sprax_matrix *a, sprax_options *options);

/* The format that the caller pinned, or NULL. */
const char *spx_matrix_pinned_format(const sprax_matrix *a);

/* Whether the options name a format, other than the one that is pinned. */
bool spx_matrix_needs_other_format(const sprax_matrix *a, const sprax_options *options);

/* Takes the lock and applies the matrix's options, for one public call. */
spx_scope spx_matrix_enter(const sprax_matrix *a);
void spx_matrix_leave(const sprax_matrix *a, spx_scope outer);

/* The same for a call that is collective. The end returns every rank's status. */
spx_scope spx_matrix_begin(const sprax_matrix *a);
sprax_status spx_matrix_end(const sprax_matrix *a, spx_scope outer, sprax_status status);

/* Refuses an `op` that is none, or that an operator cannot do. */
sprax_status spx_matrix_check_op(const sprax_matrix *a, sprax_transpose op);

/* Refuses `in` and `out` unless they suit out = op(A) in; the names are for messages. */
sprax_status spx_matrix_check_operands(const sprax_matrix *a, sprax_transpose op,
                                       const sprax_vector *in, const char *in_name,
                                       const sprax_vector *out, const char *out_name);

/* Plans products with op(A) by the model alone, unless there is a plan for about as many. */
sprax_status spx_matrix_prepare(const sprax_matrix *a, sprax_transpose op,
                                int64_t expected_products, bool keep_order);

/* Frees the CSR arrays if no prepared product reads them. Only those products work afterwards. */
void spx_matrix_freeze(sprax_matrix *a);

/* A vector that op(A) can multiply, or one that can hold the product. Its values are unset,
 * and it prefers the matrix's device. */
sprax_status spx_matrix_input(const sprax_matrix *a, sprax_transpose op, sprax_vector **x);
sprax_status spx_matrix_output(const sprax_matrix *a, sprax_transpose op, sprax_vector **y);

/* Hands op(A) x, for one column of A's own type, to `sink` (see format/storage.h). It checks no
 * arguments. Operators work too, through a work vector. The rows may be computed in y, unless that
 * is NULL. */
sprax_status spx_matrix_stream(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                               void *y, spx_row_sink sink, void *data);

/* r = b - op(A) x in one pass, and its 2-norm unless `norm` is NULL. r may be b. */
sprax_status spx_matrix_residual(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                 const sprax_vector *b, sprax_vector *r, long double *norm);

#endif
