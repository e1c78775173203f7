/* A partition, priced part by part in each form of the product. */
#ifndef SPX_TUNE_PARTITION_LAYOUT_H
#define SPX_TUNE_PARTITION_LAYOUT_H

#include "format/formats.h"
#include "tune/partition/cost.h"
#include "tune/partition/methods.h"

/* One form of the product. The arrays have a number for each part. */
typedef struct {
    bool wanted;
    double *predicted; /* infinite where the format cannot hold the part */
    double *measured;  /* NULL unless it was timed */
    double measured_product;
    double conversion; /* predicted seconds, on the slowest part */
} spx_priced_form;

typedef struct {
    spx_partition_method method;
    int parts;
    int64_t count;           /* of this rank's lines, as the caller has them, */
    int32_t *part;           /* and the part of each */
    double set_up;           /* predicted seconds to find the partition and move to it */
    int64_t longest, filled; /* the entries of the longest line, and the lines with any */
    spx_tally *tally;
    spx_priced_form form[SPX_FORMS];
    char planned[SPX_FORMAT_NAME_ROOM]; /* the planner's format for the fullest part */
} spx_layout;

/* The lines of a matrix whose parts each lie on one rank. `owner` marks the part that holds each
 * element of the vector that they multiply, ghosts included. */
typedef struct {
    const spx_graph *graph;
    const int32_t *part, *owner;
    const sprax_options *options;
    const spx_rates *rates;
    int64_t products;
} spx_pricing;

/* Fills in the tallies and the wanted forms. Where each rank has one part, own[form] receives the
 * work of this rank's. Collective. */
sprax_status spx_layout_price(const spx_pricing *pricing, spx_layout *layout, spx_rank_work *own);
void spx_layout_free(spx_layout *layout);

/* The part with the most entries, and the one with the largest of these times. */
int spx_layout_fullest(const spx_layout *layout);
int spx_layout_slowest(const spx_layout *layout, const double *seconds);

#endif
