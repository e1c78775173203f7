#include "solve/driver/working.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "format/ordering.h"
#include "linalg/ranks/nodes.h"
#include "linalg/ranks/partition.h"

/* What the caller has said of the nodes, or 0. Coordinates come one row a node. */
static int64_t hinted_node_size(const spx_given *system)
{
    const sprax_vector *coordinates = system->hint[SPRAX_COORDINATES];
    const int64_t n = system->a->rows.global;
    const int64_t named = spx_option_integer(system->options, SPX_OPTION_AMG_BLOCK_SIZE, 0);
    if (coordinates) return n / coordinates->rows.global;
    return named > 0 && n % named == 0 ? named : 0;
}

/* Whether each node's unknowns follow each other, in this order or for NULL as they stand. */
static bool keeps_nodes(spx_extent rows, const int32_t *order, int64_t size)
{
    int64_t first = 0;
    for (int64_t i = 0; i < rows.local && size > 1; i++) {
        const int64_t index = spx_global_index(rows, order ? order[i] : i);
        if (i % size == 0) first = index - index % size;
        if (index != first + i % size) return false;
    }
    return size <= 1 || rows.local % size == 0;
}

/* `a` is the caller's matrix on the working distribution. */
static sprax_status seek_order(const spx_given *system, const sprax_matrix *a, int64_t node_size,
                               int64_t products, spx_working *working)
{
    bool whole = keeps_nodes(a->rows, NULL, node_size);
    SPX_TRY(spx_comm_all(a->rows.comm, &whole));
    if (!whole || system->survey.saddle) return SPRAX_OK; /* an order would follow constraints */
    SPX_TRY(spx_plan_order(spx_local_csr(a), products, system->options, &working->order));
    if (working->order && !keeps_nodes(a->rows, working->order, node_size)) {
        spx_free(working->order);
        working->order = NULL;
    }
    bool found = working->order != NULL;
    SPX_TRY(spx_comm_any(a->rows.comm, &found));
    if (!found || working->order) return SPRAX_OK;
    /* This rank copies its rows anyway, and the others would wait for its slower products. */
    if (working->move && !spx_matrix_pinned_format(system->a))
        return spx_order_rcm(spx_local_csr(a), (int)node_size, &working->order);
    working->order = spx_alloc(a->rows.local, sizeof *working->order);
    for (int32_t i = 0; working->order && i < a->rows.local; i++) working->order[i] = i;
    return working->order ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static sprax_status seek_distribution(const spx_given *system, int64_t products, int64_t *node_size,
                                      spx_working *working)
{
    const sprax_matrix *a = system->a;
    int size = (int)*node_size;
    if (size == 0) SPX_TRY(spx_matrix_node_size(a, &size));
    *node_size = size;
    SPX_TRY(spx_partition_choose(a, system->options, products, size, &working->rows, working->why,
                                 sizeof working->why));
    return working->rows ? spx_move_create(a->rows.map, working->rows, &working->move) : SPRAX_OK;
}

static sprax_status take_moved(const spx_given *system, const spx_working *working,
                               sprax_matrix **moved)
{
    if (working->move) return sprax_matrix_redistribute(system->a, working->rows, NULL, moved);
    *moved = spx_matrix_retain(system->a);
    return SPRAX_OK;
}

/* Where it moves the matrix to look at it, it leaves that copy in *moved. */
static sprax_status seek_arrangement(const spx_given *system, int64_t products,
                                     spx_working *working, sprax_matrix **moved)
{
    int64_t node_size = hinted_node_size(system);
    working->order_sought = true;
    if (!system->survey.has_entries || !system->survey.square || system->preconditioner)
        return SPRAX_OK;
    if (system->a->shared) SPX_TRY(seek_distribution(system, products, &node_size, working));
    SPX_TRY(take_moved(system, working, moved));
    SPX_TRY(seek_order(system, *moved, node_size, products, working));
    if (spx_working_is_rearranged(working)) spx_working_forget_values(working);
    return SPRAX_OK;
}

static sprax_status make_matrix(const spx_given *system, const sprax_matrix *moved,
                                spx_working *working)
{
    const char *pinned = spx_matrix_pinned_format(system->a);
    const bool own_format = spx_matrix_needs_other_format(system->a, system->options);
    bool copied = working->order || own_format || (system->keep_copy && !working->move) ||
                  moved->device != system->device;
    SPX_TRY(spx_comm_any(moved->rows.comm, &copied));
    if (!copied || !system->survey.has_entries) {
        working->a = spx_matrix_retain(moved);
        return SPRAX_OK;
    }
    SPX_TRY(working->order
                ? spx_matrix_permute_within(moved, working->order, system->options, &working->a)
                : sprax_matrix_copy(moved, SPRAX_NO_TRANSPOSE, moved->type, system->options,
                                    &working->a));
    if (!pinned || own_format) return SPRAX_OK;
    /* Not by sprax_matrix_set_format, which is collective: other ranks may have pinned none. */
    SPX_TRY(sprax_options_set(working->a->options, "format", pinned));
    return sprax_options_set(spx_matrix_local(working->a)->options, "format", pinned);
}

sprax_status spx_working_prepare(const spx_given *system, int64_t products, spx_working *working)
{
    sprax_matrix *moved = NULL;
    sprax_status status = SPRAX_OK;
    if (products > 0 && !working->order_sought)
        status = seek_arrangement(system, products, working, &moved);
    if (status == SPRAX_OK && !working->a && !moved) status = take_moved(system, working, &moved);
    if (status == SPRAX_OK && !working->a) status = make_matrix(system, moved, working);
    sprax_matrix_destroy(&moved);
    if (status != SPRAX_OK || !spx_working_is_rearranged(working)) return status;
    if (!working->b) SPX_TRY(spx_matrix_output(working->a, SPRAX_NO_TRANSPOSE, &working->b));
    return working->x ? SPRAX_OK : spx_vector_like(working->b, &working->x);
}

void spx_working_forget_values(spx_working *working)
{
    sprax_matrix_destroy(&working->a);
}

void spx_working_clear(spx_working *working)
{
    spx_working_forget_values(working);
    sprax_distribution_destroy(&working->rows);
    spx_move_destroy(&working->move);
    spx_free(working->order);
    sprax_vector_destroy(&working->b);
    sprax_vector_destroy(&working->x);
    *working = (spx_working){0};
}

sprax_status spx_working_enter(const spx_working *working, const sprax_vector *x, sprax_vector *y)
{
    if (!working->order)
        return working->move ? spx_vector_move(working->move, SPX_FORWARD, x, y)
                             : sprax_vector_assign(1, x, y);
    if (!working->move) return spx_vector_gather(working->order, x, y);
    sprax_vector *moved = NULL;
    sprax_status status = spx_vector_like(y, &moved);
    if (status == SPRAX_OK) status = spx_vector_move(working->move, SPX_FORWARD, x, moved);
    if (status == SPRAX_OK) status = spx_vector_gather(working->order, moved, y);
    sprax_vector_destroy(&moved);
    return status;
}

sprax_status spx_working_leave(const spx_working *working, const sprax_vector *y, sprax_vector *x)
{
    if (!working->order)
        return working->move ? spx_vector_move(working->move, SPX_BACKWARD, y, x)
                             : sprax_vector_assign(1, y, x);
    if (!working->move) return spx_vector_scatter(working->order, y, x);
    sprax_vector *moved = NULL;
    sprax_status status = spx_vector_like(y, &moved);
    if (status == SPRAX_OK) status = spx_vector_scatter(working->order, y, moved);
    if (status == SPRAX_OK) status = spx_vector_move(working->move, SPX_BACKWARD, moved, x);
    sprax_vector_destroy(&moved);
    return status;
}

/* The hint on the ranks that have its unknowns, `size` of them to each of its rows. */
static sprax_status place_hint(spx_extent rows, int64_t size, const sprax_vector *hint,
                               sprax_vector **placed)
{
    const int64_t count = rows.local / size;
    if (size == 1 || !spx_extent_is_shared(rows))
        return spx_vector_onto(hint, size == 1 ? rows : spx_extent_serial(count), placed);
    sprax_distribution *nodes = NULL;
    sprax_status status = spx_distribution_of_nodes(rows.map, (int)size, &nodes);
    if (status == SPRAX_OK) status = sprax_vector_redistribute(hint, nodes, placed);
    sprax_distribution_destroy(&nodes);

    return status;
}

/* A hint has a row for each unknown, or for each node. Nodes that ranks split stay as they came. */
static sprax_status arrange_hint(const spx_working *working, const sprax_vector *hint,
                                 const sprax_vector **arranged)
{
    const spx_extent rows = working->a->cols;
    *arranged = hint;
    if (!hint) return SPRAX_OK;
    const int64_t size = rows.global / hint->rows.global, count = rows.local / size;
    if (!working->order && (size > 1 || spx_extents_match(hint->rows, rows))) return SPRAX_OK;
    sprax_vector *placed = NULL, *ordered = NULL;
    SPX_TRY(place_hint(rows, size, hint, &placed));
    *arranged = placed;
    if (!working->order) return SPRAX_OK;

    int32_t *order = spx_alloc(count, sizeof *order);
    sprax_status status = order ? spx_vector_like(placed, &ordered) : SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; order && i < count; i++)
        order[i] = (int32_t)(working->order[i * size] / size);
    if (status == SPRAX_OK) status = spx_vector_gather(order, placed, ordered);
    spx_free(order);
    sprax_vector_destroy(&placed);
    *arranged = ordered;
    return status;
}

sprax_status spx_working_problem(const spx_given *system, const spx_working *working,
                                 const sprax_options *options, sprax_problem *problem)
{
    *problem = (sprax_problem){.a = working->a,
                               .options = options,
                               .hermitian = system->survey.mirror.hermitian,
                               .symmetric = system->survey.mirror.symmetric,
                               .order = working->order,
                               .smallest_row = system->survey.tally.smallest,
                               .largest_row = system->survey.tally.largest};
    SPX_TRY(arrange_hint(working, system->hint[SPRAX_COORDINATES], &problem->coordinates));
    return arrange_hint(working, system->hint[SPRAX_NEAR_NULL_SPACE], &problem->near_null_space);
}

void spx_working_release(const spx_given *system, sprax_problem *problem)
{
    if (problem->coordinates != system->hint[SPRAX_COORDINATES])
        sprax_vector_destroy((sprax_vector **)&problem->coordinates);
    if (problem->near_null_space != system->hint[SPRAX_NEAR_NULL_SPACE])
        sprax_vector_destroy((sprax_vector **)&problem->near_null_space);
}
