/* A plan's contents, for the files of this layer. */
#ifndef SPX_TUNE_PLAN_H
#define SPX_TUNE_PLAN_H

#include "tune/candidates.h"
#include "tune/planner.h"
#include "tune/profile.h"

/* What decided. */
typedef enum {
    SPX_BY_MODEL,
    SPX_BY_TRIAL,
    SPX_BY_RULES,
    SPX_BY_PIN,
    SPX_BY_FILE,
    SPX_BY_SMALLNESS, /* too little is at stake to look */
    SPX_BY_TYPE
} spx_decider;

struct spx_plan {
    char format[SPX_FORMAT_NAME_ROOM];
    spx_decider decider;
    int64_t expected_products;
    char profile[SPX_NOTE_ROOM]; /* whose rates made the predictions */
    char note[SPX_NOTE_ROOM];    /* why a saved plan was passed over */
    spx_pattern_survey pattern;
    int count;
    spx_candidate *candidate; /* the cheapest first, conversion included */
};

/* NULL where the format is no candidate. */
const spx_candidate *spx_plan_candidate(const spx_plan *plan, const char *format);

/* The predicted seconds of the conversion and all the expected products. */
double spx_plan_cost(const spx_plan *plan, const spx_candidate *candidate);

/* What the model would choose at these rates, with nothing converted. With `irregular`, it passes
 * over the formats that a ragged selection of the rows would spoil. */
sprax_status spx_plan_predict(const sprax_csr *a, const spx_plan_request *request,
                              const spx_rates *rates, bool irregular, spx_candidate *choice);

/* SPRAX_OK with a NULL storage, and the candidate marked, where its format refuses the matrix or
 * memory is short. */
sprax_status spx_candidate_convert(const sprax_csr *a, spx_plan *plan, spx_candidate *candidate,
                                   spx_storage **storage);

/* Times the next candidates against *storage, which holds `leader`, for about this long, and keeps
 * the fastest. */
sprax_status spx_run_trials(const sprax_csr *a, double seconds, spx_plan *plan,
                            spx_candidate *leader, spx_storage **storage);

#endif
