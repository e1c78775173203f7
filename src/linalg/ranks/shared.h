/* A matrix whose rows are shared among ranks (Brandes and others 2017, section 2.4): each rank
 * holds its rows as a *local* part, on the columns that it owns, and a *halo* part, on the others.
 *
 * It is a sprax_matrix whose `shared` is set. spx_matrix_csr gives NULL for it, so code that knows
 * only one process refuses it; products, streams, residuals, spx_matrix_prepare, spx_matrix_retyped
 * and spx_matrix_freeze work as on any other, collectively. `entry_count` is that of all ranks. On
 * a communicator of one rank `shared` stays NULL, and the matrix is an ordinary one.
 *
 * Where one side is replicated there is no halo: with replicated rows, a rank keeps its columns. */
#ifndef SPX_LINALG_RANKS_SHARED_H
#define SPX_LINALG_RANKS_SHARED_H

#include "comm/exchange.h"
#include "linalg/matrix.h"

/* A rank's rows, split. Both parts have all its rows, and are canonical. */
typedef struct {
    sprax_csr local, halo; /* halo.cols is the number of ghosts */
    int64_t *ghost;        /* the places of the halo's columns, ascending */
} spx_split_rows;

void spx_split_rows_free(spx_split_rows *rows);

typedef struct spx_shared {
    sprax_matrix *local; /* an ordinary matrix of one process, with a plan of its own */
    sprax_csr halo;      /* as in spx_split_rows; all zeros once frozen */
    int64_t *ghost;
    spx_exchange *exchange;       /* of the ghosts */
    struct spx_border *border[3]; /* by sprax_transpose: see border.h */
} spx_shared;

/* This rank's diagonal block, or the matrix itself where it is not shared. */
static inline const sprax_matrix *spx_matrix_local(const sprax_matrix *a)
{
    return a->shared ? a->shared->local : a;
}

/* Takes over the rows even on failure, and zeroes them. */
sprax_status spx_matrix_adopt_split(spx_split_rows *split, const sprax_distribution *rows,
                                    const sprax_distribution *cols, const sprax_options *options,
                                    sprax_matrix **a);

/* Rows whose columns are places: the form in which they travel. */
typedef struct {
    sprax_type type;
    int64_t rows;
    int64_t *start, *place;
    void *value;
} spx_placed_rows;

void spx_placed_rows_free(spx_placed_rows *rows);

/* Columns may come in any order, and repeated ones add up. */
sprax_status spx_placed_rows_split(const spx_placed_rows *rows, const sprax_distribution *cols,
                                   spx_split_rows *split);

/* For canonical rows whose columns are places. It takes them over even on failure, and the local
 * part stays in their arrays. */
sprax_status spx_csr_split(sprax_csr *rows, const sprax_distribution *cols, spx_split_rows *split);

/* A view of a matrix's parts: not to be freed. The halo is all zeros where it is not shared. */
spx_split_rows spx_matrix_split(const sprax_matrix *a);

/* Whether this rank's rows have the pattern of `split`. */
bool spx_shared_same_pattern(const spx_shared *s, const spx_split_rows *split);

/* Joins the parts into rows of `a` from `first` on, after those that it has. Local column j becomes
 * first + j, and each ghost what `split` says that it is. */
void spx_rows_join_into(const spx_split_rows *split, int64_t first, sprax_csr *a);

/* The rows that are the plan's ghosts, from ranks that hold theirs as `split` on `cols`. */
sprax_status spx_rows_fetch(const spx_exchange *plan, const spx_split_rows *split,
                            const sprax_distribution *cols, spx_placed_rows *ghost_rows);

/* The whole matrix as one of a single process, on `root` or on SPX_EVERY_RANK, with rows and
 * columns numbered by place. Other ranks get NULL. It refuses what does not fit in memory. */
sprax_status spx_matrix_gather(const sprax_matrix *a, int root, const sprax_options *options,
                               sprax_matrix **whole);

/* Fetches any rows of a matrix that has distributions, a few at a time, with global columns. */
typedef struct spx_fetcher {
    sprax_matrix *a;
    sprax_distribution *rows, *cols, *all_cols;
    int64_t *name; /* the global index of each of this rank's columns */
} spx_fetcher;

/* Close it even after a failure. */
sprax_status spx_fetcher_open(const sprax_matrix *a, spx_fetcher *f);
void spx_fetcher_close(spx_fetcher *f);

/* Takes over `indices`, which are distinct, or NULL from an allocation that failed. */
sprax_status spx_fetcher_get(const spx_fetcher *f, int64_t count, int64_t *indices,
                             sprax_csr *rows);

/* A square matrix with each rank's rows and columns reordered among themselves: row i of the copy
 * is row order[i]. It is on the same distribution, whose global indices then mean nothing. */
sprax_status spx_matrix_permute_within(const sprax_matrix *a, const int32_t *order,
                                       const sprax_options *options, sprax_matrix **b);

/* y takes x's values, between the distributions that `move` joins. */
sprax_status spx_vector_move(const spx_move *move, spx_direction way, const sprax_vector *x,
                             sprax_vector *y);

/* Replaces each value of x, which every rank holds whole, by its sum over the ranks. */
sprax_status spx_vector_sum_ranks(const sprax_comm *comm, sprax_vector *x);

/* This rank's work for y = A x, with nothing sent or awaited, so that it can be timed. It is not
 * collective, and reuses what arrived in the last product, which must have come first. */
sprax_status spx_matrix_multiply_alone(const sprax_matrix *a, const sprax_vector *x,
                                       sprax_vector *y);

/* Whether products exchange a halo: both sides are shared. */
static inline bool spx_matrix_has_border(const sprax_matrix *a)
{
    return a->shared && spx_extent_is_shared(a->rows) && spx_extent_is_shared(a->cols);
}

/* The rest is what the calls of matrix.h do for a shared matrix, with its lock held. */

sprax_status spx_shared_multiply(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                 sprax_vector *y);
sprax_status spx_shared_stream(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                               void *y, spx_row_sink sink, void *data);
sprax_status spx_shared_prepare(const sprax_matrix *a, sprax_transpose op,
                                int64_t expected_products, bool keep_order);
sprax_status spx_shared_tune(sprax_matrix *a, int64_t expected_products, double trial_seconds);
sprax_status spx_shared_set_format(sprax_matrix *a, const char *format);
sprax_status spx_shared_retype(const sprax_matrix *a, sprax_scalar scale, sprax_matrix *retyped);
sprax_status spx_shared_copy_halo(const sprax_matrix *a, sprax_transpose op, sprax_type type,
                                  spx_split_rows *copy);
void spx_shared_freeze(spx_shared *s);
void spx_shared_destroy(spx_shared **handle);

/* The ranks' shares, as text or as members of an open JSON object. */
sprax_status spx_shared_render(const sprax_matrix *a, sprax_rendering how, spx_text *text,
                               int *fullest);

/* For any matrix that has distributions. */
sprax_status spx_matrix_update_local(sprax_matrix *a, const sprax_arrays *arrays);

#endif
