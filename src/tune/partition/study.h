/* A comparison of partitions and formats, and the choice among them. */
#ifndef SPX_TUNE_PARTITION_STUDY_H
#define SPX_TUNE_PARTITION_STUDY_H

#include "tune/partition/layout.h"
#include "tune/profile.h"

#include <sprax/partition.h>

struct sprax_partition_study {
    int64_t rows, cols, entries, products;
    int parts, threads;
    char profile[SPX_NOTE_ROOM];
    int count;
    spx_layout layout[2 * SPX_PARTITION_METHODS];
    const spx_layout *best;
    spx_form best_form;
};

/* One product takes as long as its slowest part. */
double spx_layout_product(const spx_layout *layout, spx_form form);

/* The predicted seconds of the search, the move, the conversion and all the products. */
double spx_study_cost(const sprax_partition_study *study, const spx_layout *layout, spx_form form);
spx_form spx_study_cheapest_form(const sprax_partition_study *study, const spx_layout *layout);

/* Sets `best` and `best_form`. It fails where no format holds the matrix. */
sprax_status spx_study_choose(sprax_partition_study *study);

/* The format's name; for the planner's, that of the fullest part. */
const char *spx_layout_format(const spx_layout *layout, spx_form form);

sprax_status spx_study_render(const sprax_partition_study *study, sprax_rendering how,
                              spx_text *text);

#endif
