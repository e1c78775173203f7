/* Choosing the ranks' rows, at the start of a solve or from measured times. It prices the rows as
 * they lie, and looks for better only where even a perfect partition could repay the search and the
 * move. Each candidate is priced in the format that the planner would then give it: a ragged part
 * of a stencil loses the formats that make the stencil fast. */
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/ranks/partition.h"
#include "linalg/ranks/shared.h"
#include "tune/partition/cost.h"
#include "tune/plan.h"

#include <math.h>

/* Beside its entries a row costs its loop, and its element of each vector. */
enum { ROW_LOAD = 3, WHY_ROOM = 320 };

/* A smaller share of a product's time is within the error of the model, or of a timing. */
static const double LEAST_GAIN = 0.1;

/* Preconditioners lose the links between ranks. We take a solve to need twice the products where a
 * quarter of the entries are in halos. */
static const double PRODUCTS_A_HALO_SHARE = 4;

/* Rows stay in long runs, or are picked one by one. */
typedef enum { IN_RUNS, RAGGED } texture;

typedef struct {
    const char *method; /* NULL for the rows as they lie */
    double seconds, halo_share, imbalance;
} verdict;

typedef struct {
    spx_graph g;
    const sprax_options *options;
    spx_rates rates;
    double products, halo_penalty;
    double *share, *slowness; /* of each rank; the model's seconds become its own by the second */
    double speed_up[2];       /* over CSR, of the planner's format for each texture */
    int32_t *part, *best_part;
    spx_tally *tally;
    verdict given, best;
    sprax_matrix *copy;
} search;

static int ranks_of(const search *s)
{
    return s->g.rows.comm->size;
}

static double part_seconds(const search *s, const spx_tally *t, texture how)
{
    double border;
    const double local = spx_tally_seconds(&s->rates, t, s->g.local->type, &border);
    return local / s->speed_up[how] + border;
}

static verdict judge(const search *s, const char *method, texture how)
{
    const spx_balance b = spx_balance_of(s->tally, ranks_of(s));
    verdict v = {method, 0, (double)b.sum.halo_entries / fmax(1, (double)b.sum.entries),
                 b.imbalance};
    for (int r = 0; r < ranks_of(s); r++)
        v.seconds = fmax(v.seconds, s->slowness[r] * part_seconds(s, &s->tally[r], how));
    return v;
}

static double burden(const search *s, verdict v)
{
    return v.seconds * (1 + s->halo_penalty * v.halo_share);
}

/* Cubes of a mesh in space, or the present halos if those are smaller, with loads that suit the
 * ranks: the least that a search can count on. */
static verdict hoped_for(const search *s, const spx_tally *all)
{
    const double ranks = ranks_of(s), nodes = (double)all->rows / ranks / s->g.node_size;
    const double surface = fmin(1, 6 * (1 - 1 / cbrt(ranks)) / cbrt(nodes + 1));
    const double halo_share = fmin(surface / 3, s->given.halo_share);
    spx_tally t = {all->rows / ranks_of(s), all->entries / ranks_of(s), .neighbours = 1};
    t.halo_entries = (int64_t)(halo_share * (double)t.entries);
    t.ghosts = t.sends = t.halo_rows =
        (int64_t)fmin(surface * (double)t.rows, (double)all->ghosts / ranks);
    double speed = 0;
    for (int r = 0; r < ranks_of(s); r++) speed += 1 / s->slowness[r];
    return (verdict){.seconds = part_seconds(s, &t, IN_RUNS) * ranks / speed, halo_share};
}

/* What a product must come under for a change to pay, after spending this much more to find it. */
static double worthwhile(const search *s, const spx_tally *all, double search_seconds)
{
    const double move = spx_move_seconds(&s->rates, all->entries / ranks_of(s), ranks_of(s));
    const double now = burden(s, s->best), outlay = search_seconds + (s->best.method ? 0 : move);
    return now - fmax(LEAST_GAIN * now, outlay / s->products);
}

