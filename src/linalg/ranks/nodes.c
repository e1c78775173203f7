/* A distribution may scatter a node's unknowns, so that no rank's rows show the nodes. They are
 * looked for in a sample instead: a few runs of consecutive rows, gathered on one rank. */
#include "linalg/ranks/nodes.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/nodes.h"
#include "linalg/ranks/shared.h"

/* Every size that can be found divides a run. Longer rows belong to no mesh. */
enum { RUN = 60, RUNS = 16, LONGEST_ROW = 1000 };

typedef struct {
    int64_t row, col; /* of the sample, and global */
    sprax_scalar value;
} sampled_entry;

/* The last run takes the rows left over, so that the same sizes divide the sample and A. */
static int64_t sample_rows(int64_t n)
{
    return spx_min(n / RUN, RUNS) * RUN + n % RUN;
}

static int64_t sampled_row(int64_t n, int64_t s)
{
    const int64_t runs = n / RUN, run = s / RUN;
    if (runs <= RUNS) return s;
    return (run == RUNS ? runs : (2 * run + 1) * runs / RUNS / 2) * RUN + s % RUN;
}

/* Counts this rank's entries of the sample and, unless `entries` is NULL, lists them. */
static int64_t list_entries(const sprax_matrix *a, const int64_t *ghost, sampled_entry *entries)
{
    const spx_split_rows split = spx_matrix_split(a);
    const sprax_csr *parts[] = {&split.local, &split.halo};
    int64_t count = 0;
    for (int64_t s = 0; s < sample_rows(a->rows.global); s++) {
        const int64_t i = sprax_distribution_to_local(a->rows.map, sampled_row(a->rows.global, s));
        for (int p = 0; i >= 0 && p < (a->shared ? 2 : 1); p++) {
            const sprax_csr *m = parts[p];
            if (m->start[i + 1] - m->start[i] > LONGEST_ROW) continue;
            for (int64_t k = m->start[i]; k < m->start[i + 1]; k++, count++) {
                if (!entries) continue;
                entries[count].row = s;
                entries[count].col =
                    p ? ghost[m->col[k]] : sprax_distribution_to_global(a->cols.map, m->col[k]);
                entries[count].value = spx_scalar_load(a->type, m->value, k);
            }
        }
    }
    return count;
}

static sprax_status gather_sample(const sprax_matrix *a, spx_parcels *sample)
{
    const spx_split_rows split = spx_matrix_split(a);
    const int64_t ghosts = split.halo.cols, count = list_entries(a, NULL, NULL);
    int64_t *ghost = spx_alloc(ghosts, sizeof *ghost);
    sampled_entry *entries = spx_alloc_zeroed(count, sizeof *entries);
    sprax_status status = ghost && entries
                              ? spx_distribution_indices(a->cols.map, ghosts, split.ghost, ghost)
                              : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) {
        list_entries(a, ghost, entries);
        status = spx_comm_gather(a->rows.comm, 0, sizeof *entries, count, entries, sample);
    }
    spx_free(ghost);
    spx_free(entries);
    return status;
}

/* Runs of columns that the sample does not touch are left out. */
static sprax_status fill_sample(const spx_parcels *sample, int64_t *run, int32_t *slot,
                                int64_t *next, sprax_csr *m)
{
    const sampled_entry *entries = sample->items;
    int64_t runs = sample->count;
    for (int64_t k = 0; k < sample->count; k++) {
        run[k] = entries[k].col / RUN;
        next[entries[k].row]++;
    }
    SPX_TRY(spx_places_compact(&runs, run, slot));
    spx_counts_to_places(1, m->rows, next, m->start);
    m->cols = runs * RUN;
    for (int64_t k = 0; k < sample->count; k++) {
        const int64_t to = next[entries[k].row]++;
        m->col[to] = slot[k] * RUN + (int32_t)(entries[k].col % RUN);
        spx_scalar_store(m->type, entries[k].value, m->value, to);
    }
    return spx_csr_canonicalise(m);
}

