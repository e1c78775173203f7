/* Dividing a matrix's rows or columns into parts, one for each rank.
 *
 * The methods:
 *
 *   block      consecutive rows, equally many
 *   balanced   consecutive rows, with equally many entries
 *   cyclic     row i in part i mod parts
 *   sgbnz      S-GBNZ: the most even numbers of entries, wherever the rows lie
 *   metis      few entries between parts, by METIS; square matrices only
 *   clusters   nearly as few, many times sooner, with or without METIS; square matrices only
 *
 * On a shared matrix every call is collective, and all ranks pass the same request. */
#ifndef SPRAX_PARTITION_H
#define SPRAX_PARTITION_H

#include <sprax/ranks.h>

#define SPRAX_MAX_PARTS (1 << 20)

/* All zeros asks for the defaults. */
typedef struct {
    const char *method;    /* by default clusters, or balanced where the matrix is not square */
    int parts;             /* by default the matrix's ranks */
    const double *weights; /* each part's speed, for unequal ranks; block and cyclic refuse them */
    int node_size;         /* so many consecutive rows stay together */
    bool by_columns;       /* divide the columns in place of the rows */
} sprax_partition_request;

/* The part of each row, or column, that this rank has. */
SPRAX_API sprax_status sprax_partition(const sprax_matrix *a,
                                       const sprax_partition_request *request, int *part);

/* The same with a part for each rank, for sprax_matrix_redistribute. */
SPRAX_API sprax_status sprax_partition_distribution(const sprax_matrix *a,
                                                    const sprax_partition_request *request,
                                                    sprax_distribution **d);

/* Comparing methods and formats. */

typedef struct sprax_partition_study sprax_partition_study;

/* Predicts each part's time for a product, for the request's method or, where it names none, for
 * all, by rows and by columns. It covers CSR, ELL, COO, CSC and the planner's formats, or the one
 * in the option `format`. The parts, at most 65536, need not be the ranks. Where they are, and
 * `seconds` is positive, each product is also timed for that long; the choice ignores those times.
 * It reads the options threads and profile, by default the matrix's. */
SPRAX_API sprax_status sprax_partition_compare(const sprax_matrix *a,
                                               const sprax_partition_request *request,
                                               int64_t expected_products, double seconds,
                                               const sprax_options *options,
                                               sprax_partition_study **study);
SPRAX_API void sprax_partition_study_destroy(sprax_partition_study **study);

/* What is predicted to be fastest over the expected products, set-up included. */
typedef struct {
    const char *method;
    const char *format; /* for sprax_matrix_set_format */
    bool by_columns;
    int64_t count;   /* of this rank's rows or columns, */
    const int *part; /* and the part of each; it lasts as long as the study */
    double predicted_seconds;
} sprax_partition_choice;

/* These are not collective. */
SPRAX_API sprax_partition_choice sprax_partition_study_choice(const sprax_partition_study *study);
SPRAX_API sprax_status sprax_partition_study_report(const sprax_partition_study *study,
                                                    sprax_rendering how, char **text);

/* As SVG. `title` may be NULL. */
SPRAX_API sprax_status sprax_partition_study_plot(const sprax_partition_study *study,
                                                  const char *title, const char *path);

/* Times products of generated matrices on these ranks for about this long, and fits the rates of
 * their model. Rank 0 writes them into the profile, and reports how well they predict. */
SPRAX_API sprax_status sprax_calibrate_ranks(const sprax_comm *comm, double seconds,
                                             const sprax_options *options, sprax_rendering how,
                                             char **report);

/* Rebalancing while a program runs. */

/* This rank's own time for a product, with no waiting for others. Timing takes about `seconds`. */
SPRAX_API sprax_status sprax_matrix_time_rank(const sprax_matrix *a, double seconds,
                                              double *rank_seconds);

/* From each rank's own time for a product: a distribution of the rows that gives slower ranks less,
 * or NULL where the products that are left would not repay the move. `node_size` is as in a
 * request. `why` may be NULL, and receives a line for sprax_text_destroy. */
SPRAX_API sprax_status sprax_matrix_rebalance(const sprax_matrix *a, double rank_seconds,
                                              int64_t products_left, int node_size,
                                              sprax_distribution **better, char **why);

#endif
