#include "solve/preconditioner.h"
#include "base/memory.h"
#include "base/status.h"
#include "solve/ranks/gathered.h"
#include "solve/ranks/rows.h"
#include "solve/ranks/schwarz.h"

static spx_registry preconditioners = {
    .noun = "preconditioner",
    .built_in =
        (const void *const[]){
#define PRECONDITIONER(table) &(table),
#include "solve/preconditioners.def"
#undef PRECONDITIONER
            NULL},
};

spx_registry *spx_preconditioners(void)
{
    return &preconditioners;
}

sprax_status sprax_register_preconditioner(const sprax_preconditioner *preconditioner)
{
    if (preconditioner &&
        (!preconditioner->create || !preconditioner->apply || !preconditioner->destroy))
        return sprax_fail(SPRAX_ERROR_INPUT, "a preconditioner needs create, apply and destroy");
    return spx_registry_add(&preconditioners, preconditioner);
}

/* The data of the operator that applies a preconditioner. */
typedef struct {
    const sprax_preconditioner *kind;
    void *self;
    sprax_matrix *a;
    int64_t version; /* of `a` when it was built */
} instance;

static sprax_status apply(void *data, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const instance *own = data;
    if (own->version != own->a->version)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the matrix has been updated since its %s preconditioner was built",
                          own->kind->name);
    return own->kind->apply(own->self, op, r, z);
}

static void destroy(void *data)
{
    instance *own = data;
    if (own->self) own->kind->destroy(own->self);
    sprax_matrix_destroy(&own->a);
    spx_free(own);
}

sprax_status spx_preconditioner_wrap(const sprax_preconditioner *kind, const sprax_problem *problem,
                                     spx_preconditioner_maker make, void *data, sprax_matrix **m)
{
    const sprax_matrix *a = problem->a;

    *m = NULL;
    if (!kind->matrix_free) SPX_TRY(spx_matrix_need_entries(a, kind->name));
    instance *own = spx_alloc(1, sizeof *own);
    if (!own) return SPRAX_ERROR_MEMORY;
    *own = (instance){kind, NULL, spx_matrix_retain(a), a->version};

    const sprax_operator op = {a->type, .apply = apply, .destroy = destroy, .data = own,
                               .can_transpose = true};
    sprax_status status = spx_matrix_from_operator(
        &op, a->cols, kind->scales_columns ? a->cols : a->rows, problem->options, m);
    if (status != SPRAX_OK) {
        destroy(own);
        return status;
    }
    sprax_problem lasting = *problem;
    lasting.options = (*m)->options;
    const spx_scope outer = spx_scope_enter(lasting.options);
    status = spx_matrix_lend_device(a, (*m)->options);
    if (status == SPRAX_OK)
        status = make ? make(&lasting, data, &own->self) : kind->create(&lasting, &own->self);
    spx_scope_leave(outer);
    if (status != SPRAX_OK || (make && !own->self)) sprax_matrix_destroy(m);
    return status;
}

sprax_status spx_preconditioner_create(const sprax_preconditioner *kind,
                                       const sprax_problem *problem, sprax_matrix **m)
{
    const bool apart =
        kind->factorises ? problem->a->shared != NULL : spx_is_distributed(problem->a);
    if (!apart || kind->across_ranks || kind->matrix_free)
        return spx_preconditioner_wrap(kind, problem, NULL, NULL, m);
    return kind->factorises ? spx_gathered_create_with(kind, problem, m)
                            : spx_schwarz_create_with(kind, problem, m);
}

sprax_status spx_preconditioner_create_after(const sprax_preconditioner *kind,
                                             const sprax_matrix *earlier,
                                             const sprax_problem *problem, sprax_matrix **m)
{
    const sprax_preconditioner *its_kind = NULL;
    void *before = spx_preconditioner_self(earlier, &its_kind);
    if (!kind->create_after || its_kind != kind || (problem->a->shared && !kind->across_ranks))
        return spx_preconditioner_create(kind, problem, m);
    return spx_preconditioner_wrap(kind, problem, kind->create_after, before, m);
}

sprax_status spx_preconditioner_refresh(sprax_matrix *m, const sprax_problem *problem)
{
    instance *own = m->free_form.data;
    sprax_matrix *old = own->a;
    sprax_problem lasting = *problem;
    lasting.options = m->options;
    own->a = spx_matrix_retain(problem->a);
    own->version = own->a->version;
    if (!own->kind->refresh) {
        own->kind->destroy(own->self);
        own->self = NULL;
    }
    const sprax_status status = own->kind->refresh ? own->kind->refresh(own->self, &lasting)
                                                   : own->kind->create(&lasting, &own->self);
    sprax_matrix_destroy(&old);
    return status;
}

void *spx_preconditioner_self(const sprax_matrix *m, const sprax_preconditioner **kind)
{
    const instance *own = m && m->free_form.apply == apply ? m->free_form.data : NULL;
    *kind = own ? own->kind : NULL;
    return own ? own->self : NULL;
}

bool spx_preconditioner_outlives_caller(const sprax_matrix *m)
{
    const instance *own = m && m->free_form.apply == apply ? m->free_form.data : NULL;
    return own && spx_local_csr(own->a) && !own->a->entries.borrows_value &&
           own->version == own->a->version;
}

void spx_preconditioner_describe(const sprax_matrix *m, char *line, size_t size)
{
    const sprax_preconditioner *kind = NULL;
    const void *self = spx_preconditioner_self(m, &kind);
    line[0] = '\0';
    if (kind && kind->describe) kind->describe(self, line, size);
}
