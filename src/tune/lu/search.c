/* The search for the best block size and grid. */
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/lu/model.h"

#include <math.h>

/* Multiples of 8, since BLAS kernels work in such strips and the model does not know that. */
const int spx_lu_blocks[SPX_LU_BLOCKS] = {8,   16,  24,  32,  40,  48,  64,  80,  96,
                                          112, 128, 160, 192, 224, 256, 320, 384, 512};

/* Grids with an unknown time come last, and in order of arrival. */
static bool is_faster(double seconds, double other)
{
    return !isnan(seconds) && !(other <= seconds);
}

static void enter(spx_lu_leaders *leaders, const sprax_lu_layout *layout, double seconds)
{
    int at = leaders->count;
    leaders->unknown += isnan(seconds) != 0;
    leaders->count += at < SPX_LU_LEADERS;
    for (; at > 0 && is_faster(seconds, leaders->seconds[at - 1]); at--) {
        if (at == SPX_LU_LEADERS) continue;
        leaders->layout[at] = leaders->layout[at - 1];
        leaders->seconds[at] = leaders->seconds[at - 1];
    }
    if (at == SPX_LU_LEADERS) return;
    leaders->layout[at] = *layout;
    leaders->seconds[at] = seconds;
}

static void try_blocks(const sprax_lu_model *model, spx_lu_kind kind, sprax_lu_layout layout,
                       spx_lu_leaders *leaders)
{
    const bool is_open = layout.block == 0;
    if (is_open) layout.block = 64; /* it stands where the model cannot tell them apart */
    sprax_lu_layout best = layout;
    double least = spx_lu_predict(model, kind, &layout).seconds;
    for (int b = 0; is_open && b < SPX_LU_BLOCKS; b++) {
        layout.block = spx_lu_blocks[b];
        const double seconds = spx_lu_predict(model, kind, &layout).seconds;
        if (is_faster(seconds, least)) best = layout, least = seconds;
    }
    enter(leaders, &best, least);
}

static sprax_status try_grid(const sprax_lu_model *model, const spx_lu_wish *wish, int p, int q,
                             spx_lu_leaders *leaders)
{
    sprax_lu_layout layout = wish->layout;
    layout.p = p, layout.q = q;
    try_blocks(model, wish->kind, layout, leaders);
    layout.placement = SPRAX_ROW_WISE;
    if (wish->any_placement) try_blocks(model, wish->kind, layout, leaders);
    return spx_poll_interrupt();
}

/* Every side up to 64, then in growing steps, and always `most`. */
static int next_side(int side, int most)
{
    const int next = side < 64 ? side + 1 : side + side / (side < 1024 ? 8 : 2);
    return side < most ? (int)spx_min(next, most) : most + 1;
}

sprax_status spx_lu_search(const sprax_lu_model *model, const spx_lu_wish *wish, int ranks,
                           spx_lu_leaders *leaders)
{
    const sprax_lu_layout *given = &wish->layout;
    if (ranks < 0 || ranks > 1 << 24)
        return sprax_fail(SPRAX_ERROR_INPUT, "there cannot be %d ranks", ranks);
    *leaders =
        (spx_lu_leaders){.ranks = ranks ? ranks : (int)spx_max(1, given->p * (int64_t)given->q)};
    for (int64_t r = 0; !ranks && !given->p && r < model->runs.count; r++) {
        const sprax_lu_layout *run = &model->runs.runs[r].layout;
        if (run->p * run->q > leaders->ranks) leaders->ranks = run->p * run->q;
    }
    ranks = leaders->ranks;
    SPX_TRY(spx_lu_grid_check(given, ranks));
    if (given->p) return try_grid(model, wish, given->p, given->q, leaders);
    for (int p = 1; p <= ranks; p = next_side(p, ranks))
        for (int q = 1; q <= ranks / p; q = next_side(q, ranks / p))
            SPX_TRY(try_grid(model, wish, p, q, leaders));
    return SPRAX_OK;
}

sprax_status sprax_lu_choose(const sprax_lu_model *model, int64_t order, int ranks,
                             const sprax_options *options, sprax_lu_layout *best, double *seconds)
{
    if (!model || !best) return spx_fail_null(model ? "best" : "model");
    spx_lu_wish wish;
    spx_lu_leaders leaders;
    SPX_TRY(spx_lu_wish_from(order, options, &wish));
    SPX_TRY(spx_lu_search(model, &wish, ranks, &leaders));
    wish.kind = SPX_LU_REFINED;
    if (leaders.unknown) SPX_TRY(spx_lu_search(&spx_lu_built_in, &wish, leaders.ranks, &leaders));
    *best = leaders.layout[0];
    if (seconds) *seconds = leaders.seconds[0];
    return SPRAX_OK;
}
