#include "solve/ranks/gathered.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "solve/direct/direct.h"
#include "solve/ranks/rows.h"

#include <string.h>

typedef struct {
    spx_whole_builder build;
    void *data;
} recipe;

typedef struct {
    sprax_matrix *m; /* on the gathering rank */
    struct {
        bool built, singular;
        char line[224];
    } report; /* on all */
} gathered;

static void destroy(void *self)
{
    gathered *g = self;
    sprax_matrix_destroy(&g->m);
    spx_free(g);
}

/* The caller's numbers for the rows, by place, for messages. */
static sprax_status gather_names(const sprax_problem *problem, spx_parcels *names)
{
    const spx_extent rows = problem->a->rows;
    int32_t *own = spx_alloc(rows.local, sizeof *own);
    if (!own) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < rows.local; i++) own[i] = (int32_t)spx_row_name(problem, i);
    const sprax_status status =
        spx_comm_gather(rows.comm, SPX_GATHERING_RANK, sizeof *own, rows.local, own, names);
    spx_free(own);
    return status;
}

/* With no recipe it refreshes. */
static sprax_status build_whole(const sprax_problem *problem, const recipe *how, gathered *g)
{
    sprax_matrix *a = NULL;
    spx_parcels names = {0};
    sprax_status status = spx_matrix_gather(problem->a, SPX_GATHERING_RANK, problem->options, &a);
    if (status == SPRAX_ERROR_MEMORY)
        return spx_fail_within(status, "a factorisation needs the whole matrix on one rank");
    if (status == SPRAX_OK) status = gather_names(problem, &names);
    const sprax_problem whole = {a, problem->options, problem->hermitian, problem->symmetric,
                                 .order = names.items};
    if (status == SPRAX_OK && a)
        status =
            how ? how->build(&whole, how->data, &g->m) : spx_preconditioner_refresh(g->m, &whole);
    spx_parcels_free(&names);
    sprax_matrix_destroy(&a);
    SPX_TRY(status);
    g->report.built = g->m != NULL;
    g->report.singular = spx_direct_found_singular(g->m);
    spx_preconditioner_describe(g->m, g->report.line, sizeof g->report.line);
    return spx_comm_broadcast(problem->a->rows.comm, SPX_GATHERING_RANK, sizeof g->report,
                              &g->report);
}

static sprax_status make(const sprax_problem *problem, void *how, void **self)
{
    gathered *g = spx_alloc_zeroed(1, sizeof *g);
    if (!g) return SPRAX_ERROR_MEMORY;
    const sprax_status status = build_whole(problem, how, g);
    if (status == SPRAX_OK && g->report.built)
        *self = g;
    else
        destroy(g);
    return status;
}

static sprax_status refresh(void *self, const sprax_problem *problem)
{
    return build_whole(problem, NULL, self);
}

/* Copies one column of each, where `from` is shared and `to` whole, or the reverse. */
static sprax_status deliver(const sprax_vector *from, sprax_vector *to)
{
    const bool inward = spx_extent_is_shared(from->rows);
    const spx_extent shared = inward ? from->rows : to->rows;
    const size_t size = sprax_type_size(from->type);
    int64_t *none = spx_alloc_zeroed(shared.comm->size + 1, sizeof *none);
    if (!none) return SPRAX_ERROR_MEMORY;
    const int64_t *start = shared.comm->rank == SPX_GATHERING_RANK ? shared.map->first : none;
    spx_parcels arrived = {0};
    spx_accesses open = {0};
    void *target = spx_open(&open, to, SPRAX_WRITE_ONLY);
    const void *source = spx_open(&open, from, SPRAX_READ);
    if (open.status == SPRAX_OK)
        open.status = inward ? spx_comm_gather(shared.comm, SPX_GATHERING_RANK, size, shared.local,
                                               source, &arrived)
                             : spx_comm_all_to_all(shared.comm, size, start, source, &arrived);
    if (arrived.count > 0) memcpy(target, arrived.items, (size_t)arrived.count * size);
    spx_parcels_free(&arrived);
    spx_free(none);
    return spx_close(&open);
}

static sprax_status deliver_columns(const sprax_vector *from, sprax_vector *to)
{
    for (int64_t j = 0; j < from->columns; j++) {
        const sprax_vector source = spx_vector_columns(from, j, 1);
        sprax_vector target = spx_vector_columns(to, j, 1);
        SPX_TRY(deliver(&source, &target));
    }
    return SPRAX_OK;
}

static sprax_status whole_like(const gathered *g, const sprax_vector *x, sprax_vector **whole)
{
    return spx_vector_allocate(x->type, spx_extent_serial(g->m ? x->rows.global : 0), x->columns,
                               whole);
}

/* It takes as many columns as the preconditioner within does. */
static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const gathered *g = self;
    const sprax_preconditioner *kind = NULL;
    void *within = spx_preconditioner_self(g->m, &kind);
    sprax_vector *in = NULL, *out = NULL;
    sprax_status status = whole_like(g, r, &in);
    if (status == SPRAX_OK) status = whole_like(g, z, &out);
    if (status == SPRAX_OK) status = deliver_columns(r, in);
    if (status == SPRAX_OK)
        status = kind ? kind->apply(within, op, in, out) : sprax_vector_fill(0, out);
    if (status == SPRAX_OK) status = deliver_columns(out, z);
    sprax_vector_destroy(&in);
    sprax_vector_destroy(&out);
    return status;
}

static void describe(const void *self, char *line, size_t size)
{
    spx_format(line, size, "gathered on one rank: %s", ((const gathered *)self)->report.line);
}

static const sprax_preconditioner table = {.name = "gathered",
                                           .across_ranks = true,
                                           .apply = apply,
                                           .refresh = refresh,
                                           .describe = describe,
                                           .destroy = destroy};

sprax_status spx_gathered_create(const sprax_problem *problem, spx_whole_builder build, void *data,
                                 sprax_matrix **m)
{
    return spx_preconditioner_wrap(&table, problem, make, &(recipe){build, data}, m);
}

static sprax_status build_kind(const sprax_problem *whole, void *kind, sprax_matrix **m)
{
    return spx_preconditioner_create(kind, whole, m);
}

sprax_status spx_gathered_create_with(const sprax_preconditioner *kind,
                                      const sprax_problem *problem, sprax_matrix **m)
{
    return spx_gathered_create(problem, build_kind, (void *)kind, m);
}

bool spx_gathered_found_singular(const sprax_matrix *m)
{
    const sprax_preconditioner *kind = NULL;
    const gathered *g = spx_preconditioner_self(m, &kind);
    return kind == &table && g->report.singular;
}