/* Keeps the partition in `part` if it comes under `to_beat`. */
static sprax_status consider(search *s, const char *method, texture how, double to_beat)
{
    SPX_TRY(spx_tally_estimate(&s->g, ranks_of(s), s->part, s->tally));
    const verdict v = judge(s, method, how);
    if (!(burden(s, v) < to_beat)) return SPRAX_OK;
    int32_t *spare = s->best_part;
    s->best = v;
    s->best_part = s->part;
    s->part = spare;
    return SPRAX_OK;
}

static sprax_status try_method(search *s, spx_partition_method method, double to_beat)
{
    SPX_TRY(spx_partition_rows(&s->g, method, (spx_parts){ranks_of(s), s->share}, s->part));
    return consider(s, spx_partition_name(method), method <= SPX_BY_BALANCED ? IN_RUNS : RAGGED,
                    to_beat);
}

/* From the local parts as they are, which tell nothing where they are mostly halo. */
static sprax_status find_speed_ups(search *s)
{
    if (s->given.halo_share > 0.4) return SPRAX_OK;
    /* A plan for no products is CSR, which stands in for a format that this rank has pinned. */
    const bool pinned = !spx_option_is(s->options, SPX_OPTION_FORMAT, "auto");
    const int64_t products = pinned ? 0 : (int64_t)fmin(s->products, 500);
    double seconds[3] = {0, 0, 0}; /* for each texture, and as CSR */
    for (int k = 0; k < 3; k++) {
        const spx_plan_request request = {k < 2 ? products : 0, .keep_order = true,
                                          .options = s->options};
        spx_candidate choice;
        SPX_TRY(spx_plan_predict(s->g.local, &request, &s->rates, k == RAGGED, &choice));
        seconds[k] = choice.seconds;
    }
    SPX_TRY(sprax_comm_reduce(s->g.rows.comm, SPRAX_SUM, 3, seconds));
    for (int k = 0; k < 2 && seconds[k] > 0; k++) s->speed_up[k] = seconds[2] / seconds[k];
    return SPRAX_OK;
}

/* The marks are made only now, since a good distribution needs none. */
static sprax_status mark_as_given(search *s)
{
    if (!s->part) s->part = spx_graph_new_marks(&s->g);
    if (!s->best_part) s->best_part = spx_graph_new_marks(&s->g);
    if (!s->part || !s->best_part) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < s->g.rows.local; i++) s->part[i] = s->g.rows.comm->rank;
    return SPRAX_OK;
}

/* Candidates are priced from estimates, so the rows as they lie are too: errors then cancel. */
static sprax_status price_as_candidate(search *s)
{
    SPX_TRY(mark_as_given(s));
    SPX_TRY(spx_tally_estimate(&s->g, ranks_of(s), s->part, s->tally));
    s->best = judge(s, NULL, IN_RUNS);
    s->given.seconds = s->best.seconds;
    return SPRAX_OK;
}

static sprax_status join_nodes(search *s)
{
    bool whole;
    SPX_TRY(spx_graph_has_whole_nodes(&s->g, &whole));
    if (whole) return SPRAX_OK;
    SPX_TRY(mark_as_given(s));
    SPX_TRY(spx_graph_follow_leaders(&s->g, s->part));
    return consider(s, "whole nodes", IN_RUNS, INFINITY);
}

