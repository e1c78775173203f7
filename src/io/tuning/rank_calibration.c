/* Fitting the model of products across ranks, on the ranks themselves: they then share the caches
 * and the memory as they will in use. */
#include "base/clock.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "io/report.h"
#include "io/tuning/calibration.h"
#include "linalg/ranks/timing.h"
#include "tune/median.h"
#include "tune/training.h"

#include <math.h>
#include <sprax/gallery.h>

enum { FOLDS = 4, PRODUCTS = 1000 };

/* A rank's entries, and what a study takes for each of them at most. */
static const double FEWEST = 2e3, MOST = 8e6, SECONDS_AN_ENTRY = 1e-6, BYTES_AN_ENTRY = 300;
static const double SECONDS_A_FORMAT = 0.006;

typedef struct {
    const sprax_comm *comm;
    sprax_options *options;
    int matrices;
    int64_t count;
    spx_rank_timing *seen; /* this rank's */
    spx_study_log log;
} session;

static sprax_status keep_log(session *s)
{
    spx_rank_timing *more = spx_resize(s->seen, s->count + s->log.count, sizeof *more);
    if (!more) return SPRAX_ERROR_MEMORY;
    s->seen = more;
    for (int k = 0; k < s->log.count; k++) {
        more[s->count] = s->log.timing[k];
        more[s->count++].matrix = s->matrices;
    }
    s->matrices++;
    return SPRAX_OK;
}

/* Methods with small halos and with large ones take turns. */
static sprax_status time_matrix(session *s, double entries)
{
    static const char *const methods[] = {"balanced", "clusters", "sgbnz", "clusters", "cyclic"};
    char spec[SPX_SPEC_ROOM];
    spx_training_spec(s->matrices, entries * s->comm->size, spec);
    sprax_matrix *a = NULL;
    SPX_TRY(sprax_gallery_shared(s->comm, spec, s->options, &a));
    const bool square = a->rows.global == a->cols.global;
    sprax_partition_request request = {.method = square ? methods[s->matrices % 5] : "balanced"};
    sprax_status status = SPRAX_OK;
    s->log.count = 0;
    for (int side = 0; side < 1 + s->matrices % 2 && status == SPRAX_OK; side++) {
        sprax_partition_study *study = NULL;
        request.by_columns = side;
        status = spx_partition_compare(a, &request, PRODUCTS, SECONDS_A_FORMAT, s->options, &s->log,
                                       &study);
        sprax_partition_study_destroy(&study);
    }
    sprax_matrix_destroy(&a);
    return status == SPRAX_OK ? keep_log(s) : status;
}

static sprax_status time_matrices(session *s, double seconds)
{
    const double deadline = spx_seconds() + seconds, golden = 0.6180339887;
    for (;;) {
        double affordable = fmin((deadline - spx_seconds()) / SECONDS_AN_ENTRY,
                                 spx_memory_available() / BYTES_AN_ENTRY / s->comm->size);
        SPX_TRY(sprax_comm_reduce(s->comm, SPRAX_MIN, 1, &affordable));
        if (affordable <= 0 && s->matrices >= FOLDS) return SPRAX_OK;
        const double entries = FEWEST * pow(MOST / FEWEST, fmod(0.3 + golden * s->matrices, 1));
        SPX_TRY(time_matrix(s, fmax(FEWEST, fmin(affordable, entries))));
    }
}

/* The median of |predicted / measured - 1| over the kernels' timings, each predicted by a fit that
 * left its matrix out; and the same for the rates as they were. */
static sprax_status validate(const spx_parcels *all, const spx_rates *prior, double median[2])
{
    const spx_rank_timing *seen = all->items;
    double *error = spx_alloc(2 * all->count, sizeof *error);
    if (!error) return SPRAX_ERROR_MEMORY;
    sprax_status status = SPRAX_OK;
    int count = 0;
    for (int fold = 0; fold < FOLDS && status == SPRAX_OK; fold++) {
        spx_rates rates = *prior;
        status = spx_rank_rates_fit(seen, all->count, FOLDS, fold, &rates);
        for (const spx_rank_timing *t = seen; t < seen + all->count; t++) {
            if (t->first != 0 || t->matrix % FOLDS != fold) continue;
            for (int k = 0; k < 2; k++)
                error[k * all->count + count] = fabs(
                    spx_rank_seconds(k ? prior : &rates, &t->work, 0, t->end) / t->seconds - 1);
            count++;
        }
    }
    for (int k = 0; k < 2; k++) median[k] = count ? spx_median(error + k * all->count, count) : NAN;
    spx_free(error);
    return status;
}

