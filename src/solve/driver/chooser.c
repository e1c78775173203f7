/* Costs are compared in counted work. The unit is an iteration of a one-level method, about ten
 * operations' time for each entry of A: multigrid takes the time of some 80 such iterations. */
#include "solve/driver/chooser.h"
#include "solve/iteration.h"
#include "solve/preconditioner.h"

/* Sizes, in entries. */
enum {
    SMALL = 3000,            /* factorising costs no more than finding out what else would do */
    SMALL_DIFFUSION = 40000, /* multigrid overtakes a factorisation on diffusion problems */
    SWEPT = 100000,          /* factors with no fill are worth a try before complete ones */
    SMALL_SADDLE = 500000, /* cheap factors are worth looking for before a saddle point's blocks */
    LARGE = 600000,        /* ... and on systems of equations, such as elasticity */
    GATHERED = 2000000 /* a larger shared matrix goes to one rank only when all else has failed */
};

/* Iterations still to come that make the next route the cheaper one. */
enum { ONE_LEVEL = 70, MULTIGRID = 200, INCOMPLETE = 600, REFINED = 60 };

/* Operations of a factorisation, for each entry of A, that are worth spending before multigrid,
 * before a trial with no preconditioner, and before an incomplete factorisation with fill. */
static const double cheap_factors = 4e3, modest_factors = 2.5e4, affordable_factors = 1e5;

static const sprax_method *method_named(const char *name)
{
    return name ? spx_registry_find(spx_methods(), name) : NULL;
}

bool spx_keeps_symmetry(const sprax_preconditioner *kind)
{
    return !kind || !kind->one_sided;
}

/* A route's preconditioner may be missing from this build. With a named method, each
 * preconditioner that suits it is tried once. */
static void add(const spx_chooser *c, const char *method, const char *preconditioner,
                spx_route route)
{
    spx_strategy *strategy = c->strategy;
    route.method = c->named ? c->named : method_named(method);
    if (preconditioner) {
        route.preconditioner = spx_registry_find(spx_preconditioners(), preconditioner);
        if (!route.preconditioner) return;
    }
    if ((method && !route.method) || (spx_route_factorises(&route) && !c->may_factorise)) return;
    if (c->named && c->named->hermitian && !spx_keeps_symmetry(route.preconditioner)) return;
    if (c->named && strategy->count > 0 && !route.settings &&
        strategy->route[strategy->count - 1].preconditioner == route.preconditioner)
        return;
    strategy->route[strategy->count++] = route;
}

static bool stays_apart(const spx_survey *survey)
{
    return survey->shared && survey->entries > GATHERED;
}

static void add_factors(const spx_chooser *c, double operations_an_entry, const char *why)
{
    if (operations_an_entry > 0 && stays_apart(c->survey)) return;
    /* Two budgets in a row would order the matrix twice. */
    spx_strategy *strategy = c->strategy;
    if (strategy->count > 0 && strategy->route[strategy->count - 1].most_operations > 0)
        strategy->count--;
    add(c, NULL, "direct",
        (spx_route){.most_operations = operations_an_entry * (double)(c->survey->entries + SMALL),
                    .patience = REFINED,
                    .why = why});
}

/* The method with the shortest recurrence that the symmetry allows. */
static const char *short_method(const spx_survey *survey)
{
    if (survey->mirror.hermitian) return "cg";
    return survey->mirror.symmetric ? "cocg" : "bicgstab";
}

/* Rows that sum to about zero leave constants nearly in the null space: one-level methods are slow
 * on those, and multigrid is made for them. */
static bool is_differential(const spx_survey *survey)
{
    return 2 * survey->tally.balanced > survey->rows && spx_survey_signs_agree(survey);
}

static bool is_diffusion(const spx_survey *survey)
{
    return is_differential(survey) && survey->tally.off_diagonal < 1.5 * (double)survey->rows;
}

static bool is_dominant(const spx_survey *survey)
{
    return spx_survey_full_diagonal(survey) && 10 * survey->tally.dominant > 9 * survey->rows;
}

