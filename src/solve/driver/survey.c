#include "solve/driver/survey.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "solve/driver/mirror.h"
#include "solve/precond/columns.h"
#include "solve/ranks/rows.h"
#include "solve/schur/schur.h"

#include <inttypes.h>
#include <math.h>

/* Past this size, symmetry is taken from a sample until a factorisation or a failure needs it
 * exactly. A wrong guess costs time, never a wrong answer. */
enum { MOST_ENTRIES_CHECKED = 200000, SAMPLED_ROWS = 600 };

typedef struct {
    const spx_survey_kernels *kernels;
    const sprax_csr *a, *halo;
    spx_row_tally *by_part;
} tallying;

static void tally_part(void *data, spx_part part)
{
    const tallying *job = data;
    job->by_part[part.index] = job->kernels->tally(job->a, job->halo, part.begin, part.end);
}

static void add_tally(const spx_row_tally *more, spx_row_tally *total)
{
    total->largest = fmaxl(total->largest, more->largest);
    total->smallest = fminl(total->smallest, more->smallest);
    total->hubs += more->hubs;
    total->positive += more->positive;
    total->negative += more->negative;
    total->coupled_positive += more->coupled_positive;
    total->coupled_negative += more->coupled_negative;
    total->zero_diagonal += more->zero_diagonal;
    total->dominant += more->dominant;
    total->faint += more->faint;
    total->balanced += more->balanced;
    total->zero_sum += more->zero_sum;
    total->repeated += more->repeated;
    total->leakage += more->leakage;
    total->off_diagonal += more->off_diagonal;
}

static spx_row_tally tally_parts(const sprax_csr *a, const sprax_csr *halo)
{
    spx_row_tally by_part[SPX_MAX_THREADS];
    by_part[0] = (spx_row_tally){.smallest = INFINITY};
    const int parts = spx_parts_for(spx_csr_entries(a));
    tallying job = {spx_kernels(&spx_survey_group, a->type), a, halo, by_part};
    spx_parallel_rows(parts, a->rows, a->start, tally_part, &job);
    for (int part = 1; part < parts; part++) add_tally(&by_part[part], &by_part[0]);
    return by_part[0];
}

sprax_status spx_tally_matrix(const sprax_matrix *a, spx_row_tally *tally)
{
    spx_parcels all;
    *tally = tally_parts(spx_local_csr(a), spx_halo_csr(a));
    if (!a->shared) return SPRAX_OK;
    SPX_TRY(spx_comm_gather(a->rows.comm, SPX_EVERY_RANK, sizeof *tally, 1, tally, &all));
    const spx_row_tally *by_rank = all.items;
    *tally = by_rank[0];
    for (int64_t r = 1; r < all.count; r++) add_tally(&by_rank[r], tally);
    spx_parcels_free(&all);
    return SPRAX_OK;
}

sprax_status spx_survey_confirm(const sprax_matrix *a, spx_survey *survey)
{
    if (!survey->sampled) return SPRAX_OK;
    spx_mirror exact;
    SPX_TRY(spx_find_mirror(a, 0, &exact));
    survey->mirror = exact;
    survey->sampled = false;
    return SPRAX_OK;
}

static sprax_status compare_columns(const sprax_matrix *a, spx_survey *survey)
{
    enum { UNEVEN = 100 };
    double spread = 0;
    void *inverse = spx_alloc(a->cols.local, sprax_type_size(a->type));
    if (!inverse) return SPRAX_ERROR_MEMORY;
    const sprax_status status = spx_invert_column_norms(a, inverse, &spread);
    survey->uneven_columns = spread > UNEVEN;
    spx_free(inverse);
    return status;
}

sprax_status spx_survey_matrix(const sprax_matrix *a, spx_survey *survey)
{
    const sprax_csr *csr = spx_local_csr(a);
    *survey = (spx_survey){.has_entries = csr != NULL,
                           .square = a->rows.global == a->cols.global,
                           .shared = spx_extent_is_shared(a->rows),
                           .rows = a->rows.global,
                           .entries = a->entry_count};
    if (spx_extent_is_shared(a->rows) != spx_extent_is_shared(a->cols))
        return sprax_fail(SPRAX_ERROR_INPUT, "a system's rows and columns must both be shared out, "
                                             "or neither: use sprax_matrix_redistribute");
    if (survey->square && !spx_extents_match(a->rows, a->cols))
        return sprax_fail(SPRAX_ERROR_INPUT, "a square system needs its rows and columns on one "
                                             "distribution: use sprax_matrix_redistribute");
    if (!csr) {
        const bool hermitian = a->free_form.is_hermitian;
        survey->mirror = (spx_mirror){hermitian && !sprax_type_is_complex(a->type), hermitian};
        return SPRAX_OK;
    }
    SPX_TRY(spx_tally_matrix(a, &survey->tally));
    if (a->rows.global > a->cols.global) return compare_columns(a, survey);
    survey->sampled = survey->square;
    if (!survey->square || survey->entries <= MOST_ENTRIES_CHECKED)
        return spx_survey_confirm(a, survey);
    SPX_TRY(spx_find_mirror(a, survey->rows / SAMPLED_ROWS | 1, &survey->mirror));
    survey->sampled = survey->mirror.symmetric || survey->mirror.hermitian;
    return SPRAX_OK;
}