/* `tally` holds the ranks as they are. */
static sprax_status look_for_better(search *s, bool shift)
{
    const spx_tally all = spx_balance_of(s->tally, ranks_of(s)).sum;
    if (!(burden(s, hoped_for(s, &all)) < worthwhile(s, &all, 0))) return join_nodes(s);
    if (!shift) SPX_TRY(find_speed_ups(s));
    SPX_TRY(price_as_candidate(s));
    const double hope = burden(s, hoped_for(s, &all));
    SPX_TRY(join_nodes(s));
    if (shift && hope < worthwhile(s, &all, 0)) {
        SPX_TRY(spx_partition_shift(&s->g, (spx_parts){ranks_of(s), s->share}, s->part));
        SPX_TRY(consider(s, "shifted borders", IN_RUNS, worthwhile(s, &all, 0)));
    }
    const spx_partition_method methods[] = {SPX_BY_BALANCED, SPX_BY_CLUSTERS};
    for (int k = 0; k < 1 + s->g.square; k++)
        if (hope <
            worthwhile(s, &all, spx_search_seconds(&s->rates, methods[k], &all, ranks_of(s))))
            SPX_TRY(try_method(s, methods[k], worthwhile(s, &all, 0)));
    return SPRAX_OK;
}

static sprax_status open_search(const sprax_matrix *a, int node_size, search *s)
{
    char origin[SPX_NOTE_ROOM];
    SPX_TRY(spx_matrix_graph(a, node_size, &s->g, &s->copy));
    SPX_TRY(spx_shared_rates(a->rows.comm, s->options, &s->rates, origin));
    SPX_TRY(spx_partition_shares(ranks_of(s), NULL, &s->share));
    s->g.row_load = ROW_LOAD;
    s->tally = spx_alloc(ranks_of(s), sizeof *s->tally);
    s->slowness = spx_alloc(ranks_of(s), sizeof *s->slowness);
    if (!s->tally || !s->slowness) return SPRAX_ERROR_MEMORY;
    for (int r = 0; r < ranks_of(s); r++) s->slowness[r] = 1;
    s->speed_up[IN_RUNS] = s->speed_up[RAGGED] = 1;
    SPX_TRY(spx_tally_ranks(&s->g, s->tally));
    s->best = s->given = judge(s, NULL, IN_RUNS);
    return SPRAX_OK;
}

static sprax_status conclude(const search *s, sprax_distribution **better, char *why, size_t size)
{
    const verdict *from = &s->given, *to = &s->best;
    if (to->method) SPX_TRY(sprax_distribution_by_owner(s->g.rows.map, s->best_part, better));
    if (*better && spx_extents_match(spx_extent_of(*better), s->g.rows))
        sprax_distribution_destroy(better);
    if (*better)
        spx_format(why, size,
                   "%s: halos go from %.1f%% of the entries to about %.1f%%, the imbalance from "
                   "%.1f%% to %.1f%%, and a product is predicted to take %.2f of its time",
                   to->method, 100 * from->halo_share, 100 * to->halo_share, 100 * from->imbalance,
                   100 * to->imbalance, to->seconds / from->seconds);
    else
        spx_format(why, size,
                   "as given: halos hold %.1f%% of the entries, the imbalance is %.1f%%%s",
                   100 * from->halo_share, 100 * from->imbalance,
                   to->method ? "" : ", and no move is predicted to pay");
    return SPRAX_OK;
}

static void close_search(search *s)
{
    spx_free(s->part);
    spx_free(s->best_part);
    spx_free(s->tally);
    spx_free(s->share);
    spx_free(s->slowness);
    sprax_matrix_destroy(&s->copy);
}

static sprax_status follow_option(search *s)
{
    spx_partition_method method;
    if (spx_option_is(s->options, SPX_OPTION_PARTITION, "auto")) return look_for_better(s, false);
    SPX_TRY(spx_partition_find(spx_option_text(s->options, SPX_OPTION_PARTITION), &method));
    SPX_TRY(mark_as_given(s));
    return try_method(s, method, INFINITY);
}