/* Diffusion plus a mass term, as an implicit step in time gives. */
static bool is_time_step(const spx_survey *survey)
{
    return survey->mirror.hermitian && spx_survey_signs_agree(survey) && is_dominant(survey);
}

/* Chains and trees, which have next to no fill. */
static bool is_thin(const spx_survey *survey)
{
    return survey->entries <= 3 * survey->rows;
}

/* Damped waves on a mesh that resolves them: rows that nearly sum to zero. */
static bool is_wave(const spx_survey *survey)
{
    return survey->mirror.symmetric && !survey->mirror.hermitian &&
           spx_survey_signs_agree(survey) && survey->tally.leakage < 0.1 * (double)survey->rows;
}

/* The Laplacian of a graph whose hubs bring all its vertices close together is well conditioned,
 * and its coarse levels and factors fill in. */
static bool has_hubs(const spx_survey *survey)
{
    return survey->mirror.hermitian && is_diffusion(survey) && is_dominant(survey) &&
           2000 * survey->tally.hubs > survey->rows && survey->entries > 5 * survey->rows &&
           survey->entries > SMALL_DIFFUSION;
}

static bool suits_multigrid(const spx_survey *survey)
{
    return spx_survey_signs_agree(survey) && 100 * survey->tally.zero_diagonal <= survey->rows;
}

/* Where multigrid is likely to work, only the cheapest factors can beat it. */
static void add_first_factors(const spx_chooser *c)
{
    const spx_survey *survey = c->survey;
    const bool thin = is_thin(survey);
    const bool rivalled = is_differential(survey) && survey->mirror.hermitian && !thin;
    if (survey->entries > LARGE && is_differential(survey) && !thin) return;
    if (survey->entries > LARGE && is_time_step(survey) && !thin) return;
    /* Rows this long come from solid elements, whose factors fill in. */
    if (survey->entries > SWEPT && is_wave(survey) && survey->entries > 12 * survey->rows) return;
    if (survey->entries > SMALL_DIFFUSION && rivalled && is_diffusion(survey)) return;
    add_factors(c,
                suits_multigrid(survey) || spx_survey_full_diagonal(survey) ? cheap_factors
                                                                            : modest_factors,
                "the factors may be cheap");
}

static void add_multigrid(const spx_chooser *c)
{
    const spx_survey *survey = c->survey;
    if (!suits_multigrid(survey)) return;
    add(c, short_method(survey), "amg",
        (spx_route){.patience = MULTIGRID, .why = "the diagonal has one sign, as multigrid needs"});
    if (survey->entries > LARGE && survey->mirror.hermitian && is_diffusion(survey))
        add(c, "cg", "amg",
            (spx_route){.settings = "amg_precision=double amg_coarsening=standard",
                        .patience = MULTIGRID,
                        .why = "multigrid suits diffusion, and its levels may need more digits and "
                               "smaller steps"});
}

static void add_zero_fill(const spx_chooser *c, int64_t patience, const char *why)
{
    const bool symmetric = c->survey->mirror.hermitian || c->survey->mirror.symmetric;
    if (!spx_survey_full_diagonal(c->survey)) return;
    add(c, short_method(c->survey), symmetric ? "ic" : "ilu",
        (spx_route){.patience = patience, .why = why});
}

/* With gaps in the diagonal no cheap preconditioner exists. But matrices with much fill, as those
 * of well-connected graphs, often need none. */
static void add_plain_trial(const spx_chooser *c)
{
    const spx_survey *survey = c->survey;
    if (c->named || survey->saddle || spx_survey_full_diagonal(survey)) return;
    if (survey->entries <= SWEPT || spx_rows_differ_widely(&survey->tally)) return;
    add(c, survey->mirror.hermitian ? "minres" : "lsmr", NULL,
        (spx_route){.patience = 3 * (int64_t)INCOMPLETE,
                    .why = "a trial with no preconditioner costs little beside the factors"});
}

