/* The runs of a calibration.
 *
 * Two are on one rank, where no message hides the arithmetic. Two are on a flat grid, which shows
 * the messages along rows, and two on grids with more rows. Each pair differs in block size, which
 * parts the third step's messages from its elements, and in order, which parts the second step's.
 */
#include "base/scalar.h"
#include "base/status.h"
#include "tune/lu/model.h"

#include <math.h>

/* At the usual order a rank's share is larger than most caches, and a run takes under a second. */
enum { LEAST_ORDER = 400, USUAL_ORDER = 3000, LARGEST_SINGLE = 4000 };

enum { SINGLE, FLAT, TALL, SQUARE };

static const struct {
    int grid, sixths, block;
} RUNS[SPRAX_LU_CALIBRATION_RUNS] = {{SINGLE, 6, 32}, {SINGLE, 4, 128}, {FLAT, 4, 32},
                                     {FLAT, 6, 128},  {TALL, 6, 48},    {SQUARE, 5, 96}};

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
    const int height = side > 1 ? side : ranks;
    const int grids[][2] = {[SINGLE] = {1, 1},
                            [FLAT] = {thin, ranks / thin},
                            [TALL] = {ranks / thin, thin},
                            [SQUARE] = {height, ranks / height}};
    for (int r = 0; r < SPRAX_LU_CALIBRATION_RUNS; r++) {
        runs[r] = wish.layout;
        runs[r].order =
            (RUNS[r].grid == SINGLE ? spx_min(order, LARGEST_SINGLE) : order) * RUNS[r].sixths / 6;
        runs[r].block = RUNS[r].block;
        runs[r].p = grids[RUNS[r].grid][0];
        runs[r].q = grids[RUNS[r].grid][1];
    }
    return SPRAX_OK;
}
