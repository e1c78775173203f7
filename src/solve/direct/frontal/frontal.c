/* The multifrontal method (Duff and Reid 1983, 1984): L D L^H or L D L^T for a symmetric matrix,
 * definite or not, and L D U on the pattern of A + A^T for any other.
 *
 * SuiteSparse has no symmetric indefinite factorisation, none of its square ones gets past a zero
 * pivot, and none can be interrupted. Here a null pivot drops one unknown and one equation, so the
 * factors solve a consistent singular system. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "kernel/vector_kernels.h"
#include "solve/direct/frontal/numeric.h"
#include "solve/direct/matching.h"

typedef struct {
    sprax_type type;
    int32_t n;
    spx_fill_graph graph; /* until the first factorisation */
    spx_frontal_plan plan;
    spx_frontal_factors factors;
    spx_substitution substitution; /* all but what one solve sets */
} frontal;

static void destroy(void *self)
{
    frontal *f = self;
    spx_fill_graph_free(&f->graph);
    spx_tree_free(&f->plan.tree);
    spx_free(f->plan.row_order);
    spx_free(f->plan.row_place);
    spx_frontal_factors_free(&f->factors);
    spx_free(f->substitution.work);
    spx_free(f);
}

static sprax_status match_if_needed(const sprax_csr *a, spx_frontal_plan *plan)
{
    spx_diagonal_state diagonal;
    SPX_TRY(spx_inspect_diagonal(a, &diagonal));
    if (diagonal != SPX_GAPS_TO_MATCH && diagonal != SPX_HOLLOW) return SPRAX_OK;
    plan->row_order = spx_alloc(a->rows, sizeof *plan->row_order);
    plan->row_place = spx_alloc(a->rows, sizeof *plan->row_place);
    if (!plan->row_order || !plan->row_place) return SPRAX_ERROR_MEMORY;
    return spx_match_rows(a, plan->row_order, NULL, NULL);
}

/* Turns the matching's order of the rows into their order of elimination. */
static void follow_tree(int32_t n, spx_frontal_plan *plan)
{
    for (int32_t j = 0; j < n; j++) plan->row_place[plan->row_order[j]] = plan->tree.place[j];
    for (int32_t i = 0; i < n; i++) plan->row_order[plan->row_place[i]] = i;
}