sprax_status spx_partition_choose(const sprax_matrix *a, const sprax_options *options,
                                  int64_t expected_products, int node_size,
                                  sprax_distribution **better, char *why, size_t why_size)
{
    search s = {.options = options ? options : a->options,
                .products = fmax(1, (double)expected_products),
                .halo_penalty = PRODUCTS_A_HALO_SHARE};
    *better = NULL;
    spx_format(why, why_size, "as given");
    if (!spx_matrix_has_border(a) || a->rows.global != a->cols.global ||
        spx_option_is(s.options, SPX_OPTION_PARTITION, "off"))
        return SPRAX_OK;
    sprax_status status = open_search(a, node_size, &s);
    if (status == SPRAX_OK) status = follow_option(&s);
    if (status == SPRAX_OK) status = conclude(&s, better, why, why_size);
    close_search(&s);
    return status;
}

/* A rank with too few entries to time is taken to be as fast as the others are together. */
static sprax_status weigh_ranks(search *s, double own_seconds)
{
    const int ranks = ranks_of(s);
    SPX_TRY(find_speed_ups(s));
    for (int r = 0; r < ranks; r++) s->slowness[r] = r == s->g.rows.comm->rank ? own_seconds : 0;
    SPX_TRY(sprax_comm_reduce(s->g.rows.comm, SPRAX_SUM, ranks, s->slowness));
    const int64_t few = spx_balance_of(s->tally, ranks).most / 1000;
    double measured = 0, predicted = 0, speed = 0;
    for (int r = 0; r < ranks; r++) {
        spx_tally alone = s->tally[r];
        alone.neighbours = 0;
        const double seconds = part_seconds(s, &alone, IN_RUNS);
        if (alone.entries <= few) s->slowness[r] = 0;
        measured += s->slowness[r];
        predicted += s->slowness[r] > 0 ? seconds : 0;
        s->slowness[r] /= seconds;
    }
    for (int r = 0; r < ranks; r++) {
        if (!(s->slowness[r] > 0)) s->slowness[r] = measured > 0 ? measured / predicted : 1;
        speed += 1 / s->slowness[r];
    }
    for (int r = 0; r < ranks; r++) s->share[r] = 1 / (s->slowness[r] * speed);
    s->best = s->given = judge(s, NULL, IN_RUNS);
    return SPRAX_OK;
}

static sprax_status rebalance(const sprax_matrix *a, double rank_seconds, int node_size, search *s,
                              sprax_distribution **better, char *why)
{
    if (!better) return spx_fail_null("better");
    SPX_TRY(spx_matrix_need_entries(a, "rebalancing"));
    if (!(rank_seconds >= 0) || isinf(rank_seconds))
        return sprax_fail(SPRAX_ERROR_INPUT, "the time of rank %d is %g", a->rows.comm->rank,
                          rank_seconds);
    if (!spx_extent_is_shared(a->rows)) return SPRAX_OK;
    const double asked[] = {s->products, node_size};
    SPX_TRY(spx_ranks_check_bytes(a->rows.comm, sizeof asked, asked,
                                  "the products that are left, or the size of a node"));
    SPX_TRY(open_search(a, node_size, s));
    SPX_TRY(weigh_ranks(s, rank_seconds));
    SPX_TRY(look_for_better(s, true));
    return conclude(s, better, why, WHY_ROOM);
}

sprax_status sprax_matrix_rebalance(const sprax_matrix *a, double rank_seconds,
                                    int64_t products_left, int node_size,
                                    sprax_distribution **better, char **why)
{
    if (better) *better = NULL;
    if (why) *why = NULL;
    if (!a) return spx_fail_null("a");
    char line[WHY_ROOM] = "as given: one rank holds all the rows";
    search s = {.options = a->options, .products = fmax(1, (double)products_left)};
    const spx_scope outer = spx_matrix_begin(a);
    sprax_status status = rebalance(a, rank_seconds, node_size, &s, better, line);
    if (status == SPRAX_OK && why && !(*why = spx_duplicate_text(line)))
        status = SPRAX_ERROR_MEMORY;
    close_search(&s);
    status = spx_matrix_end(a, outer, status);
    if (status != SPRAX_OK && better) sprax_distribution_destroy(better);
    if (status != SPRAX_OK && why) sprax_text_destroy(why);
    return status;
}
