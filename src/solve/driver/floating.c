/* Union-find with path halving. Each set's root is its first row, so one pass can number them.
 *
 * Between ranks the sets are joined as by Shiloach and Vishkin (1982): each row has a label, which
 * is a place. In each round a root takes the least label that an entry links it to, and then labels
 * jump along their chains. The rounds grow like the logarithm of the rows. */
#include "solve/driver/floating.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "solve/ranks/rows.h"

#include <complex.h>
#include <math.h>

enum { ROUNDING_EPSILONS = 4, ROWS_A_POLL = 4096 };

/* The label of rows that are linked to one that does not sum to zero. It is less than any place. */
enum { GROUNDED = -1 };

static int32_t root_of(int32_t *parent, int32_t i)
{
    for (; parent[i] != i; i = parent[i]) parent[i] = parent[parent[i]];
    return i;
}

static bool sums_to_zero(const sprax_matrix *a, int64_t i)
{
    const sprax_csr *const both[] = {spx_local_csr(a), spx_halo_csr(a), NULL};
    sprax_scalar sum = 0;
    long double total = 0;
    for (const sprax_csr *const *part = both; *part; part++)
        for (int64_t k = (*part)->start[i]; k < (*part)->start[i + 1]; k++) {
            const sprax_scalar value = spx_scalar_load(a->type, (*part)->value, k);
            sum += value;
            total += spx_scalar_rough_size(value);
        }
    return spx_scalar_rough_size(sum) <= ROUNDING_EPSILONS * spx_type_epsilon(a->type) * total;
}

static void link_row(const sprax_csr *a, int32_t i, int32_t *parent)
{
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        if (spx_scalar_load(a->type, a->value, k) == 0) continue;
        const int32_t u = root_of(parent, i), v = root_of(parent, a->col[k]);
        parent[spx_max(u, v)] = (int32_t)spx_min(u, v);
    }
}

/* Labels each row with the place of the first of its set on this rank, or as GROUNDED. */
static sprax_status label_rows(const sprax_matrix *a, int32_t *parent, int64_t *label)
{
    const int64_t n = a->rows.local, first = spx_extent_first(a->rows);
    for (int32_t i = 0; i < n; i++) parent[i] = i;
    for (int32_t i = 0; i < n; i++) {
        if (i % ROWS_A_POLL == 0) SPX_TRY(spx_poll_interrupt());
        label[i] = sums_to_zero(a, i) ? first + i : GROUNDED;
        if (label[i] != GROUNDED) link_row(spx_local_csr(a), i, parent);
    }
    for (int32_t i = 0; i < n; i++)
        if (label[i] == GROUNDED) label[root_of(parent, i)] = GROUNDED;
    for (int32_t i = 0; i < n; i++) label[i] = label[parent[i]];
    return SPRAX_OK;
}

/* Plans to read the places that the labels name. slot[i] is row i's among them, or -1. */
static sprax_status plan_labels(const sprax_distribution *d, int64_t n, const int64_t *label,
                                int32_t *slot, spx_exchange **plan)
{
    int64_t count = 0, *places = spx_alloc(n, sizeof *places);
    if (!places) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < n; i++)
        if (label[i] != GROUNDED) places[count++] = label[i];
    int64_t left = count;
    sprax_status status = spx_places_compact(&count, places, slot);
    for (int64_t i = n - 1; status == SPRAX_OK && i >= 0; i--)
        slot[i] = label[i] == GROUNDED ? -1 : slot[--left];
    if (status == SPRAX_OK) status = spx_exchange_create(d, count, places, plan);
    spx_free(places);
    return status;
}

/* Replaces each label by the value of the row that it names. */
static sprax_status look_up(spx_extent rows, const int64_t *value, int32_t *slot, int64_t *label,
                            bool *changed)
{
    spx_exchange *plan = NULL;
    SPX_TRY(plan_labels(rows.map, rows.local, label, slot, &plan));
    int64_t *found = spx_alloc(plan->ghosts, sizeof *found);
    const sprax_status status =
        found ? spx_exchange_fetch(plan, sizeof *found, value, found) : SPRAX_ERROR_MEMORY;
    *changed = false;
    for (int64_t i = 0; status == SPRAX_OK && i < rows.local; i++) {
        if (slot[i] < 0) continue;
        *changed |= label[i] != found[slot[i]];
        label[i] = found[slot[i]];
    }
    spx_free(found);
    spx_exchange_destroy(&plan);
    return status == SPRAX_OK ? spx_comm_any(rows.comm, changed) : status;
}

typedef struct {
    int64_t root, label;
} hook;

