#include "solve/amg/regrouping.h"
#include "base/memory.h"
#include "base/status.h"
#include "linalg/ranks/nodes.h"

static sprax_status move_coordinates(const sprax_vector *coordinates,
                                     const sprax_distribution *rows, int size, sprax_vector **moved)
{
    sprax_distribution *nodes = NULL;
    SPX_TRY(spx_distribution_of_nodes(rows, size, &nodes));
    const sprax_status status = sprax_vector_redistribute(coordinates, nodes, moved);
    sprax_distribution_destroy(&nodes);
    return status;
}

static sprax_status move_rows(const sprax_problem *problem, const sprax_distribution *rows,
                              spx_regrouping *g)
{
    SPX_TRY(sprax_matrix_redistribute(problem->a, rows, rows, &g->a));
    SPX_TRY(spx_move_create(problem->a->rows.map, rows, &g->move));
    if (problem->near_null_space)
        SPX_TRY(sprax_vector_redistribute(problem->near_null_space, rows, &g->near_null_space));
    return SPRAX_OK;
}

/* The coordinates may be shared out in any way, even where the rows can stay. */
static sprax_status join_ranks(const sprax_problem *problem, int size, spx_regrouping *g)
{
    sprax_distribution *joined = NULL;
    SPX_TRY(spx_distribution_join_nodes(problem->a->rows.map, size, &joined));
    sprax_status status = joined ? move_rows(problem, joined, g) : SPRAX_OK;
    if (status == SPRAX_OK && problem->coordinates && (joined || !problem->order))
        status = move_coordinates(problem->coordinates, joined ? joined : problem->a->rows.map,
                                  size, &g->coordinates);
    sprax_distribution_destroy(&joined);
    return status;
}

/* Nodes come in the order of their first unknowns, which keeps what locality A has. */
static sprax_status order_by_node(const sprax_problem *problem, int size, int32_t *order)
{
    const int64_t n = problem->a->rows.local, nodes = n / size;
    const int32_t *given = problem->order;
    int32_t *row = spx_alloc(n, sizeof *row);
    if (!row) return SPRAX_ERROR_MEMORY;
    for (int32_t i = 0; i < n; i++) row[given ? given[i] : i] = i;
    for (int32_t i = 0; i < n; i++) {
        const int64_t node = given ? given[i] : i;
        for (int c = 0; node < nodes && c < size; c++) *order++ = row[c * nodes + node];
    }
    spx_free(row);
    return SPRAX_OK;
}

static sprax_status join_fields(const sprax_problem *problem, int size, spx_regrouping *g)
{
    const sprax_vector *modes = problem->near_null_space;
    sprax_csr permuted;
    g->order = spx_alloc(problem->a->rows.local, sizeof *g->order);
    if (!g->order) return SPRAX_ERROR_MEMORY;
    SPX_TRY(order_by_node(problem, size, g->order));
    SPX_TRY(spx_csr_permute(spx_matrix_csr(problem->a), g->order, g->order, &permuted));
    SPX_TRY(spx_matrix_adopt(&permuted, problem->options, &g->a));
    if (!modes) return SPRAX_OK;
    SPX_TRY(spx_vector_allocate(modes->type, g->a->rows, modes->columns, &g->near_null_space));
    return spx_vector_gather(g->order, modes, g->near_null_space);
}

sprax_status spx_regrouping_create(const sprax_problem *problem, int size, bool by_field,
                                   spx_regrouping *g, sprax_problem *whole)
{
    *whole = *problem;
    if (by_field)
        SPX_TRY(join_fields(problem, size, g));
    else if (!spx_extent_is_whole(problem->a->rows))
        SPX_TRY(join_ranks(problem, size, g));
    if (g->coordinates) whole->coordinates = g->coordinates;
    if (!g->a) return SPRAX_OK;
    whole->a = g->a;
    whole->near_null_space = g->near_null_space;
    whole->order = NULL;
    return spx_matrix_input(g->a, SPRAX_NO_TRANSPOSE, &g->work);
}

sprax_status spx_regrouping_enter(const spx_regrouping *g, const sprax_vector *x)
{
    return g->move ? spx_vector_move(g->move, SPX_FORWARD, x, g->work)
                   : spx_vector_gather(g->order, x, g->work);
}

sprax_status spx_regrouping_leave(const spx_regrouping *g, sprax_vector *x)
{
    return g->move ? spx_vector_move(g->move, SPX_BACKWARD, g->work, x)
                   : spx_vector_scatter(g->order, g->work, x);
}

void spx_regrouping_free(spx_regrouping *g)
{
    sprax_matrix_destroy(&g->a);
    spx_move_destroy(&g->move);
    sprax_vector_destroy(&g->near_null_space);
    sprax_vector_destroy(&g->coordinates);
    sprax_vector_destroy(&g->work);
    spx_free(g->order);
    g->order = NULL;
}
