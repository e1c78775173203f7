/* The layout that tiles.c multiplies, and that tiling.c and panel.c build. */
#ifndef SPX_FORMAT_TILES_H
#define SPX_FORMAT_TILES_H

#include "format/census.h"
#include "kernel/tile_kernels.h"

typedef struct {
    int64_t begin, end; /* rows */
    int64_t slots;      /* the sums that it needs */
    int64_t *start;     /* of each tile's entries, and the end of the last */
    void *scale;        /* by slot, if there is one value a row */
    spx_indexed diagonal;
} spx_panel;

typedef struct {
    sprax_type type;
    const spx_tile_kernels *kernels;
    spx_tile_entries entries;
    int64_t width, tiles; /* of x as the panels read it */

    /* If x is packed: the columns that have entries, ascending, and their places. */
    spx_indexed columns;
    int32_t *place;
    void *packed;

    uint16_t *slot; /* of each row, if rows are packed */
    void *sums;     /* room for each part, which stays in cache from panel to panel */
    int64_t sums_stride;

    int parts;
    int64_t *first_panel; /* of each part, and the number of panels */
    spx_panel *panels;
} spx_tiles;

/* Fills `m`, which comes zeroed, and counts the bytes. After a failure, destroy it as usual. */
sprax_status spx_tiles_build(const sprax_csr *a, sprax_schedule *schedule, spx_tiles *m);

/* What building a panel reads. */
typedef struct {
    const sprax_csr *a;
    spx_census census;
    const uint16_t *row_degree;
    const int32_t *column_place; /* of every column; NULL if x is not packed */
} spx_tile_source;

/* Writes the panel whose rows are set, and its entries. False if memory runs out. */
bool spx_panel_build(const spx_tile_source *source, const spx_tiles *m, spx_panel *panel);

#endif
