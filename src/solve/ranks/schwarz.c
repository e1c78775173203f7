/* Schwarz preconditioners with one subdomain a rank (Saad 2003, section 14.3). With R_i taking a
 * vector's values on subdomain i, the additive form is the sum of R_i^T M_i^-1 R_i, which keeps
 * symmetry. In the restricted form of Cai and Sarkis (1999) each rank keeps only its own rows of
 * its solution, which saves an exchange and as a rule iterations. */
#include "solve/ranks/schwarz.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "solve/ranks/neighbourhood.h"

typedef struct {
    const sprax_preconditioner *kind; /* of the subdomains */
    bool named;                       /* by the caller, so the options are the problem's own */
    bool additive;
    int overlap;
    spx_neighbourhood near;
    sprax_matrix *m;        /* NULL for an empty subdomain */
    sprax_vector *in, *out; /* over the subdomain, where they overlap */
} schwarz;

static void destroy(void *self)
{
    schwarz *s = self;
    sprax_matrix_destroy(&s->m);
    sprax_vector_destroy(&s->in);
    sprax_vector_destroy(&s->out);
    spx_neighbourhood_free(&s->near);
    spx_free(s);
}

/* The caller's numbers for the subdomain's rows; NULL where they do not fit the type. */
static sprax_status name_rows(const schwarz *s, const sprax_problem *problem, int32_t **names)
{
    if (problem->a->rows.global > INT32_MAX) return SPRAX_OK;
    *names = spx_alloc(s->near.rows, sizeof **names);
    if (!*names) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < s->near.own; i++)
        (*names)[s->near.first + i] = (int32_t)spx_row_name(problem, i);
    return spx_neighbourhood_fill(&s->near, sizeof **names, *names);
}

static sprax_status invert_subdomain(schwarz *s, const sprax_problem *problem,
                                     const sprax_options *options)
{
    const bool whole = !spx_is_distributed(problem->a);
    int32_t *names = NULL;
    sprax_status status = whole ? SPRAX_OK : name_rows(s, problem, &names);
    sprax_problem own = {s->near.a, options, problem->hermitian, problem->symmetric,
                         .order = whole ? problem->order : names};
    if (whole) own.near_null_space = problem->near_null_space;
    if (whole) own.coordinates = problem->coordinates;
    if (status == SPRAX_OK && s->near.rows > 0)
        status = s->m ? spx_preconditioner_refresh(s->m, &own)
                      : spx_preconditioner_create(s->kind, &own, &s->m);
    spx_free(names);
    return status;
}

static sprax_status find_kind(const sprax_problem *problem, const sprax_options *inner, schwarz *s)
{
    const char *name = spx_option_text(inner, SPX_OPTION_PRECONDITIONER);
    if (spx_option_is(inner, SPX_OPTION_PRECONDITIONER, "auto"))
        name = problem->hermitian || problem->symmetric ? "ic" : "ilu";
    s->kind = spx_registry_find(spx_preconditioners(), name);
    return s->kind ? SPRAX_OK : spx_registry_fail(spx_preconditioners(), name);
}

/* A row with a zero on the diagonal gets its pivot from the rows that it reaches. Cut off from
 * some of them, it can make the subdomain singular. */
static bool cuts_a_row_without_pivot(const sprax_matrix *a)
{
    const sprax_csr *local = spx_local_csr(a), *halo = spx_halo_csr(a);
    for (int32_t i = 0; halo && i < halo->rows; i++) {
        if (halo->start[i + 1] == halo->start[i]) continue;
        const int64_t k = spx_csr_find(local, i, i);
        if (k < 0 || spx_scalar_load(local->type, local->value, k) == 0) return true;
    }
    return false;
}

/* On scattered rows, as in a cyclic distribution, a layer can be most of the matrix on each rank.
 */
