/* The library's own view of the models of LU's time. */
#ifndef SPX_TUNE_LU_MODEL_H
#define SPX_TUNE_LU_MODEL_H

#include "base/text.h"
#include "tune/profile.h"

#include <sprax/lu.h>

typedef enum {
    SPX_LU_REFINED,
    SPX_LU_PAPER,
    SPX_LU_GUIDE,
    SPX_LU_LAWN43,
    SPX_LU_KINDS
} spx_lu_kind;

enum { SPX_LU_PANEL, SPX_LU_SWAP, SPX_LU_ROW, SPX_LU_UPDATE };

/* Seconds a message, an element sent and an operation, as Jeannot names them; then the refined
 * model's own: an entry that a step passes over, and an element that a ring passes on. */
enum { SPX_LU_BETA, SPX_LU_ALPHA, SPX_LU_GAMMA, SPX_LU_DELTA, SPX_LU_EPSILON, SPX_LU_TERMS };

extern const char *const spx_lu_kind_names[SPX_LU_KINDS],
    *const spx_lu_step_names[SPRAX_LU_STEPS], *const spx_lu_term_names[SPX_LU_TERMS],
                                                  *const spx_lu_placement_names[2];

/* A number for each term of each part: what is counted, or the parameter that multiplies it. */
typedef struct {
    double of[SPRAX_LU_STEPS][SPX_LU_TERMS];
} spx_lu_table;

/* A model's parts are the four steps or, in a baseline, the whole. */
int spx_lu_parts(spx_lu_kind kind);
int spx_lu_terms(spx_lu_kind kind, int part);

/* layout.c */

int64_t spx_lu_panels(const sprax_lu_layout *layout);
sprax_status spx_lu_layout_check(const sprax_lu_layout *layout);
sprax_status spx_lu_grid_check(const sprax_lu_layout *layout, int ranks);

/* How many of n indices, in blocks dealt out in turn to `places`, the one at `place` gets. */
int64_t spx_lu_share(int64_t n, int block, int place, int places);

/* What the options ask for. The layout's block size and grid are 0 where they are open. */
typedef struct {
    spx_lu_kind kind;
    sprax_lu_layout layout;
    bool any_placement;
} spx_lu_wish;

sprax_status spx_lu_wish_from(int64_t order, const sprax_options *given, spx_lu_wish *wish);

/* counts.c: of the panels [first, end), or for the Users' Guide always of all. */
spx_lu_table spx_lu_count(const sprax_lu_model *model, spx_lu_kind kind,
                          const sprax_lu_layout *layout, int64_t first, int64_t end);

/* timings.c */

typedef struct {
    sprax_lu_layout layout;
    double seconds;
    int64_t lines; /* of `step`: one a panel, one for them all, or none */
    double (*step)[SPRAX_LU_STEPS];
} spx_lu_run;

struct sprax_lu_timings {
    int64_t count, room;
    spx_lu_run *runs;
    char source[SPX_NOTE_ROOM]; /* where the runs were timed */
};

/* Adds a run with no times yet. */
sprax_status spx_lu_timings_add(sprax_lu_timings *timings, const sprax_lu_layout *layout);

/* Adds a line to the last run. */
sprax_status spx_lu_timings_add_line(sprax_lu_timings *timings, const double *step);

/* Keeps that many runs. */
void spx_lu_timings_cut(sprax_lu_timings *timings, int64_t count);

/* The models. A parameter that the runs did not determine is NaN. */

enum { SPX_LU_FOLDS = 6 };

struct sprax_lu_model {
    spx_lu_table rates[SPX_LU_KINDS];
    double cache_bytes; /* a rank's rows of that size miss the cache half the time */
    /* For the error band: the refined model fitted without each share of the runs, and the standard
     * deviation of the runs about it, as a share of their times. */
    int folds;
    spx_lu_table fold[SPX_LU_FOLDS];
    double scatter;
    sprax_lu_timings runs;    /* with their totals alone */
    char path[SPX_PATH_ROOM]; /* of its profile, or "built-in" */
};

/* predict.c */

extern const sprax_lu_model spx_lu_built_in;

/* NaN where one of Jeannot's parameters is needed and unknown. The refined model's own then count
 * as 0, since the others were fitted without them. */
double spx_lu_seconds(const double *counts, const double *rates, double *known_sum);

sprax_lu_prediction spx_lu_predict(const sprax_lu_model *model, spx_lu_kind kind,
                                   const sprax_lu_layout *layout);

/* search.c */

enum { SPX_LU_LEADERS = 6, SPX_LU_BLOCKS = 18 };
extern const int spx_lu_blocks[SPX_LU_BLOCKS];

/* The fastest grids, each with its best block size. */
typedef struct {
    int ranks, count;
    sprax_lu_layout layout[SPX_LU_LEADERS];
    double seconds[SPX_LU_LEADERS];
    int64_t unknown; /* the grids whose time is not known, which come last */
} spx_lu_leaders;

sprax_status spx_lu_search(const sprax_lu_model *model, const spx_lu_wish *wish, int ranks,
                           spx_lu_leaders *leaders);

/* profile.c: members of an open JSON object, and the contents of a profile's file. */
void spx_lu_layout_render(const sprax_lu_layout *layout, spx_text *json);
void spx_lu_parameters_render(const sprax_lu_model *model, spx_text *json);
void spx_lu_profile_render(const sprax_lu_model *model, spx_text *json);

/* Refuses numbers that make no layout, and otherwise makes it. */
typedef struct {
    double n, nb, p, q, per_node;
    const char *placement; /* "" for the default */
} spx_lu_written_layout;

sprax_status spx_lu_layout_parse(spx_lu_written_layout written, sprax_lu_layout *layout);

#endif
