/* Stopping criteria, as written in the `stop` option: tests joined by and, or, not. */
#ifndef SPX_SOLVE_CRITERION_H
#define SPX_SOLVE_CRITERION_H

#include <sprax/vector.h>

typedef struct spx_criterion spx_criterion;

sprax_status spx_criterion_parse(const char *text, spx_criterion **criterion);
void spx_criterion_destroy(spx_criterion **criterion);

/* Whether it looks at the residual in this norm. */
bool spx_criterion_needs(const spx_criterion *criterion, sprax_norm norm);

bool spx_criterion_is_timed(const spx_criterion *criterion);

/* Whether it asks for an amount of work: it seeks no residual, and a count or a time limit is sure
 * to meet it. */
bool spx_criterion_fixes_work(const spx_criterion *criterion);

typedef struct {
    int64_t iteration;
    double seconds;
    long double residual[3]; /* by sprax_norm; only those needed are set */
} spx_criterion_state;

/* Call it at iteration 0, which resets it, and after each iteration. */
bool spx_criterion_met(spx_criterion *criterion, const spx_criterion_state *state);

/* Once met: writes the tests that decided, and returns whether they mean success (an absolute or
 * relative residual, or a count alone) and not giving up (divergence, stagnation or time). */
bool spx_criterion_verdict(const spx_criterion *criterion, char *line, size_t size);

#endif