static void add_last_resorts(const spx_chooser *c)
{
    const spx_survey *survey = c->survey;
    const bool may_be_permuted = survey->entries > SMALL_DIFFUSION && !survey->saddle &&
                                 !survey->mirror.hermitian && !survey->mirror.symmetric;
    if (10 * survey->tally.zero_diagonal < survey->rows || may_be_permuted)
        add(c, "gmres", "ilut",
            (spx_route){.settings = "restart=100 overlap=1",
                        .gathered = !stays_apart(survey) &&
                                    (survey->entries <= LARGE || !spx_survey_full_diagonal(survey)),
                        .patience = MULTIGRID,
                        .why = "an incomplete factorisation after matching suits most matrices"});
    add(c, "gmres", "ilut",
        (spx_route){.settings = "restart=100 drop_tolerance=1e-8 max_fill=20 overlap=2",
                    .gathered = !stays_apart(survey),
                    .patience = INCOMPLETE,
                    .why = "with much fill, an incomplete factorisation suits nearly any matrix"});
    add_factors(c, 0, "nothing cheaper has worked");
    if (spx_survey_full_diagonal(c->survey))
        add(c, "gmres", "jacobi",
            (spx_route){.settings = "restart=100",
                        .patience = 2 * (int64_t)INCOMPLETE,
                        .why = "the diagonal cannot be unstable, as other preconditioners can"});
    if (c->survey->mirror.hermitian)
        add(c, "minres", NULL,
            (spx_route){.patience = 20 * (int64_t)INCOMPLETE,
                        .why = "it needs no preconditioner, and allows a singular matrix"});
    add(c, "lsmr", NULL,
        (spx_route){.patience = 20 * (int64_t)INCOMPLETE,
                    .why = "it approaches the best x for any matrix"});
}

/* A large saddle point is not even analysed for factors until its blocks have been tried. */
static void add_saddle_point(const spx_chooser *c)
{
    if (c->survey->entries <= SMALL_SADDLE)
        add_factors(c, cheap_factors, "the factors may be cheap");
    add(c, "fgmres", "schur",
        (spx_route){.settings = "restart=50",
                    .patience = INCOMPLETE,
                    .why = "it looks like a saddle point"});
}

/* On a small matrix even a short trial is a fair share of a factorisation, so it takes the
 * evidence of a dominant diagonal. */
static bool may_be_well_conditioned(const spx_survey *survey)
{
    if (!spx_survey_signs_agree(survey))
        return is_dominant(survey) && 2 * survey->tally.balanced < survey->rows &&
               !survey->mirror.hermitian && survey->entries > SWEPT;
    return spx_survey_full_diagonal(survey) && !survey->saddle && !is_differential(survey) &&
           !is_wave(survey) &&
           (survey->entries > 2 * (int64_t)SMALL_DIFFUSION ||
            2 * survey->tally.dominant > survey->rows);
}

/* A stencil with constant coefficients is multiplied almost for free, so an iteration of CG costs
 * only its vectors. Where the share q of the diagonal leaks through the boundary, the least
 * eigenvalue of a compact body is near q^2 (Cheeger's inequality), and CG takes some 3.3 / q
 * iterations. Multigrid's set-up and cycles take as long as 170 such, and 4 for each entry a row.
 */
static void add_plain_stencil(const spx_chooser *c)
{
    const spx_survey *survey = c->survey;
    const double rows = (double)survey->rows, multigrid = 170 + 4 * (double)survey->entries / rows;
    if (c->named || c->on_device || !survey->mirror.hermitian || !is_diffusion(survey) ||
        survey->entries <= SMALL_DIFFUSION)
        return;
    if ((double)survey->tally.repeated < 0.8 * rows ||
        survey->tally.largest > 2 * survey->tally.smallest)
        return;
    if (3.3 * rows > multigrid * survey->tally.leakage) return;
    add(c, "cg", NULL,
        (spx_route){
            .patience = 2 * (int64_t)multigrid,
            .why = "it is a constant stencil, on a grid too small to repay multigrid's set-up"});
}

