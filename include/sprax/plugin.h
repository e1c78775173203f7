/* What modules and plug-ins implement. The built-in formats, methods and preconditioners fill the
 * same tables. */
#ifndef SPRAX_PLUGIN_H
#define SPRAX_PLUGIN_H

#include <sprax/device.h>
#include <sprax/format.h>
#include <sprax/kernels.h>
#include <sprax/method.h>
#include <sprax/sprax.h>

/* A plug-in is a shared library that defines this, as {SPRAX_VERSION, its function}. It need not
 * link to sprax: it is given the copy that loads it. */
typedef struct {
    const char *version;
    sprax_status (*start)(void); /* registers its tables; called until it has once succeeded */
} sprax_plugin;

SPRAX_API const sprax_plugin sprax_plugin_entry;

/* A place with memory of its own. */
struct sprax_context {
    const char *name;
    sprax_status (*allocate)(const sprax_context *self, size_t bytes, void **memory);
    void (*free)(const sprax_context *self, void *memory);
    sprax_status (*upload)(const sprax_context *self, const void *host, size_t bytes, void *memory);
    sprax_status (*download)(const sprax_context *self, const void *memory, size_t bytes,
                             void *host);
    const sprax_device *device; /* NULL where no kernels run but the host's */
};

/* What a preconditioner is built from. `a` and `options` outlive the preconditioner, and `a` does
 * not change under it; the vectors are valid during the call alone. */
typedef struct {
    const sprax_matrix *a;
    const sprax_options *options;
    bool hermitian; /* A = A^H up to rounding: the preconditioner should be Hermitian too */
    bool symmetric; /* A = A^T up to rounding */
    const sprax_vector *near_null_space, *coordinates; /* or NULL */
    /* Where the solver has reordered A: row i here is the caller's row order[i]. Else NULL. The
     * vectors above are in the order of `a`. Among ranks, both numbers are local ones. */
    const int32_t *order;
    /* A row's size is that of its largest entry. These are the extremes over all ranks' rows that
     * are not empty, or 0 where the solver has not looked. */
    long double smallest_row, largest_row;
} sprax_problem;

/* An approximate inverse of A or, for a factorisation, the inverse or pseudo-inverse itself. */
typedef struct {
    const char *name;
    bool factorises;    /* the whole matrix */
    bool varies;        /* not a fixed linear map, so it needs a flexible method */
    bool matrix_free;   /* needs products alone */
    bool one_sided;     /* not Hermitian even where A is, so unfit for CG and its kin */
    bool light;         /* costs about as little as a vector operation, to build and to apply */
    bool takes_columns; /* `apply` takes several columns too, faster than one by one */
    bool on_device;     /* `apply` takes only steps that a device runs too, so no values move */
    /* Takes a matrix that ranks share, as any that is matrix-free must. Any other is given each
     * rank's diagonal block or, if it factorises, the whole matrix on one rank. */
    bool across_ranks;
    /* SPRAX_ERROR_NUMERIC says that it does not exist for this matrix. *self comes NULL, and
     * whatever a failure leaves there is given to `destroy`. */
    sprax_status (*create)(const sprax_problem *problem, void **self);
    /* z = op(M^-1) r for one column of A's type; z comes unset. */
    sprax_status (*apply)(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z);
    /* Optional: follows new values on the same pattern for less than `create` costs. After a
     * failure it is only destroyed. */
    sprax_status (*refresh)(void *self, const sprax_problem *problem);
    /* Optional: one line on what was built, for explanations. */
    void (*describe)(const void *self, char *line, size_t size);
    void (*destroy)(void *self);
    /* Optional: `create` for a later matrix, of any size, with what still suits from `earlier`. */
    sprax_status (*create_after)(const sprax_problem *problem, void *earlier, void **self);
    bool scales_columns; /* of a rectangular A: it acts on the unknowns, and does not map b to x */
} sprax_preconditioner;

/* The table must outlive its use. Its name then works from every front end. */
SPRAX_API sprax_status sprax_register_preconditioner(const sprax_preconditioner *preconditioner);

#endif
