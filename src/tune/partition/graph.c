#include "tune/partition/graph.h"

#include "base/memory.h"
#include "base/status.h"

int32_t *spx_graph_new_marks(const spx_graph *g)
{
    return spx_alloc(g->rows.local + (g->halo ? g->halo->cols : 0), sizeof(int32_t));
}

sprax_status spx_graph_share_marks(const spx_graph *g, int32_t *marks)
{
    if (!g->halo) return SPRAX_OK;
    return spx_exchange_fetch(g->exchange, sizeof *marks, marks, marks + g->local->cols);
}

/* The leader of a row, where it stands just before it as in a whole node; else -1. */
static int64_t leader_nearby(const spx_graph *g, int64_t row)
{
    const int64_t index = spx_graph_index(g, row), behind = index % g->node_size;
    const bool found = row >= behind && spx_graph_index(g, row - behind) == index - behind;
    return found ? row - behind : -1;
}

sprax_status spx_graph_has_whole_nodes(const spx_graph *g, bool *whole)
{
    *whole = true;
    if (g->node_size == 1) return SPRAX_OK;
    for (int64_t i = 0; i < g->rows.local && *whole; i++) *whole = leader_nearby(g, i) >= 0;
    return spx_comm_all(g->rows.comm, whole);
}

/* The rows in `stray` ask whichever rank has their leader. */
static sprax_status ask_leaders(const spx_graph *g, int64_t count, const int32_t *stray,
                                int32_t *marks)
{
    int64_t *places = spx_alloc(count, sizeof *places), distinct = count;
    int32_t *slot = spx_alloc(2 * count, sizeof *slot);
    spx_exchange *plan = NULL;
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (places && slot) {
        for (int64_t k = 0; k < count; k++)
            places[k] = spx_graph_index(g, stray[k]) / g->node_size * g->node_size;
        status = spx_distribution_places(g->rows.map, count, places, places);
    }
    if (status == SPRAX_OK) status = spx_places_compact(&distinct, places, slot);
    if (status == SPRAX_OK) status = spx_exchange_create(g->rows.map, distinct, places, &plan);
    if (status == SPRAX_OK) status = spx_exchange_fetch(plan, sizeof *marks, marks, slot + count);
    for (int64_t k = 0; k < count && status == SPRAX_OK; k++)
        marks[stray[k]] = slot[count + slot[k]];
    spx_exchange_destroy(&plan);
    spx_free(places);
    spx_free(slot);
    return status;
}

sprax_status spx_graph_follow_leaders(const spx_graph *g, int32_t *marks)
{
    if (g->node_size == 1) return SPRAX_OK;
    int32_t *stray = spx_alloc(g->rows.local, sizeof *stray);
    if (!stray) return SPRAX_ERROR_MEMORY;
    int64_t count = 0;
    for (int32_t i = 0; i < g->rows.local; i++) {
        const int64_t leader = leader_nearby(g, i);
        if (leader < 0)
            stray[count++] = i;
        else
            marks[i] = marks[leader];
    }
    const sprax_status status =
        g->halo || count > 0 ? ask_leaders(g, count, stray, marks) : SPRAX_OK;
    spx_free(stray);
    return status;
}