static void render(const session *s, const char *path, const spx_rates *rates,
                   const double median[2], sprax_rendering how, spx_text *text)
{
    if (how == SPRAX_AS_JSON) {
        spx_json_open(text, NULL, '{');
        spx_json_string(text, "profile", path);
        spx_json_integer(text, "ranks", s->comm->size);
        spx_json_integer(text, "matrices", s->matrices);
        spx_json_number(text, "median_error", median[0]);
        spx_json_number(text, "median_error_before", median[1]);
        spx_rank_rates_render(rates, "rates", text);
        spx_json_close(text, '}');
        return;
    }
    spx_text_add(
        text,
        "Wrote %s, fitted to %d matrices on %d rank%s.\nOn matrices left out of the fit, a "
        "rank's kernels are predicted within %.0f%% in the median; before, %.0f%%.\n",
        path, s->matrices, s->comm->size, s->comm->size == 1 ? "" : "s", 100 * median[0],
        100 * median[1]);
    if (s->comm->size == 1)
        spx_text_add(text,
                     "The rates of communication are unchanged: run under mpiexec to fit them.\n");
    for (int term = 0; term < SPX_RANK_TERM_COUNT; term++)
        spx_text_add(text, "  %-18s %10.4g ns\n", spx_rank_term_name(term),
                     1e9 * rates->rank[term]);
}

static sprax_status fit(const session *s, const spx_parcels *all, const char *path,
                        spx_rates *rates, sprax_rendering how, spx_text *account)
{
    double median[2];
    spx_text profile = {0};
    SPX_TRY(validate(all, rates, median));
    SPX_TRY(spx_rank_rates_fit(all->items, all->count, FOLDS, -1, rates));
    spx_profile_render(rates, spx_processor(), &profile);
    SPX_TRY(spx_report_write(&profile, path));
    render(s, path, rates, median, how, account);
    return SPRAX_OK;
}

static sprax_status calibrate(session *s, double seconds, const sprax_options *options,
                              sprax_rendering how, char **report)
{
    char path[SPX_PATH_ROOM];
    spx_rates rates;
    if (!report) return spx_fail_null("report");
    SPX_TRY(spx_check_timing(seconds));
    if (s->comm->rank == 0) SPX_TRY(spx_profile_open(options, path, &rates));
    SPX_TRY(sprax_options_create(options, &s->options));
    SPX_TRY(sprax_options_parse(s->options, "format=auto selector=model"));
    SPX_TRY(time_matrices(s, seconds));
    spx_parcels all;
    spx_text account = {0};
    SPX_TRY(spx_comm_gather(s->comm, 0, sizeof *s->seen, s->count, s->seen, &all));
    const sprax_status status =
        s->comm->rank == 0 ? fit(s, &all, path, &rates, how, &account) : SPRAX_OK;
    spx_parcels_free(&all);
    return status == SPRAX_OK ? spx_text_finish(&account, report) : status;
}

sprax_status sprax_calibrate_ranks(const sprax_comm *comm, double seconds,
                                   const sprax_options *options, sprax_rendering how, char **report)
{
    if (report) *report = NULL;
    if (!comm) return spx_fail_null("comm");
    spx_collective_begin(comm);
    session *s = spx_alloc_zeroed(1, sizeof *s);
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (s) {
        s->comm = comm;
        status = calibrate(s, seconds, options, how, report);
        sprax_options_destroy(&s->options);
        spx_free(s->seen);
    }
    spx_free(s);
    status = spx_collective_end(comm, status);
    if (status != SPRAX_OK && report) sprax_text_destroy(report);
    return status;
}
