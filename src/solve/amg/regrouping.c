#include "solve/amg/regrouping.h"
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
                              int size, spx_regrouping *g)
{
    SPX_TRY(sprax_matrix_redistribute(problem->a, rows, rows, &g->a));
    SPX_TRY(spx_move_create(problem->a->rows.map, rows, &g->move));
    if (problem->near_null_space)
        SPX_TRY(sprax_vector_redistribute(problem->near_null_space, rows, &g->near_null_space));
    if (problem->coordinates)
        SPX_TRY(move_coordinates(problem->coordinates, rows, size, &g->coordinates));
    return spx_matrix_input(g->a, SPRAX_NO_TRANSPOSE, &g->work);
}

sprax_status spx_regrouping_create(const sprax_problem *problem, int size, spx_regrouping *g,
                                   sprax_problem *whole)
{
    sprax_distribution *joined = NULL;
    *whole = *problem;
    if (!spx_extent_is_whole(problem->a->rows))
        SPX_TRY(spx_distribution_join_nodes(problem->a->rows.map, size, &joined));
    if (!joined) return SPRAX_OK;
    const sprax_status status = move_rows(problem, joined, size, g);
    sprax_distribution_destroy(&joined);
    whole->a = g->a;
    whole->near_null_space = g->near_null_space;
    whole->coordinates = g->coordinates;
    whole->order = NULL;
    return status;
}

void spx_regrouping_free(spx_regrouping *g)
{
    sprax_matrix_destroy(&g->a);
    spx_move_destroy(&g->move);
    sprax_vector_destroy(&g->near_null_space);
    sprax_vector_destroy(&g->coordinates);
    sprax_vector_destroy(&g->work);
}