static void choose_for_entries(const spx_chooser *c)
{
    const spx_survey *survey = c->survey;
    const bool factors_first = is_thin(survey) && survey->entries > 2 * survey->rows &&
                               c->may_factorise && !c->on_device && !survey->shared;
    const bool sweeps_first = !factors_first && !c->on_device && !survey->saddle &&
                              !survey->mirror.hermitian && !survey->mirror.symmetric &&
                              survey->entries > SWEPT && 2 * survey->tally.balanced > survey->rows;
    if (survey->entries <= SMALL && (!c->on_device || survey->saddle))
        add_factors(c, 0, "the matrix is small");
    else if (sweeps_first)
        add_zero_fill(c, ONE_LEVEL, "it is unsymmetric, and triangular sweeps can follow a flow");
    else if (has_hubs(survey))
        add(c, "cg", "jacobi",
            (spx_route){.patience = 2 * (int64_t)MULTIGRID,
                        .why = "it is a graph with hubs, which is often well conditioned"});
    else if (!factors_first && may_be_well_conditioned(survey))
        add(c, short_method(survey), "jacobi",
            (spx_route){.patience = ONE_LEVEL,
                        .why = "the diagonal is full, and a few iterations show whether it is "
                               "preconditioner enough"});
    add_plain_stencil(c);
    if (!survey->saddle && !c->on_device) add_first_factors(c);
    if (survey->saddle && survey->entries > SMALL) add_saddle_point(c);
    add_multigrid(c);
    if (!sweeps_first && survey->entries > SWEPT)
        add_zero_fill(c, MULTIGRID, "factors with no fill are cheap to try");
    add_plain_trial(c);
    add_factors(c, affordable_factors, "the factors may be affordable");
    add_last_resorts(c);
}

static void choose_for_least_squares(const spx_chooser *c)
{
    if (c->survey->has_entries && (c->survey->entries > SMALL || c->on_device))
        add(c, "lsmr", NULL,
            (spx_route){.patience = 4 * (int64_t)ONE_LEVEL,
                        .why = "a few iterations show whether it is well conditioned"});
    /* Scaling gives up the minimum norm where the rank is not full, so factors come first. */
    if (c->survey->uneven_columns && c->survey->entries > SMALL) {
        add_factors(c, affordable_factors, "the factors may be affordable");
        add(c, "lsmr", "jacobi",
            (spx_route){.patience = c->may_factorise ? 4 * (int64_t)INCOMPLETE : 0,
                        .why = "the columns differ widely in scale"});
    }
    if (c->survey->has_entries) add_factors(c, 0, "the matrix is rectangular");
    add(c, "lsmr", NULL, (spx_route){.why = "the matrix is rectangular"});
}

void spx_choose_routes(const spx_chooser *c)
{
    (c->survey->square ? choose_for_entries : choose_for_least_squares)(c);
}

void spx_choose_factors(const spx_chooser *c, const char *why)
{
    add_factors(c, 0, why);
}

void spx_choose_method(const spx_chooser *c, const sprax_preconditioner *kind, const char *why)
{
    const spx_survey *survey = c->survey;
    const char *name = kind ? kind->name : NULL;
    if (c->named || (kind && kind->factorises)) {
        add(c, NULL, name, (spx_route){.patience = c->named ? 0 : REFINED, .why = why});
    } else if (!survey->square) {
        add(c, "lsmr", name, (spx_route){.why = why});
    } else if (kind && kind->varies) {
        add(c, "fgmres", name, (spx_route){.why = why});
    } else {
        const bool symmetric = spx_keeps_symmetry(kind);
        add(c, symmetric ? short_method(survey) : "bicgstab", name, (spx_route){.why = why});
        if (symmetric && survey->mirror.hermitian && !kind)
            add(c, "minres", name, (spx_route){.why = "it may be indefinite"});
        add(c, "gmres", name,
            (spx_route){.settings = "restart=100",
                        .same_preconditioner = true,
                        .why = "it does not break down"});
    }
}