static sprax_status choose_overlap(const sprax_problem *problem, schwarz *s)
{
    enum { FEW_GHOSTS = 50000, MOST_GHOSTS_A_ROW = 2 };
    const sprax_matrix *a = problem->a;
    int64_t all[] = {a->shared ? spx_halo_csr(a)->cols : 0,
                     s->named && cuts_a_row_without_pivot(a)};
    SPX_TRY(spx_comm_reduce_integers(a->rows.comm, SPRAX_SUM, 2, all));
    const bool affordable = all[0] <= FEW_GHOSTS + MOST_GHOSTS_A_ROW * a->rows.global;
    const bool wanted = affordable && (!s->named || all[1] > 0);
    s->overlap = (int)spx_option_integer(problem->options, SPX_OPTION_OVERLAP, wanted);
    return SPRAX_OK;
}

static sprax_status build(const sprax_problem *problem, const sprax_options *options, schwarz *s)
{
    const sprax_matrix *a = problem->a;
    if (!s->kind) SPX_TRY(find_kind(problem, options, s));
    if (a->rows.global != a->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s needs a square matrix",
                          s->named ? s->kind->name : "schwarz");
    if (!s->near.a) SPX_TRY(choose_overlap(problem, s)); /* a refresh keeps the subdomains */
    s->additive = spx_option_is(problem->options, SPX_OPTION_SCHWARZ, "auto")
                      ? (problem->hermitian || problem->symmetric) && !s->kind->one_sided
                      : spx_option_is(problem->options, SPX_OPTION_SCHWARZ, "additive");
    spx_neighbourhood_free(&s->near);
    SPX_TRY(spx_neighbourhood_create(a, s->overlap, SPX_RIM_CUT, &s->near));
    if (s->near.plan && !s->in) {
        SPX_TRY(spx_matrix_input(s->near.a, SPRAX_NO_TRANSPOSE, &s->in));
        SPX_TRY(spx_vector_like(s->in, &s->out));
    }
    return invert_subdomain(s, problem, options);
}

static sprax_status refresh(void *self, const sprax_problem *problem)
{
    schwarz *s = self;
    if (s->named) return build(problem, problem->options, s);
    sprax_options *inner = NULL;
    sprax_status status = spx_options_inner(problem->options, &inner);
    if (status == SPRAX_OK) status = build(problem, inner, s);
    sprax_options_destroy(&inner);
    return status;
}

static sprax_status create_with(const sprax_problem *problem, void *kind, void **self)
{
    schwarz *s = *self =
        spx_duplicate(&(schwarz){.kind = kind, .named = kind != NULL}, 1, sizeof *s);
    return s ? refresh(s, problem) : SPRAX_ERROR_MEMORY;
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    return create_with(problem, NULL, self);
}

sprax_status spx_schwarz_create_with(const sprax_preconditioner *kind, const sprax_problem *problem,
                                     sprax_matrix **m)
{
    return spx_preconditioner_wrap(&spx_schwarz, problem, create_with, (void *)kind, m);
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const schwarz *s = self;
    if (!s->near.plan) {
        const sprax_vector from = spx_vector_part(r, 0, spx_extent_serial(s->near.own));
        sprax_vector to = spx_vector_part(z, 0, from.rows);
        return s->m ? sprax_matrix_apply(s->m, op, 1, &from, 0, &to) : sprax_vector_fill(0, z);
    }
    const bool plain = op == SPRAX_NO_TRANSPOSE;
    SPX_TRY(spx_neighbourhood_extend(&s->near, s->additive || plain, r, s->in));
    SPX_TRY(s->m ? sprax_matrix_apply(s->m, op, 1, s->in, 0, s->out)
                 : sprax_vector_fill(0, s->out));
    return spx_neighbourhood_fold(&s->near, s->additive || !plain, s->out, z);
}

static void describe(const void *self, char *line, size_t size)
{
    const schwarz *s = self;
    char inner[192], joined[48] = "no overlap";
    spx_preconditioner_describe(s->m, inner, sizeof inner);
    if (s->near.plan)
        spx_format(joined, sizeof joined, "%s, overlap %d", s->additive ? "additive" : "restricted",
                   s->overlap);
    spx_format(line, size, "%s on each rank's subdomain (%s)%s%s", s->kind->name, joined,
               inner[0] ? ": " : "", inner);
}

const sprax_preconditioner spx_schwarz = {.name = "schwarz",
                                          .across_ranks = true,
                                          .create = create,
                                          .apply = apply,
                                          .refresh = refresh,
                                          .describe = describe,
                                          .destroy = destroy};