static sprax_status analyse(const spx_system *system, void **self, spx_direct_cost *cost)
{
    const sprax_csr *a = &system->a;
    frontal *f = *self = spx_alloc_zeroed(1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    spx_frontal_plan *plan = &f->plan;
    f->type = a->type;
    f->n = (int32_t)a->rows;
    plan->kind = system->hermitian   ? SPX_HERMITIAN
                 : system->symmetric ? SPX_SYMMETRIC
                                     : SPX_GENERAL;
    if (plan->kind == SPX_GENERAL) SPX_TRY(match_if_needed(a, plan));
    SPX_TRY(spx_fill_graph_create(a, plan->row_order, &f->graph));

    const double factors = plan->kind == SPX_GENERAL ? 2 : 1;
    const double weight = factors * spx_operation_weight(a->type);
    spx_elimination steps;
    sprax_status status = spx_elimination_plan(&f->graph, weight, system->most_operations, &steps);
    if (status == SPRAX_OK) status = spx_tree_create(f->n, &steps, &plan->tree);
    plan->operations = cost->operations = weight * steps.operations;
    spx_elimination_free(&steps);
    SPX_TRY(status);
    if (plan->row_order) follow_tree(f->n, plan);
    const double front = plan->tree.largest_front * plan->tree.largest_front;
    cost->bytes =
        (factors * (1.2 * plan->tree.entries + front) + front) * (double)sprax_type_size(a->type);
    return SPRAX_OK;
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    const double harmless_growth = 1e7;
    frontal *f = self;
    if (!f->plan.tree.rest) SPX_TRY(spx_tree_list_rest(&f->graph, &f->plan.tree));
    spx_fill_graph_free(&f->graph);
    spx_frontal_factors_free(&f->factors);
    SPX_TRY(spx_frontal_factorise(&f->plan, system, &f->factors));
    spx_substitution *s = &f->substitution;
    spx_free(s->work);
    *s = (spx_substitution){.kind = f->plan.kind,
                            .fronts = f->factors.front,
                            .count = f->plan.tree.count,
                            .steps = f->n,
                            .largest_front = f->factors.largest_front,
                            .parts = f->factors.parts,
                            .owner = f->factors.owner};
    s->work = spx_alloc_zeroed(spx_substitution_work(s, s->parts), sprax_type_size(f->type));
    *report = (spx_factor_report){
        .how = f->plan.kind == SPX_GENERAL ? "multifrontal LU" : "multifrontal LDL",
        .entries = f->factors.entries,
        .singular = system->shift > 0 || spx_pivot_is_noise(system, f->factors.least_pivot),
        .doubtful = f->factors.largest_entry > harmless_growth};
    return s->work ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    const frontal *f = self;
    const spx_front_kernels *kernels = spx_kernels(&spx_front_group, f->type);
    const spx_vector_kernels *vector = spx_kernels(&spx_vector_group, f->type);
    const int32_t *cols = f->plan.tree.order, *rows = f->plan.row_order ? f->plan.row_order : cols;
    const bool transpose = adjoint && f->plan.kind != SPX_HERMITIAN;
    vector->gather(f->n, transpose ? cols : rows, b, x);
    if (transpose) spx_conjugate_in_place(f->type, f->n, x);
    spx_substitution job = f->substitution;
    job.transpose = transpose;
    job.b = x;
    job.x = b;
    kernels->solve(&job);
    if (transpose) spx_conjugate_in_place(f->type, f->n, b);
    vector->scatter(f->n, transpose ? rows : cols, b, x);
    return SPRAX_OK;
}

typedef struct {
    const frontal *f;
    const spx_front_kernels *kernels;
    bool transpose;
    int64_t count, width; /* columns in all, and in a bundle */
    double *x, *work;     /* 2 n bundles and a front's for each part */
} bundling;

enum { BUNDLE_REALS = SPX_FRONT_BUNDLE / sizeof(double) };

static int64_t bundle_work(const frontal *f)
{
    return BUNDLE_REALS * (2 * (int64_t)f->n + f->factors.largest_front);
}

/* Copies between the columns from `first` and one bundle a step. Missing columns become zeros. */
static void move_bundles(const bundling *job, int64_t first, const int32_t *order, bool inward,
                         double *bundles)
{
    const int64_t n = job->f->n, reals = BUNDLE_REALS / job->width;
    for (int64_t step = 0; step < n; step++, bundles += BUNDLE_REALS)
        for (int64_t lane = 0; lane < BUNDLE_REALS; lane++) {
            const int64_t column = first + (reals == 2 ? lane / 2 : lane);
            const int64_t at = (column * n + order[step]) * reals + (lane & (reals - 1));
            if (inward)
                bundles[lane] = column < job->count ? job->x[at] : 0;
            else if (column < job->count)
                job->x[at] = bundles[lane];
        }
}

static void solve_bundles(void *data, spx_part part)
{
    const bundling *job = data;
    const frontal *f = job->f;
    const int32_t *cols = f->plan.tree.order, *rows = f->plan.row_order ? f->plan.row_order : cols;
    const int64_t length = (int64_t)BUNDLE_REALS * f->n;
    double *b = job->work + part.index * bundle_work(f), *x = b + length;
    spx_substitution one = f->substitution;
    one.transpose = job->transpose;
    one.b = b;
    one.x = x;
    one.work = x + length;
    for (int64_t k = part.begin; k < part.end; k++) {
        move_bundles(job, k * job->width, job->transpose ? cols : rows, true, b);
        job->kernels->solve_bundle(&one);
        move_bundles(job, k * job->width, job->transpose ? rows : cols, false, x);
    }
}

static sprax_status solve_columns(void *self, bool adjoint, int64_t count, void *x)
{
    const frontal *f = self;
    const int64_t width = SPX_FRONT_BUNDLE / (int64_t)sprax_type_size(f->type),
                  bundles = (count + width - 1) / width;
    const int parts = (int)spx_min(bundles, spx_parts_for(f->factors.entries));
    bundling job = {f,
                    spx_kernels(&spx_front_group, f->type),
                    adjoint && f->plan.kind != SPX_HERMITIAN,
                    count,
                    width,
                    x,
                    spx_alloc(parts * bundle_work(f), sizeof(double))};
    if (!job.work) return SPRAX_ERROR_MEMORY;
    if (job.transpose) spx_conjugate_in_place(f->type, count * f->n, x);
    spx_parallel_for(parts, bundles, solve_bundles, &job);
    if (job.transpose) spx_conjugate_in_place(f->type, count * f->n, x);
    spx_free(job.work);
    return SPRAX_OK;
}

const spx_factoriser spx_frontal_factoriser = {analyse, factorise, solve, destroy, solve_columns};