static bool has_one_sign(const spx_survey *survey)
{
    return spx_survey_full_diagonal(survey) && spx_survey_signs_agree(survey);
}

sprax_status spx_survey_constraints(const sprax_matrix *a, spx_survey *survey)
{
    /* A diagonal of one sign hides constraints only where it is faint, or if A is partly skew. */
    const bool mirrored = survey->mirror.symmetric || survey->mirror.hermitian;
    if (!survey->has_entries || !survey->square) return SPRAX_OK;
    bool possible = !has_one_sign(survey) || survey->tally.faint > 0 ||
                    (!mirrored && spx_sample_is_skew(spx_local_csr(a)));
    SPX_TRY(spx_comm_any(a->rows.comm, &possible));
    return possible ? spx_is_saddle_point(a, &survey->saddle) : SPRAX_OK;
}

bool spx_rows_differ_widely(const spx_row_tally *tally)
{
    enum { WIDE = 1000 };
    return tally->largest > WIDE * tally->smallest;
}

bool spx_survey_full_diagonal(const spx_survey *survey)
{
    return survey->has_entries && survey->square && survey->tally.zero_diagonal == 0;
}

bool spx_survey_signs_agree(const spx_survey *survey)
{
    return survey->tally.coupled_positive == 0 || survey->tally.coupled_negative == 0;
}

bool spx_survey_floats(const spx_survey *survey)
{
    return survey->has_entries && survey->mirror.hermitian && survey->rows > 0 &&
           survey->tally.zero_sum == survey->rows;
}

bool spx_surveys_alike(const spx_survey *a, const spx_survey *b)
{
    return a->has_entries == b->has_entries && a->square == b->square && a->rows == b->rows &&
           a->saddle == b->saddle && a->mirror.symmetric == b->mirror.symmetric &&
           a->mirror.hermitian == b->mirror.hermitian &&
           spx_survey_full_diagonal(a) == spx_survey_full_diagonal(b) &&
           has_one_sign(a) == has_one_sign(b);
}

static const char *symmetry_of(const spx_survey *survey)
{
    if (!survey->square) return "rectangular";
    if (survey->mirror.hermitian) return survey->mirror.symmetric ? "symmetric" : "Hermitian";
    if (survey->mirror.symmetric) return "complex symmetric";
    return survey->has_entries ? "unsymmetric" : "not declared Hermitian";
}

static void render_words(const spx_survey *survey, spx_text *text)
{
    const spx_row_tally *tally = &survey->tally;
    const double percent = 100 / fmax(1, (double)survey->rows);
    spx_text_add(text, "The %s is %s%s", survey->has_entries ? "matrix" : "operator",
                 symmetry_of(survey), survey->sampled ? " in a sample of its rows" : "");
    if (survey->has_entries && survey->square) {
        spx_text_add(text,
                     ". Its diagonal has %" PRId64 " positive, %" PRId64 " negative and %" PRId64
                     " zero entries; %.0f%% of the rows are diagonally dominant, and %.0f%% sum to "
                     "about zero",
                     tally->positive, tally->negative, tally->zero_diagonal,
                     percent * (double)tally->dominant, percent * (double)tally->balanced);
        if (survey->saddle) spx_text_add(text, ". Some rows look like constraints");
        if (spx_rows_differ_widely(tally))
            spx_text_add(text,
                         ". Rows differ in scale by %.1Le, so the equilibrated residual must meet "
                         "the tolerance too",
                         tally->largest / tally->smallest);
    }
    spx_text_add(text, ".\n");
}

void spx_survey_render(const spx_survey *survey, sprax_rendering how, spx_text *text)
{
    const spx_row_tally *tally = &survey->tally;
    if (how == SPRAX_AS_TEXT) {
        render_words(survey, text);
        return;
    }
    spx_json_string(text, "symmetry", symmetry_of(survey));
    spx_json_bool(text, "symmetry_sampled", survey->sampled);
    if (!survey->has_entries || !survey->square) return;
    spx_json_bool(text, "looks_constrained", survey->saddle);
    spx_json_integer(text, "positive_diagonal", tally->positive);
    spx_json_integer(text, "negative_diagonal", tally->negative);
    spx_json_integer(text, "zero_diagonal", tally->zero_diagonal);
    spx_json_integer(text, "dominant_rows", tally->dominant);
    spx_json_integer(text, "balanced_rows", tally->balanced);
    spx_json_number(text, "row_scale_ratio", (double)(tally->largest / tally->smallest));
}
