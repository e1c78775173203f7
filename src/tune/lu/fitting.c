/* From timed runs to parameters, by non-negative least squares for each step.
 *
 * Jeannot's model and the baselines take one equation a run, as in his paper. The refined model
 * takes one for each stretch of a run's panels, whose sizes differ and so tell its further terms
 * apart. Disturbances add variance in proportion to time, so every equation is divided by the
 * square root of its run's time. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/fit.h"
#include "tune/lu/model.h"

#include <math.h>
#include <string.h>

enum { STRETCHES = 8, ROUNDS = 6, MOST_RUNS = 1000 };

typedef struct {
    int64_t run;
    spx_lu_table counts;
    double seconds[SPRAX_LU_STEPS];
} equation;

typedef struct {
    const sprax_lu_timings *timings;
    sprax_lu_model *model;
    spx_lu_kind kind;
    int64_t count;
    equation *equations;
    int folds, left_out; /* the runs whose number is `left_out` modulo `folds`, unless it is -1 */
    /* One part's system, on the terms in use, with columns of unit length. */
    int64_t rows;
    int cols, term[SPX_LU_TERMS];
    double *a, *b, scale[SPX_LU_TERMS];
} fitting;

static sprax_status write_equations(fitting *f, spx_lu_kind kind)
{
    f->kind = kind;
    f->count = 0;
    for (int64_t r = 0; r < f->timings->count; r++) {
        const spx_lu_run *run = &f->timings->runs[r];
        const int64_t pieces = kind == SPX_LU_REFINED ? spx_min(run->lines, STRETCHES) : 1;
        for (int64_t i = 0; i < pieces; i++) {
            const int64_t first = run->lines * i / pieces, end = run->lines * (i + 1) / pieces;
            equation *e = &f->equations[f->count++];
            *e = (equation){.run = r,
                            .counts = spx_lu_count(f->model, kind, &run->layout, first,
                                                   pieces > 1 ? end : spx_lu_panels(&run->layout))};
            for (int64_t k = first; k < end; k++)
                for (int s = 0; s < SPRAX_LU_STEPS; s++)
                    e->seconds[s % spx_lu_parts(kind)] += run->step[k][s];
        }
    }
    return spx_poll_interrupt();
}

static void write_system(fitting *f, int part)
{
    f->rows = 0;
    memset(f->scale, 0, sizeof f->scale);
    for (const equation *e = f->equations; e < f->equations + f->count; e++) {
        if (e->run % f->folds == f->left_out) continue;
        const double noise = sqrt(f->timings->runs[e->run].seconds);
        double *row = f->a + f->rows * f->cols;
        for (int j = 0; j < f->cols; j++) {
            row[j] = e->counts.of[part][f->term[j]] / noise;
            f->scale[j] = hypot(f->scale[j], row[j]);
        }
        f->b[f->rows++] = e->seconds[part] / noise;
    }
    for (int64_t i = 0; i < f->rows * f->cols; i++)
        if (f->a[i] > 0) f->a[i] /= f->scale[i % f->cols];
}

static sprax_status is_determined(const fitting *f, int col, bool *determined)
{
    double unit[SPX_LU_TERMS] = {0};
    unit[col] = 1;
    return spx_fit_determines(f->rows, f->cols, f->a, unit, determined);
}

/* Jeannot's three, and each further term that the runs tell apart with an equation to spare. */
static sprax_status choose_terms(fitting *f, int part)
{
    f->cols = 0;
    for (int t = 0; t < spx_lu_terms(f->kind, part); t++) {
        f->term[f->cols++] = t;
        if (t < SPX_LU_DELTA) continue;
        bool determined = false;
        write_system(f, part);
        SPX_TRY(is_determined(f, f->cols - 1, &determined));
        if (!determined || f->rows <= f->cols) f->cols--;
    }
    write_system(f, part);
    return SPRAX_OK;
}

static sprax_status fit_part(fitting *f, int part, double *rates, double *misfit)
{
    double x[SPX_LU_TERMS];
    SPX_TRY(choose_terms(f, part));
    SPX_TRY(spx_fit_nonnegative(f->rows, f->cols, f->a, f->b, x));
    *misfit = 0;
    for (int64_t i = 0; i < f->rows; i++)
        *misfit += fabs(f->b[i] - spx_fit_value(f->cols, f->a + i * f->cols, x));
    for (int t = 0; t < spx_lu_terms(f->kind, part); t++) rates[t] = NAN;
    for (int j = 0; j < f->cols; j++) {
        bool determined = false;
        SPX_TRY(is_determined(f, j, &determined));
        if (determined) rates[f->term[j]] = x[j] / f->scale[j];
    }
    return SPRAX_OK;
}

static sprax_status fit_parts(fitting *f, spx_lu_table *rates)
{
    double misfit = 0;
    for (int part = 0; part < spx_lu_parts(f->kind); part++)
        SPX_TRY(fit_part(f, part, rates->of[part], &misfit));
    return SPRAX_OK;
}

