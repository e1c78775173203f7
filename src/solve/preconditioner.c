#include "solve/preconditioner.h"
#include "base/memory.h"
#include "base/status.h"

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
    const sprax_csr *csr = NULL;
    *m = NULL;
    if (!kind->matrix_free) SPX_TRY(spx_matrix_need_csr(a, kind->name, &csr));
    instance *own = spx_alloc(1, sizeof *own);
    if (!own) return SPRAX_ERROR_MEMORY;
    *own = (instance){kind, NULL, spx_matrix_retain(a), a->version};

    /* For least squares, jacobi scales the unknowns, where the others map b to x. */
    const int64_t inputs = kind == &spx_jacobi ? a->cols.global : a->rows.global;
    const sprax_operator op = {a->type, a->cols.global,       inputs, apply, destroy,
                               own,     .can_transpose = true};
    sprax_status status = sprax_matrix_from_operator(&op, problem->options, m);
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
    return spx_preconditioner_wrap(kind, problem, NULL, NULL, m);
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
    return own && spx_matrix_csr(own->a) && !own->a->entries.borrows_value &&
           own->version == own->a->version;
}

void spx_preconditioner_describe(const sprax_matrix *m, char *line, size_t size)
{
    const sprax_preconditioner *kind = NULL;
    const void *self = spx_preconditioner_self(m, &kind);
    line[0] = '\0';
    if (kind && kind->describe) kind->describe(self, line, size);
}
