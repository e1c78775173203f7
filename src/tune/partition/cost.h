/* The time of one rank's product: Mehrez's equations 2 to 5, extended until they predict. */
#ifndef SPX_TUNE_PARTITION_COST_H
#define SPX_TUNE_PARTITION_COST_H

#include "tune/model.h"
#include "tune/partition/methods.h"
#include "tune/partition/tally.h"
#include "tune/pattern_survey.h"

/* The forms of a distributed product. By rows, x is gathered; by columns, y is reduced. */
typedef enum {
    SPX_FORM_PLANNED, /* by rows, in whatever format each rank's planner picks */
    SPX_FORM_CSR,
    SPX_FORM_ELL,
    SPX_FORM_COO,
    SPX_FORM_CSC,
    SPX_FORM_COO_COLUMNS,
    SPX_FORMS
} spx_form;

/* The value of the option `format` that gives it. */
const char *spx_form_name(spx_form form);

static inline bool spx_form_is_by_columns(spx_form form)
{
    return form >= SPX_FORM_CSC;
}

/* The terms from here on are the exchange's, and then the move's. */
#define SPX_FIRST_EXCHANGE_TERM SPX_RANK_MESSAGES
#define SPX_FIRST_MOVE_TERM SPX_RANK_MOVED_ENTRIES

typedef struct {
    double of[SPX_RANK_TERM_COUNT];
} spx_rank_work;

/* A rank's local or halo part. Its *lines* are rows, or columns in a product by columns. */
typedef struct {
    sprax_type type;
    double lines, across, entries;
    double longest, ragged; /* ragged: the summed differences in length of neighbouring lines */
    spx_pattern_survey survey;
} spx_piece;

spx_piece spx_piece_of(const sprax_csr *a);

/* The bytes that a product with it touches. */
double spx_piece_bytes(const spx_piece *piece, spx_form form);

/* These add to `work`. `all_bytes` is what the rank's whole product touches. */
void spx_count_piece(const spx_piece *piece, spx_form form, double all_bytes, spx_rank_work *work);
void spx_count_planned(double seconds, double all_bytes, int threads, spx_rank_work *work);
void spx_count_border(const spx_tally *t, spx_form form, sprax_type type, spx_rank_work *work);

/* The seconds of terms [first, end). */
double spx_rank_seconds(const spx_rates *rates, const spx_rank_work *work, int first, int end);

/* A product by rows in CSR from counts alone, with locality that is typical. The local part's
 * seconds are returned, and those of the halo and its exchange stored. */
double spx_tally_seconds(const spx_rates *rates, const spx_tally *t, sprax_type type,
                         double *border_seconds);

/* Redistributing, where the fullest rank gets this many entries. */
double spx_move_seconds(const spx_rates *rates, int64_t entries, int parts);

/* About how long a method takes on a matrix of these totals, with a rank for each part. */
double spx_search_seconds(const spx_rates *rates, spx_partition_method method, const spx_tally *all,
                          int parts);

/* One timing of terms [first, end). */
typedef struct {
    int matrix, first, end;
    spx_rank_work work;
    double seconds;
} spx_rank_timing;

/* Refits the rates to the timings of every matrix but those with matrix % folds == fold; a `fold`
 * of -1 leaves none out. Where the timings say little, rates stay near where they were. */
sprax_status spx_rank_rates_fit(const spx_rank_timing *seen, int64_t count, int folds, int fold,
                                spx_rates *rates);

#endif