static sprax_status judge_sample(const sprax_matrix *a, const spx_parcels *sample, int *size)
{
    const int64_t rows = sample_rows(a->rows.global);
    int64_t *run = spx_alloc(sample->count, sizeof *run);
    int64_t *next = spx_alloc_zeroed(rows, sizeof *next);
    int32_t *slot = spx_alloc(sample->count, sizeof *slot);
    sprax_csr m = {0};
    sprax_status status = run && next && slot
                              ? spx_csr_allocate(a->type, rows, 0, sample->count, &m)
                              : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = fill_sample(sample, run, slot, next, &m);
    if (status == SPRAX_OK) *size = spx_node_size_of(&m);
    spx_csr_free(&m);
    spx_free(run);
    spx_free(next);
    spx_free(slot);
    return status;
}

sprax_status spx_matrix_node_size(const sprax_matrix *a, int *size)
{
    const bool in_order = spx_extent_is_whole(a->rows);
    *size = in_order ? spx_node_size_of(spx_matrix_csr(a)) : 1;
    if (in_order) return SPRAX_OK;
    spx_parcels sample = {0};
    sprax_status status = gather_sample(a, &sample);
    if (status == SPRAX_OK && sample.count > 0) status = judge_sample(a, &sample, size);
    spx_parcels_free(&sample);
    return status == SPRAX_OK ? spx_comm_broadcast(a->rows.comm, 0, sizeof *size, size) : status;
}

static bool has_whole_nodes(const sprax_distribution *rows, int size)
{
    if (rows->local % size != 0) return false;
    const int64_t checked =
        spx_distribution_is_consecutive(rows) ? spx_min(rows->local, size) : rows->local;
    for (int64_t i = 0; i < checked; i += size) {
        const int64_t first = sprax_distribution_to_global(rows, i);
        if (first % size != 0) return false;
        for (int c = 1; c < size; c++)
            if (sprax_distribution_to_global(rows, i + c) != first + c) return false;
    }
    return true;
}

/* A node follows one of its unknowns, drawn at random: the first would put every node on one rank
 * where a cyclic distribution has as many ranks as a node has unknowns. */
static sprax_status follow_members(const sprax_distribution *rows, int size,
                                   sprax_distribution **joined)
{
    int64_t *leader = spx_alloc(rows->local, sizeof *leader);
    int *owner = spx_alloc(rows->local, sizeof *owner);
    sprax_status status = leader && owner ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; status == SPRAX_OK && i < rows->local; i++) {
        const int64_t node = sprax_distribution_to_global(rows, i) / size;
        leader[i] = node * size + (int64_t)(spx_scramble((uint64_t)node) % (uint64_t)size);
    }
    if (status == SPRAX_OK) status = sprax_distribution_owners(rows, rows->local, leader, owner);
    if (status == SPRAX_OK) status = sprax_distribution_by_owner(rows, owner, joined);
    spx_free(leader);
    spx_free(owner);
    return status;
}

sprax_status spx_distribution_join_nodes(const sprax_distribution *rows, int size,
                                         sprax_distribution **joined)
{
    bool whole = size == 1 || has_whole_nodes(rows, size);
    *joined = NULL;
    SPX_TRY(spx_comm_all(rows->comm, &whole));
    if (whole) return SPRAX_OK;
    if (!spx_distribution_is_consecutive(rows)) return follow_members(rows, size, joined);
    const int64_t *first = rows->first + rows->comm->rank;
    return sprax_distribution_sized(rows->comm, (first[1] / size - first[0] / size) * size, joined);
}

sprax_status spx_distribution_of_nodes(const sprax_distribution *rows, int size,
                                       sprax_distribution **nodes)
{
    const int64_t count = rows->local / size;
    if (spx_distribution_is_consecutive(rows))
        return sprax_distribution_sized(rows->comm, count, nodes);
    int64_t *index = spx_alloc(count, sizeof *index);
    if (!index) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        index[i] = sprax_distribution_to_global(rows, i * size) / size;
    const sprax_status status = sprax_distribution_indexed(rows->comm, count, index, nodes);
    spx_free(index);
    return status;
}
