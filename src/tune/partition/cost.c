/* Mehrez and others (2018, equations 2 to 5) count a product's reads, writes, indirect accesses and
 * operations. That ignores padding, so ELL would always win, and caches, and the exchange. We count
 * those too, with the survey that the planner's model uses. */
#include "tune/partition/cost.h"

#include "base/parallel.h"
#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLE = 32768 };

/* Open MPI and MPICH send about this much at once, and more only when the receiver is ready. */
static const double EAGER_BYTES = 4096;

/* For each line and for each entry: reads, writes, indirect accesses and operations. */
static const struct {
    const char *name;
    double line[4], entry[4];
} FORMS[SPX_FORMS] = {{"auto", {0}, {0}},
                      {"csr", {3, 4, 2, 0}, {6, 3, 4, 2}},
                      {"ell", {2, 4, 1, 0}, {6, 3, 4, 2}},
                      {"coo", {0}, {6, 4, 6, 2}},
                      {"csc", {3, 3, 2, 0}, {6, 3, 5, 2}},
                      {"coo+columns", {0}, {6, 4, 6, 2}}};

const char *spx_form_name(spx_form form)
{
    return FORMS[form].name;
}

spx_piece spx_piece_of(const sprax_csr *a)
{
    spx_piece piece = {a->type, (double)a->rows, (double)a->cols, (double)spx_csr_entries(a),
                       .survey = {.parts = 1, .entry_share = 1, .row_share = 1}};
    if (piece.entries == 0) return piece;
    int64_t longest = 0, ragged = 0;
    for (int64_t i = 0, before = a->start[1]; i < a->rows; i++) {
        const int64_t length = a->start[i + 1] - a->start[i];
        longest = spx_max(longest, length);
        ragged += llabs(length - before);
        before = length;
    }
    piece.longest = (double)longest;
    piece.ragged = (double)ragged;
    piece.survey = spx_survey_pattern(a, false, SAMPLE);
    return piece;
}

static bool is_coo(spx_form form)
{
    return form == SPX_FORM_COO || form == SPX_FORM_COO_COLUMNS;
}

double spx_piece_bytes(const spx_piece *piece, spx_form form)
{
    const double size = (double)sprax_type_size(piece->type), index = sizeof(int32_t);
    const double vectors = (piece->lines + piece->across) * size;
    if (form == SPX_FORM_ELL) return vectors + piece->lines * piece->longest * (size + index);
    if (is_coo(form)) return vectors + piece->entries * (size + 2 * index);
    return vectors + piece->entries * (size + index) + piece->lines * sizeof(int64_t);
}

static double share_past(int level, double all_bytes, int threads)
{
    return spx_share_outside(all_bytes / threads, spx_cache_share(level, threads));
}

static double mispredicted(double surprises)
{
    return surprises * spx_share_outside(surprises, SPX_MEMORISED_BRANCHES);
}

void spx_count_piece(const spx_piece *piece, spx_form form, double all_bytes, spx_rank_work *work)
{
    const spx_pattern_survey *s = &piece->survey;
    const double lines = piece->lines * s->row_share, entries = piece->entries * s->entry_share;
    const double bytes = spx_piece_bytes(piece, form) * s->entry_share;
    const double streamed = share_past(2, all_bytes, s->parts);
    double *w = work->of;
    for (int kind = SPX_RANK_READS; kind <= SPX_RANK_OPERATIONS; kind++) {
        /* A complex product and sum are eight operations. */
        const bool complex_sums = kind == SPX_RANK_OPERATIONS && sprax_type_is_complex(piece->type);
        w[kind] += (FORMS[form].line[kind] * lines + FORMS[form].entry[kind] * entries) *
                   (complex_sums ? 4 : 1);
    }
    w[SPX_RANK_CALLS]++;
    w[SPX_RANK_THREADS] += log2(s->parts);
    if (form == SPX_FORM_ELL) {
        w[SPX_RANK_PADDING] += (piece->lines * piece->longest - piece->entries) / s->parts;
        w[SPX_RANK_SLOTS] += entries;
        w[SPX_RANK_RAGGED] += mispredicted(piece->ragged * s->surprises / s->parts);
        w[SPX_RANK_STRIDED_PAST_L3] += bytes * streamed;
    } else if (!is_coo(form)) {
        w[SPX_RANK_MISPREDICTIONS] += mispredicted(lines * s->surprises);
    }
    if (form == SPX_FORM_COO) w[SPX_RANK_WAITS] += fmax(0, entries - 2 * lines);
    if (spx_form_is_by_columns(form)) w[SPX_RANK_SCATTERS] += entries;
    w[SPX_RANK_BYTES_PAST_L2] += bytes * share_past(1, all_bytes, s->parts);
    w[SPX_RANK_BYTES_PAST_L3] += bytes * streamed;
    for (int level = 0; level < SPX_CACHE_LEVELS; level++)
        w[SPX_RANK_MISSES_L1 + level] += entries * s->locality.misses[level];
}

