/* Layouts: from options and files, and checked. */
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "tune/lu/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_BLOCK = 1 << 16, MOST_RANKS = 1 << 24 };

const char *const spx_lu_placement_names[2] = {"columns", "rows"};

int64_t spx_lu_panels(const sprax_lu_layout *layout)
{
    return (layout->order + layout->block - 1) / layout->block;
}

int64_t spx_lu_share(int64_t n, int block, int place, int places)
{
    const int64_t round = (int64_t)block * places, rest = n % round - (int64_t)place * block;
    return n / round * block + spx_min(block, spx_max(0, rest));
}

static sprax_status check_count(const char *name, double value, double most)
{
    if (value >= 1 && value <= most && value == floor(value)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "%s must be a whole number from 1 to %.0f, not %.15g",
                      name, most, value);
}

static sprax_status check_grid(double p, double q)
{
    SPX_TRY(check_count("the grid's P", p, MOST_RANKS));
    SPX_TRY(check_count("the grid's Q", q, MOST_RANKS));
    return check_count("the grid's P times Q", p * q, MOST_RANKS);
}

sprax_status spx_lu_layout_parse(spx_lu_written_layout w, sprax_lu_layout *layout)
{
    SPX_TRY(check_count("the order", w.n, SPRAX_MAX_DIMENSION));
    SPX_TRY(check_count("the block size", w.nb, LARGEST_BLOCK));
    SPX_TRY(check_grid(w.p, w.q));
    SPX_TRY(check_count("the ranks of a node", w.per_node, MOST_RANKS));
    const bool by_rows = strcmp(w.placement, spx_lu_placement_names[SPRAX_ROW_WISE]) == 0;
    if (!by_rows && w.placement[0] &&
        strcmp(w.placement, spx_lu_placement_names[SPRAX_COLUMN_WISE]) != 0)
        return sprax_fail(SPRAX_ERROR_INPUT, "the placement must be rows or columns, not '%.40s'",
                          w.placement);
    *layout = (sprax_lu_layout){(int64_t)w.n, (int)w.nb,       (int)w.p,
                                (int)w.q,     (int)w.per_node, (sprax_placement)by_rows};
    return SPRAX_OK;
}

sprax_status spx_lu_layout_check(const sprax_lu_layout *l)
{
    if (!l) return spx_fail_null("layout");
    const bool named = l->placement == SPRAX_ROW_WISE || l->placement == SPRAX_COLUMN_WISE;
    sprax_lu_layout same;
    return spx_lu_layout_parse((spx_lu_written_layout){(double)l->order, l->block, l->p, l->q,
                                                       l->per_node, named ? "" : "another"},
                               &same);
}

static sprax_status parse_grid(const char *text, sprax_lu_layout *layout)
{
    char *end = NULL;
    const long p = strtol(text, &end, 10);
    const char *cross = end + strspn(end, " ");
    const bool has_cross = end != text && (*cross == 'x' || *cross == 'X');
    const long q = has_cross ? strtol(cross + 1, &end, 10) : 0;
    if (!has_cross || end == cross + 1 || end[strspn(end, " ")])
        return sprax_fail(SPRAX_ERROR_INPUT, "a grid is written PxQ, as in 2x4, not '%.40s'", text);
    SPX_TRY(check_grid((double)p, (double)q));
    layout->p = (int)p;
    layout->q = (int)q;
    return SPRAX_OK;
}

sprax_status spx_lu_wish_from(int64_t order, const sprax_options *given, spx_lu_wish *wish)
{
    SPX_TRY(check_count("the order", (double)order, SPRAX_MAX_DIMENSION));
    sprax_options *options = NULL;
    SPX_TRY(sprax_options_create(given, &options));
    *wish = (spx_lu_wish){
        .layout = {.order = order,
                   .block = (int)spx_option_integer(options, SPX_OPTION_LU_BLOCK, 0),
                   .per_node = (int)spx_option_integer(options, SPX_OPTION_LU_PER_NODE, 1),
                   .placement = spx_option_is(options, SPX_OPTION_LU_PLACEMENT, "rows")}};
    wish->any_placement =
        wish->layout.per_node > 1 && spx_option_is(options, SPX_OPTION_LU_PLACEMENT, "auto");
    for (spx_lu_kind kind = 0; kind < SPX_LU_KINDS; kind++)
        if (spx_option_is(options, SPX_OPTION_LU_MODEL, spx_lu_kind_names[kind])) wish->kind = kind;
    sprax_status status = SPRAX_OK;
    if (!spx_option_is(options, SPX_OPTION_LU_GRID, "auto"))
        status = parse_grid(spx_option_text(options, SPX_OPTION_LU_GRID), &wish->layout);
    sprax_options_destroy(&options);
    return status;
}

sprax_status spx_lu_grid_check(const sprax_lu_layout *l, int ranks)
{
    if (l->p * l->q <= ranks) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "a %d x %d grid needs %d ranks, but there %s %d", l->p,
                      l->q, l->p * l->q, ranks == 1 ? "is" : "are", ranks);
}
