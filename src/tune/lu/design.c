/* The runs of a calibration.
 *
 * Three grids get two runs each: a square one, a flat one, which shows the messages along rows, and
 * a tall one, which shows those along columns. A grid's two runs differ in block size, which parts
 * the third step's messages from its elements, and in order, which parts the second step's. */
#include "base/status.h"
#include "tune/lu/model.h"

#include <math.h>

/* At the usual order a rank's share is larger than most caches, and a run takes under a second. */
enum { LEAST_ORDER = 400, USUAL_ORDER = 3000 };

enum { SQUARE, FLAT, TALL };

static const struct {
    int grid, sixths, block;
} RUNS[SPRAX_LU_CALIBRATION_RUNS] = {{SQUARE, 6, 32}, {SQUARE, 4, 128}, {FLAT, 4, 32},
                                     {FLAT, 6, 128},  {TALL, 6, 48},    {TALL, 5, 96}};

sprax_status sprax_lu_plan_calibration(int ranks, int64_t order, const sprax_options *options,
                                       sprax_lu_layout *runs)
{
    if (!runs) return spx_fail_null("runs");
    if (ranks < 1) return sprax_fail(SPRAX_ERROR_INPUT, "there cannot be %d ranks", ranks);
    if (order == 0) order = 100 * (int64_t)(USUAL_ORDER * sqrt(fmax(1, ranks / 2.0)) / 100);
    if (order < LEAST_ORDER)
        return sprax_fail(SPRAX_ERROR_INPUT, "a calibration needs an order of at least %d",
                          LEAST_ORDER);
    spx_lu_wish wish;
    SPX_TRY(spx_lu_wish_from(order, options, &wish));
    const int side = (int)sqrt(ranks), thin = side < 4 ? 1 : side / 2;
    const int grids[][2] = {[SQUARE] = {side, side > 1 ? ranks / side : 1},
                            [FLAT] = {1, ranks},
                            [TALL] = {ranks / thin, thin}};
    for (int r = 0; r < SPRAX_LU_CALIBRATION_RUNS; r++) {
        runs[r] = wish.layout;
        runs[r].order = order * RUNS[r].sixths / 6;
        runs[r].block = RUNS[r].block;
        runs[r].p = grids[RUNS[r].grid][0];
        runs[r].q = grids[RUNS[r].grid][1];
    }
    return SPRAX_OK;
}
