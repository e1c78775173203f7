/* The cost model: a format's time is a sum of counted work, each kind at its own fitted rate. */
#ifndef SPX_TUNE_MODEL_H
#define SPX_TUNE_MODEL_H

#include "tune/machine.h"

#include <sprax/options.h>

/* Raise it when a term changes its meaning: older profiles and timings are then refused. */
enum { SPX_MODEL_VERSION = 1 };

typedef enum {
#define TERM(id, name, scale) SPX_TERM_##id,
#include "tune/terms.def"
#undef TERM
    SPX_TERM_COUNT
} spx_term;

/* The terms before this one make up a product, and the rest a conversion. */
#define SPX_FIRST_CONVERSION_TERM SPX_TERM_CONVERT_CALL

const char *spx_term_name(int term);

/* The formats that the model covers. One with "+reorder" shares the rates of the one without. */
typedef enum {
#define FAMILY(id, name, description) SPX_FAMILY_##id,
#include "tune/families.def"
#undef FAMILY
    SPX_FAMILY_COUNT
} spx_family;

const char *spx_family_name(int family);

/* Whether it stores one triangle. */
bool spx_family_mirrors(int family);

/* The family of a format, or -1. */
int spx_family_of(const char *format);

/* The terms of a product across ranks: see partition/cost.h. */
typedef enum {
#define RANK_TERM(id, name, scale, rate) SPX_RANK_##id,
#include "tune/partition/terms.def"
#undef RANK_TERM
    SPX_RANK_TERM_COUNT
} spx_rank_term;

const char *spx_rank_term_name(int term);

/* Seconds for one unit of each term. */
typedef struct {
    double rate[SPX_FAMILY_COUNT][SPX_TERM_COUNT];
    double rank[SPX_RANK_TERM_COUNT];
} spx_rates;

extern const spx_rates spx_built_in_rates;

double spx_predict_product(const spx_rates *rates, int family, const double *work);
double spx_predict_conversion(const spx_rates *rates, int family, const double *work);

/* How a way of choosing formats compares with always choosing the fastest. */
typedef struct {
    int64_t runs, within_tenth;
    double log_sum, worst;
} spx_score;

void spx_score_add(spx_score *score, double chosen_seconds, double best_seconds);

/* The geometric mean of chosen over best time. */
double spx_score_mean(const spx_score *score);

#endif