void spx_count_planned(double seconds, double all_bytes, int threads, spx_rank_work *work)
{
    const double streamed = share_past(2, all_bytes, threads);
    work->of[SPX_RANK_PLANNED] += 1e9 * seconds * (1 - streamed);
    work->of[SPX_RANK_PLANNED_STREAMED] += 1e9 * seconds * streamed;
}

/* By columns the traffic runs backwards, and what arrives is summed in a pass of its own. */
void spx_count_border(const spx_tally *t, spx_form form, sprax_type type, spx_rank_work *work)
{
    const double bytes = (double)(t->ghosts + t->sends) * (double)sprax_type_size(type);
    const double messages = fmax((double)t->neighbours, t->sends > 0);
    double *w = work->of;
    w[SPX_RANK_PACKED] +=
        (double)(spx_form_is_by_columns(form) ? 2 * t->sends : t->sends + t->halo_rows);
    w[SPX_RANK_MESSAGES] += messages;
    if (bytes > 2 * messages * EAGER_BYTES) w[SPX_RANK_LONG_MESSAGES] += messages;
    w[SPX_RANK_BYTES_EXCHANGED] += bytes;
}

double spx_rank_seconds(const spx_rates *rates, const spx_rank_work *work, int first, int end)
{
    double seconds = 0;
    for (int term = first; term < end; term++) seconds += rates->rank[term] * work->of[term];
    return seconds;
}

/* `scattered` is the share of its reads of x that follow no stream. */
static spx_piece typical_piece(sprax_type type, int64_t lines, int64_t across, int64_t entries,
                               double scattered)
{
    const int parts = spx_parts_for(entries);
    spx_piece piece = {type, (double)lines, (double)across, (double)entries,
                       .survey = {parts, 1.0 / parts, 1.0 / parts, .surprises = scattered}};
    for (int level = 0; level < SPX_CACHE_LEVELS; level++)
        piece.survey.locality.misses[level] =
            scattered * spx_share_outside(piece.across * (double)sprax_type_size(type),
                                          spx_cache_share(level, parts));
    return piece;
}

double spx_tally_seconds(const spx_rates *rates, const spx_tally *t, sprax_type type,
                         double *border_seconds)
{
    const spx_piece local = typical_piece(type, t->rows, t->rows, t->entries - t->halo_entries, 0);
    const spx_piece halo = typical_piece(type, t->halo_rows, t->ghosts, t->halo_entries, 0.5);
    const double bytes =
        spx_piece_bytes(&local, SPX_FORM_CSR) + spx_piece_bytes(&halo, SPX_FORM_CSR);
    spx_rank_work inside = {0}, border = {0};
    spx_count_piece(&local, SPX_FORM_CSR, bytes, &inside);
    if (t->halo_entries > 0) spx_count_piece(&halo, SPX_FORM_CSR, bytes, &border);
    spx_count_border(t, SPX_FORM_CSR, type, &border);
    *border_seconds = spx_rank_seconds(rates, &border, 0, SPX_FIRST_MOVE_TERM);
    return spx_rank_seconds(rates, &inside, 0, SPX_FIRST_MOVE_TERM);
}

double spx_move_seconds(const spx_rates *rates, int64_t entries, int parts)
{
    const double collective_calls = 50;
    return rates->rank[SPX_RANK_MOVED_ENTRIES] * (double)entries +
           rates->rank[SPX_RANK_MESSAGES] * collective_calls * log2(parts);
}

/* In units of moving an entry, which is work of the same kind. One rank runs S-GBNZ and METIS. */
double spx_search_seconds(const spx_rates *rates, spx_partition_method method, const spx_tally *all,
                          int parts)
{
    const double rows = (double)all->rows, entries = (double)all->entries;
    const double cut = 60 * fmin(rows, 2048 + 128.0 * parts) * log2(parts); /* of the cells */
    const double work = parts == 1                  ? 0
                        : method == SPX_BY_SGBNZ    ? 8 * rows
                        : method == SPX_BY_METIS    ? (2 * entries + 60 * rows) * log2(parts)
                        : method == SPX_BY_CLUSTERS ? (0.2 * entries + 5 * rows) / parts + cut
                        : method == SPX_BY_BALANCED ? 0.3 * rows / parts
                                                    : 0;
    return work * rates->rank[SPX_RANK_MOVED_ENTRIES];
}
