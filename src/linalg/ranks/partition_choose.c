/* The automatic partition. It prices the ranks' rows as they lie, and looks for better only where
 * even a perfect partition could repay the search and the move. */
#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "linalg/ranks/partition.h"
#include "linalg/ranks/shared.h"
#include "tune/partition/tally.h"

#include <math.h>

/* Beside its entries a row costs its loop, and its element of each vector. */
enum { ROW_LOAD = 3 };

/* A smaller share of a product's time is within the model's error. */
static const double LEAST_GAIN = 0.15;
static const double MOVE_PRODUCTS = 25;

typedef struct {
    spx_graph g;
    spx_parts parts;
    double products;
    int32_t *part, *best_part;
    spx_tally *tally;
    const char *best; /* the method, or NULL for the rows as they lie */
    double seconds, halo_share, imbalance;
} search;

static double part_cost(const spx_tally *t)
{
    return (double)(t->entries + ROW_LOAD * t->rows + 2 * (t->halo_entries + t->ghosts + t->sends));
}

static double slowest(const search *s)
{
    double most = 0;
    for (int p = 0; p < s->parts.count; p++) most = fmax(most, part_cost(&s->tally[p]));
    return most;
}

static spx_tally total_of(const search *s)
{
    spx_tally sum = {0};
    for (const spx_tally *t = s->tally; t < s->tally + s->parts.count; t++) {
        sum.rows += t->rows;
        sum.entries += t->entries;
        sum.halo_entries += t->halo_entries;
    }
    return sum;
}

/* Even cubes of a mesh in space, which is the least that a search can count on. */
static double hoped_for(const search *s)
{
    const spx_tally all = total_of(s);
    const double parts = s->parts.count, nodes = (double)all.rows / parts / s->g.node_size;
    const double surface = fmin(1, 6 * (1 - 1 / cbrt(parts)) / cbrt(nodes + 1));
    const double halo = fmin(surface / 3 * (double)all.entries, (double)all.halo_entries);
    spx_tally t = {.rows = all.rows / s->parts.count,
                   .entries = all.entries / s->parts.count,
                   .halo_entries = (int64_t)(halo / parts)};
    t.ghosts = t.sends = t.halo_rows = spx_min((int64_t)(surface * (double)t.rows), t.halo_entries);
    t.neighbours = spx_min(s->parts.count - 1, 2);
    return part_cost(&t);
}

static void note_best(search *s, const char *name)
{
    const spx_tally all = total_of(s);
    int64_t most = 0;
    for (int p = 0; p < s->parts.count; p++) most = spx_max(most, s->tally[p].entries);
    s->best = name;
    s->seconds = slowest(s);
    s->halo_share = (double)all.halo_entries / (double)spx_max(all.entries, 1);
    s->imbalance = all.entries ? (double)most * s->parts.count / (double)all.entries - 1 : 0;
}

/* Keeps the partition in `part` if its product takes less than this. */
static sprax_status consider(search *s, const char *name, double to_beat)
{
    SPX_TRY(spx_tally_estimate(&s->g, s->parts.count, s->part, s->tally));
    if (!(slowest(s) < to_beat)) return SPRAX_OK;
    note_best(s, name);
    int32_t *spare = s->best_part;
    s->best_part = s->part;
    s->part = spare;
    return SPRAX_OK;
}

static sprax_status try_method(search *s, spx_partition_method method, double to_beat)
{
    SPX_TRY(spx_partition_rows(&s->g, method, s->parts, s->part));
    return consider(s, spx_partition_name(method), to_beat);
}

/* The time that a product must come under for a change to pay. */
static double worthwhile(const search *s)
{
    const double move = s->best ? 0 : MOVE_PRODUCTS / s->products;
    return s->seconds * (1 - fmax(LEAST_GAIN, move));
}

static sprax_status search_methods(search *s)
{
    const double hope = hoped_for(s);
    bool whole;
    SPX_TRY(spx_graph_has_whole_nodes(&s->g, &whole));
    if (!whole) {
        for (int64_t i = 0; i < s->g.rows.local; i++) s->part[i] = s->g.rows.comm->rank;
        SPX_TRY(spx_graph_follow_leaders(&s->g, s->part));
        SPX_TRY(consider(s, "whole nodes", INFINITY));
    }
    if (hope < worthwhile(s)) SPX_TRY(try_method(s, SPX_BY_BALANCED, worthwhile(s)));
    if (hope < worthwhile(s)) SPX_TRY(try_method(s, SPX_BY_CLUSTERS, worthwhile(s)));
    return SPRAX_OK;
}

static sprax_status choose(search *s, const char *asked, sprax_distribution **better, char *why,
                           size_t why_size)
{
    SPX_TRY(spx_tally_ranks(&s->g, s->tally));
    note_best(s, NULL);
    const search before = *s;
    spx_partition_method method;
    if (!asked) {
        SPX_TRY(search_methods(s));
    } else {
        SPX_TRY(spx_partition_find(asked, &method));
        SPX_TRY(try_method(s, method, INFINITY));
    }
    if (s->best) SPX_TRY(sprax_distribution_by_owner(s->g.rows.map, s->best_part, better));
    if (*better && spx_extents_match(spx_extent_of(*better), s->g.rows))
        sprax_distribution_destroy(better);
    if (*better)
        spx_format(
            why, why_size,
            "%s: halos go from %.1f%% of the entries to about %.1f%%, and the imbalance from "
            "%.1f%% to %.1f%%",
            s->best, 100 * before.halo_share, 100 * s->halo_share, 100 * before.imbalance,
            100 * s->imbalance);
    else
        spx_format(why, why_size,
                   "as given: halos hold %.1f%% of the entries and the imbalance is %.1f%%%s",
                   100 * before.halo_share, 100 * before.imbalance,
                   asked ? "" : ", and no move is predicted to pay");
    return SPRAX_OK;
}

sprax_status spx_partition_choose(const sprax_matrix *a, const sprax_options *options,
                                  int64_t expected_products, int node_size,
                                  sprax_distribution **better, char *why, size_t why_size)
{
    *better = NULL;
    spx_format(why, why_size, "as given");
    if (!options) options = a->options;
    if (!spx_matrix_has_border(a) || a->rows.global != a->cols.global ||
        spx_option_is(options, SPX_OPTION_PARTITION, "off"))
        return SPRAX_OK;
    const int ranks = a->rows.comm->size;
    const bool automatic = spx_option_is(options, SPX_OPTION_PARTITION, "auto");
    search s = {.products = (double)spx_max(expected_products, 1)};
    sprax_matrix *copy = NULL;
    double *shares = NULL;
    sprax_status status = spx_matrix_graph(a, node_size, &s.g, &copy);
    if (status == SPRAX_OK) status = spx_partition_shares(ranks, NULL, &shares);
    if (status == SPRAX_OK) {
        s.g.row_load = ROW_LOAD;
        s.parts = (spx_parts){ranks, shares};
        s.part = spx_graph_new_marks(&s.g);
        s.best_part = spx_graph_new_marks(&s.g);
        s.tally = spx_alloc(ranks, sizeof *s.tally);
        status = s.part && s.best_part && s.tally
                     ? choose(&s, automatic ? NULL : spx_option_text(options, SPX_OPTION_PARTITION),
                              better, why, why_size)
                     : SPRAX_ERROR_MEMORY;
    }
    spx_free(s.part);
    spx_free(s.best_part);
    spx_free(s.tally);
    spx_free(shares);
    sprax_matrix_destroy(&copy);
    return status;
}