/* The one parameter that is not a factor. It stays within the sizes that the runs had. */
static sprax_status find_cache(fitting *f)
{
    double least = INFINITY, largest = 0, best = 1 << 20, rates[SPX_LU_TERMS];
    for (int64_t r = 0; r < f->timings->count; r++) {
        const sprax_lu_layout *l = &f->timings->runs[r].layout;
        largest = fmax(largest, pow((double)l->order, 2) * sizeof(double) / l->p / l->q);
    }

    for (int power = 20; power <= 30 && exp2(power) <= largest; power++) {
        double misfit = 0;
        f->model->cache_bytes = exp2(power);
        SPX_TRY(write_equations(f, SPX_LU_REFINED));
        SPX_TRY(fit_part(f, SPX_LU_SWAP, rates, &misfit));
        if (misfit < least) least = misfit, best = exp2(power);
    }
    f->model->cache_bytes = best;
    return SPRAX_OK;
}

/* A step that cannot be fitted in full without a fold's runs keeps the values from all of them. */
static sprax_status fit_fold(fitting *f, const spx_lu_table *all, spx_lu_table *fold)
{
    SPX_TRY(fit_parts(f, fold));
    for (int s = 0; s < SPRAX_LU_STEPS; s++)
        for (int t = 0; t < SPX_LU_DELTA; t++)
            if (isnan(fold->of[s][t]) && !isnan(all->of[s][t]))
                memcpy(fold->of[s], all->of[s], sizeof all->of[s]);
    return SPRAX_OK;
}

static sprax_status cross_validate(fitting *f, sprax_lu_model *model)
{
    model->scatter = NAN;
    if (f->count <= SPX_LU_DELTA || f->timings->count < 3) return SPRAX_OK;
    model->folds = f->folds = (int)spx_min(f->timings->count, SPX_LU_FOLDS);
    for (f->left_out = 0; f->left_out < f->folds; f->left_out++)
        SPX_TRY(fit_fold(f, &model->rates[SPX_LU_REFINED], &model->fold[f->left_out]));

    double squares = 0, predicted = 0;
    for (int64_t r = 0; r < f->timings->count; r++) {
        const spx_lu_run *run = &f->timings->runs[r];
        const double seconds = spx_lu_predict(model, SPX_LU_REFINED, &run->layout).seconds;
        if (!isnan(seconds)) squares += pow(seconds / run->seconds - 1, 2), predicted++;
    }
    /* The sum of the steps has about three parameters' freedom to follow the runs. */
    if (predicted > 0) model->scatter = sqrt(squares / fmax(1, predicted - 3));
    return SPRAX_OK;
}

static sprax_status fit_model(fitting *f, sprax_lu_model *model)
{
    for (int64_t r = 0; r < f->timings->count; r++) {
        const spx_lu_run *run = &f->timings->runs[r];
        if (!run->lines)
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "run %lld has no times by step: a fit needs the columns panel, swap, "
                              "row and update",
                              (long long)r + 1);
        SPX_TRY(spx_lu_timings_add(&model->runs, &run->layout));
        model->runs.runs[r].seconds = run->seconds;
    }
    memcpy(model->runs.source, f->timings->source, sizeof model->runs.source);
    spx_format(model->path, sizeof model->path, "the fitted model");
    SPX_TRY(find_cache(f));
    for (int kind = SPX_LU_KINDS - 1; kind >= SPX_LU_REFINED; kind--)
        /* How much of a panel the refined model hides depends on its own parameters. */
        for (int round = 0; round < (kind == SPX_LU_REFINED ? ROUNDS : 1); round++) {
            SPX_TRY(write_equations(f, (spx_lu_kind)kind));
            SPX_TRY(fit_parts(f, &model->rates[kind]));
        }
    return cross_validate(f, model); /* on the refined model's equations, which came last */
}

sprax_status sprax_lu_model_fit(const sprax_lu_timings *timings, sprax_lu_model **model)
{
    if (!model) return spx_fail_null("model");
    *model = NULL;
    if (!timings) return spx_fail_null("timings");
    if (timings->count < 1 || timings->count > MOST_RUNS)
        return sprax_fail(SPRAX_ERROR_INPUT, "a fit takes 1 to %d runs, not %lld", MOST_RUNS,
                          (long long)timings->count);
    const int64_t most = timings->count * STRETCHES;
    fitting f = {.timings = timings, .folds = 1, .left_out = -1};
    f.equations = spx_alloc(most, sizeof *f.equations);
    f.a = spx_alloc(most, SPX_LU_TERMS * sizeof *f.a);
    f.b = spx_alloc(most, sizeof *f.b);
    *model = f.model = spx_alloc_zeroed(1, sizeof **model);
    const sprax_status status =
        f.equations && f.a && f.b && *model ? fit_model(&f, *model) : SPRAX_ERROR_MEMORY;
    spx_free(f.equations);
    spx_free(f.a);
    spx_free(f.b);
    if (status != SPRAX_OK) sprax_lu_model_destroy(model);
    return status;
}
