#include "solve/driver/working.h"
#include "base/memory.h"
#include "base/options.h"

#include "base/status.h"

/* Coordinates come one row a node, so the order must move each node's unknowns as one. */
static bool keeps_nodes(const spx_given *system, const int32_t *order)
{
    const sprax_vector *coordinates = system->hint[SPRAX_COORDINATES];
    const int64_t n = system->a->rows.local, size = coordinates ? n / coordinates->rows.local : 1;
    for (int64_t i = 0; i < n && size > 1; i++)
        if (order[i] != order[i - i % size] / size * size + i % size) return false;
    return true;
}

static sprax_status seek_order(const spx_given *system, int64_t products, spx_working *working)
{
    const sprax_csr *a = spx_matrix_csr(system->a);
    int32_t *order = NULL;
    working->order_sought = true;
    if (!a || !system->survey.square || system->preconditioner) return SPRAX_OK;
    if (system->survey.saddle) return SPRAX_OK; /* an order would follow the constraints */
    SPX_TRY(spx_plan_order(a, products, system->options, &order));
    if (order && keeps_nodes(system, order)) {
        spx_working_forget_values(working);
        working->order = order;
    } else {
        spx_free(order);
    }
    return SPRAX_OK;
}

static sprax_status make_matrix(const spx_given *system, spx_working *working)
{
    const sprax_csr *a = spx_matrix_csr(system->a);
    const char *pinned = spx_matrix_pinned_format(system->a);
    const bool own_format = !spx_option_is(system->options, SPX_OPTION_FORMAT, "auto") &&
                            !(pinned && spx_option_is(system->options, SPX_OPTION_FORMAT, pinned));
    if (!a || (!working->order && !own_format && !system->keep_copy &&
               system->a->device == system->device)) {
        working->a = spx_matrix_retain(system->a);
        return SPRAX_OK;
    }
    sprax_csr copy;
    SPX_TRY(working->order ? spx_csr_permute(a, working->order, working->order, &copy)
                           : spx_csr_copy(a, a->type, 1, &copy));
    SPX_TRY(spx_matrix_adopt(&copy, system->options, &working->a));
    return pinned && !own_format ? sprax_options_set(working->a->options, "format", pinned)
                                 : SPRAX_OK;
}

sprax_status spx_working_prepare(const spx_given *system, int64_t products, spx_working *working)
{
    if (products > 0 && !working->order_sought) SPX_TRY(seek_order(system, products, working));
    if (!working->a) SPX_TRY(make_matrix(system, working));
    if (working->order && !working->b)
        SPX_TRY(spx_matrix_output(working->a, SPRAX_NO_TRANSPOSE, &working->b));
    return working->order && !working->x ? spx_vector_like(working->b, &working->x) : SPRAX_OK;
}

void spx_working_forget_values(spx_working *working)
{
    sprax_matrix_destroy(&working->a);
}

void spx_working_clear(spx_working *working)
{
    spx_working_forget_values(working);
    spx_free(working->order);
    sprax_vector_destroy(&working->b);
    sprax_vector_destroy(&working->x);
    *working = (spx_working){0};
}

/* A hint has a row for each unknown, or for each node. */
static sprax_status reorder_hint(const spx_working *working, const sprax_vector *hint,
                                 const sprax_vector **ordered)
{
    if (!hint) return SPRAX_OK;
    const int64_t nodes = hint->rows.local, size = working->a->rows.local / nodes;
    int32_t *order = spx_alloc(nodes, sizeof *order);
    sprax_vector *copy = NULL;
    sprax_status status = order ? spx_vector_like(hint, &copy) : SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; order && i < nodes; i++)
        order[i] = (int32_t)(working->order[i * size] / size);
    if (status == SPRAX_OK) status = spx_vector_gather(order, hint, copy);
    spx_free(order);
    *ordered = copy;
    return status;
}

sprax_status spx_working_problem(const spx_given *system, const spx_working *working,
                                 const sprax_options *options, sprax_problem *problem)
{
    *problem = (sprax_problem){.a = working->a,
                               .options = options,
                               .hermitian = system->survey.mirror.hermitian,
                               .symmetric = system->survey.mirror.symmetric,
                               .order = working->order};
    if (working->order) {
        SPX_TRY(reorder_hint(working, system->hint[SPRAX_COORDINATES], &problem->coordinates));
        return reorder_hint(working, system->hint[SPRAX_NEAR_NULL_SPACE],
                            &problem->near_null_space);
    }
    problem->coordinates = system->hint[SPRAX_COORDINATES];
    problem->near_null_space = system->hint[SPRAX_NEAR_NULL_SPACE];
    return SPRAX_OK;
}

void spx_working_release(const spx_working *working, sprax_problem *problem)
{
    if (!working->order) return;
    sprax_vector_destroy((sprax_vector **)&problem->coordinates);
    sprax_vector_destroy((sprax_vector **)&problem->near_null_space);
}
