/* What each step of PDGETRF sends and computes, panel by panel (Jeannot 2007). His count for the
 * first step is not in the slides; this one follows ScaLAPACK's pdgetf2.f.
 *
 * The refined model departs from his in six ways:
 *   - A step takes as long as its fullest rank, whose share is whole blocks, not an even share.
 *   - Each step also pays for the entries that it passes over. The update reads and writes each
 *     entry once for 2 NB operations, so its rate is NB / (NB + delta / 2 gamma) of the peak.
 *   - Every swap involves the panel's row of the grid, so P does not divide that work; and it pays
 *     more for the share of the rows that has left the cache.
 *   - Where few columns remain, PDTRSM gathers the row of U on one column of the grid.
 *   - For blocks wider than 32 the PBLAS broadcast by rings, which are longer than his trees.
 *   - While a panel travels round its ring, the next one is already being factorised.
 *
 * The Users' Guide's formula is as recalled, with fitted constants. */
#include "base/scalar.h"
#include "tune/lu/model.h"

#include <math.h>

/* More panels than this are sampled, which keeps a search's cost independent of the order. */
enum { MOST_PANELS = 512 };

enum { WIDEST_WITHOUT_RINGS = 32 }; /* PBLAS's pilaenv.f */

const char *const spx_lu_kind_names[SPX_LU_KINDS] = {"refined", "paper", "guide", "lawn43"};
const char *const spx_lu_step_names[SPRAX_LU_STEPS] = {"panel", "swap", "row", "update"};
const char *const spx_lu_term_names[SPX_LU_TERMS] = {"beta", "alpha", "gamma", "delta", "epsilon"};

int spx_lu_parts(spx_lu_kind kind)
{
    return kind == SPX_LU_REFINED || kind == SPX_LU_PAPER ? SPRAX_LU_STEPS : 1;
}

int spx_lu_terms(spx_lu_kind kind, int part)
{
    if (kind != SPX_LU_REFINED) return SPX_LU_DELTA;
    return part >= SPX_LU_ROW ? SPX_LU_TERMS : SPX_LU_EPSILON;
}

typedef struct {
    sprax_lu_layout layout;
    const sprax_lu_model *model;
    double p, q;      /* the sides, with a node counted as one */
    double lp, lq, f; /* log2 p, log2 q and (p - 1) / p */
} grid;

/* For each of a panel's w columns: a search, a swap and a broadcast. Then the list of pivots. */
static double pivot_messages(const grid *g, double w)
{
    return w * (2 * g->lp + g->f) + g->lq;
}

static double pivot_elements(const grid *g, double w)
{
    return g->lp * w * (w + 3) / 2 + g->f * w * w + g->lq * w;
}

/* A panel of width w and height m, with r rows and columns beyond it. */
static spx_lu_table paper_panel(const grid *g, double w, double m)
{
    const double p = g->layout.p, q = g->layout.q, lp = g->lp, lq = g->lq, f = g->f;
    const double r = m - w, s = ceil(((double)g->layout.order - w) / q);
    return (spx_lu_table){{
        {pivot_messages(g, w), pivot_elements(g, w), w * w * ceil(m / p) - w * w * w / (3 * p)},
        {f * w, f * w * s, w * s / p},
        {lq, lq * w * w, w * w * ceil(r / q)},
        {lp + lq, w * (lp * ceil(m / q) + lq * ceil(r / p)), 2 * w * ceil(r / p) * ceil(r / q)},
    }};
}

static double fullest(const grid *g, double n, int places)
{
    return (double)spx_lu_share((int64_t)n, g->layout.block, 0, places);
}

/* PBLAS's pdtrsm_.c compares the volumes that its two methods would send. */
static bool gathers_row(const grid *g, double w, double r, double cols)
{
    const double down = g->layout.p > 1, across = g->layout.q > 1;
    return w * (across * w / 2 + down * cols) > 2 * r * (down * w + across);
}