static int64_t find_hooks(const sprax_matrix *a, const int64_t *label, const int64_t *ghost,
                          hook *hooks, int *owner)
{
    const sprax_csr *halo = spx_halo_csr(a);
    int64_t count = 0;
    for (int64_t i = 0; i < halo->rows; i++)
        for (int64_t k = halo->start[i]; k < halo->start[i + 1]; k++) {
            const int64_t other = ghost[halo->col[k]];
            if (other == label[i] || spx_scalar_load(a->type, halo->value, k) == 0) continue;
            const hook next = {spx_max(other, label[i]), spx_min(other, label[i])};
            if (count > 0 && hooks[count - 1].root == next.root &&
                hooks[count - 1].label <= next.label)
                continue;
            owner[count] = spx_place_owner(a->rows.map, next.root);
            hooks[count++] = next;
        }
    return count;
}

static sprax_status hook_roots(const sprax_matrix *a, int64_t *label, bool *changed)
{
    const sprax_csr *halo = spx_halo_csr(a);
    int64_t *ghost = spx_alloc(halo->cols, sizeof *ghost);
    hook *hooks = spx_alloc(spx_csr_entries(halo), sizeof *hooks);
    int *owner = spx_alloc(spx_csr_entries(halo), sizeof *owner);
    spx_parcels arrived = {0};
    sprax_status status = ghost && hooks && owner
                              ? spx_exchange_fetch(a->shared->exchange, sizeof *ghost, label, ghost)
                              : spx_fail_memory();
    if (status == SPRAX_OK)
        status = spx_comm_route(a->rows.comm, sizeof *hooks,
                                find_hooks(a, label, ghost, hooks, owner), owner, hooks, &arrived);
    for (int64_t k = 0; k < arrived.count; k++) {
        const hook *asked = (const hook *)arrived.items + k;
        int64_t *root = &label[asked->root - spx_extent_first(a->rows)];
        *root = spx_min(*root, asked->label);
    }
    *changed = arrived.count > 0;
    spx_parcels_free(&arrived);
    spx_free(ghost);
    spx_free(hooks);
    spx_free(owner);
    return status == SPRAX_OK ? spx_comm_any(a->rows.comm, changed) : status;
}

static sprax_status join_across_ranks(const sprax_matrix *a, int32_t *work, int64_t *label)
{
    for (;;) {
        bool changed = false;
        SPX_TRY(spx_poll_interrupt());
        SPX_TRY(hook_roots(a, label, &changed));
        if (!changed) return SPRAX_OK;
        while (changed) SPX_TRY(look_up(a->rows, label, work, label, &changed));
    }
}

/* The rank of a part's first row keeps its totals. `number` has that rank's own numbers for them.
 */
static sprax_status plan_totals(spx_extent rows, int64_t *number, int64_t *label,
                                spx_floating *parts)
{
    sprax_distribution *keepers = NULL;
    bool changed = false;
    SPX_TRY(sprax_distribution_sized(rows.comm, parts->count, &keepers));
    for (int64_t i = 0; i < rows.local; i++) number[i] += keepers->first[rows.comm->rank];
    parts->all = keepers->global;
    sprax_status status = look_up(rows, number, parts->part, label, &changed);
    if (status == SPRAX_OK)
        status = plan_labels(keepers, rows.local, label, parts->part, &parts->plan);
    if (status == SPRAX_OK) parts->count = parts->plan->ghosts;
    sprax_distribution_destroy(&keepers);
    return status;
}

static sprax_status find(const sprax_matrix *a, int64_t *label, int64_t *number,
                         spx_floating *parts)
{
    const int64_t n = a->rows.local, first = spx_extent_first(a->rows);
    SPX_TRY(label_rows(a, parts->part, label));
    if (a->shared) SPX_TRY(join_across_ranks(a, parts->part, label));
    for (int64_t i = 0; i < n; i++) number[i] = label[i] == first + i ? parts->count++ : 0;
    if (a->shared) return plan_totals(a->rows, number, label, parts);
    for (int64_t i = 0; i < n; i++)
        parts->part[i] = label[i] == GROUNDED ? -1 : (int32_t)number[label[i]];
    parts->all = parts->count;
    return SPRAX_OK;
}

sprax_status spx_floating_find(const sprax_matrix *a, spx_floating *parts)
{
    const int64_t n = a->rows.local;
    *parts = (spx_floating){.part = spx_alloc(n, sizeof *parts->part)};
    int64_t *label = parts->part ? spx_alloc(2 * n, sizeof *label) : NULL;
    const sprax_status status = label ? find(a, label, label + n, parts) : SPRAX_ERROR_MEMORY;
    spx_free(label);
    return status;
}

void spx_floating_free(spx_floating *parts)
{
    spx_free(parts->part);
    spx_exchange_destroy(&parts->plan);
    *parts = (spx_floating){0};
}