/* What rings pass on beyond what trees would. The one along a row is split in two. */
static double ring_elements(const grid *g, double w, double rows, double cols)
{
    if (w <= WIDEST_WITHOUT_RINGS) return 0;
    const double along_row = g->q > 1 ? fmax(0, g->q / 2 - g->lq) : 0;
    return w * (along_row * rows + fmax(0, g->p - 1 - g->lp) * cols);
}

/* Keeps the share of a panel's work that is left once the panel before it has reached the far ends
 * of the ring. Some is always kept, so that a fit still sees it. */
static void hide_panel(const grid *g, double elements, double *counts)
{
    const spx_lu_table *rates = &g->model->rates[SPX_LU_REFINED];
    const double lag = (floor(g->q / 2) - 1) * elements * rates->of[SPX_LU_UPDATE][SPX_LU_ALPHA];
    if (!(lag > 0)) return;
    const double seconds = spx_lu_seconds(counts, rates->of[SPX_LU_PANEL], NULL);
    for (int t = 0; t < SPX_LU_TERMS && seconds > 0; t++)
        counts[t] *= fmax(0.05, 1 - lag / seconds);
}

static spx_lu_table refined_panel(const grid *g, double w, double m)
{
    const int p = g->layout.p, q = g->layout.q;
    const double r = m - w, height = fullest(g, m, p), rows = fullest(g, r, p);
    const double cols = fullest(g, r, q), s = fullest(g, (double)g->layout.order - w, q);
    const double bytes = height * s * sizeof(double),
                 missed = bytes / (bytes + g->model->cache_bytes);
    const double gathered = gathers_row(g, w, r, cols), solved = gathered ? r : cols;
    const double lp = r > 0 ? g->lp : 0, lq = r > 0 ? g->lq : 0, f = g->f;
    spx_lu_table counts = {{
        {pivot_messages(g, w), pivot_elements(g, w), w * w * (height - w / (3 * p)), w * height},
        {f * w, f * w * s, w * s, w * s * missed},
        {lq, lq * w * w, w * w * solved, w * solved, gathered * (g->q - 1) * w * r},
        {lp + lq, w * (lp * cols + lq * rows), 2 * w * rows * cols, rows * cols,
         ring_elements(g, w, rows, cols)},
    }};
    hide_panel(g, w * height, counts.of[SPX_LU_PANEL]);
    return counts;
}

static spx_lu_table users_guide(const sprax_lu_layout *layout)
{
    const double n = (double)layout->order, p = (double)layout->p * layout->q;
    return (spx_lu_table){
        {{n * (6 + log2(p)), (3 + log2(p) / 4) * n * n / sqrt(p), 2 * n * n * n / (3 * p)}}};
}

spx_lu_table spx_lu_count(const sprax_lu_model *model, spx_lu_kind kind,
                          const sprax_lu_layout *layout, int64_t first, int64_t end)
{
    if (kind == SPX_LU_GUIDE) return users_guide(layout);
    const bool by_rows = layout->placement == SPRAX_ROW_WISE;
    const double p = fmax(1, (double)layout->p / (by_rows ? layout->per_node : 1));
    const double q = fmax(1, (double)layout->q / (by_rows ? 1 : layout->per_node));
    const grid g = {*layout, model, p, q, log2(p), log2(q), (p - 1) / p};
    const int64_t samples = spx_min(end - first, MOST_PANELS);
    spx_lu_table sum = {0};
    for (int64_t i = 0; i < samples; i++) {
        const int64_t from = first + (end - first) * i / samples;
        const int64_t span = first + (end - first) * (i + 1) / samples - from;
        const int64_t k = from + (span - 1 + i % 2) / 2;
        const double m = (double)(layout->order - k * layout->block), w = fmin(m, layout->block);
        const spx_lu_table one = (kind == SPX_LU_REFINED ? refined_panel : paper_panel)(&g, w, m);
        for (int step = 0; step < SPRAX_LU_STEPS; step++)
            for (int t = 0; t < SPX_LU_TERMS; t++)
                sum.of[kind == SPX_LU_LAWN43 ? 0 : step][t] += (double)span * one.of[step][t];
    }
    return sum;
}
