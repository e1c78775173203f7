/* Symmetry. Each rank checks its own block, and sends its other entries to the ranks that hold
 * their mirror images. */
#include "solve/driver/mirror.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "solve/ranks/rows.h"

#include <string.h>

/* Entry (row, col) in places. Its value follows, and then the diagonal entry of its row. */
typedef struct {
    int64_t row, col;
} crossing;

/* So many entries are sent at a time, to bound the memory. */
enum { BATCH = 1 << 18 };

static size_t item_size(sprax_type type)
{
    return sizeof(crossing) + 2 * sprax_type_size(type);
}

/* Zero where k is negative. */
static void copy_entry(const sprax_csr *a, int64_t k, void *to)
{
    if (k < 0)
        memset(to, 0, sprax_type_size(a->type));
    else
        memcpy(to, spx_element(a->type, a->value, k), sprax_type_size(a->type));
}

static int64_t find_in_halo(const spx_shared *shared, int64_t row, int64_t place)
{
    int64_t low = shared->halo.start[row], high = shared->halo.start[row + 1];
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        const int64_t found = shared->ghost[shared->halo.col[middle]];
        if (found == place) return middle;
        if (found < place)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

/* An entry, its image and their two diagonal entries are a matrix of order 2. */
static spx_mirror compare(const sprax_matrix *a, const crossing *entry)
{
    const spx_survey_kernels *kernels = spx_kernels(&spx_survey_group, a->type);
    const sprax_csr *local = spx_local_csr(a);
    const size_t size = sprax_type_size(a->type);
    const int64_t j = entry->col - spx_extent_first(a->rows);
    int64_t start[] = {0, 2, 4}, cursor[2];
    int32_t col[] = {0, 1, 0, 1};
    sprax_scalar room[4];
    char *value = (char *)room;
    memcpy(value, (const char *)(entry + 1) + size, size);
    memcpy(value + size, entry + 1, size);
    copy_entry(spx_halo_csr(a), find_in_halo(a->shared, j, entry->row), value + 2 * size);
    copy_entry(local, spx_csr_find(local, j, (int32_t)j), value + 3 * size);
    return kernels->check_mirror(&(sprax_csr){a->type, 2, 2, start, col, value}, cursor);
}

typedef struct {
    const sprax_matrix *a;
    int64_t step, row, entry; /* how far it has come */
    char *items;
    int *owner;
} sender;

static int64_t pack(sender *s)
{
    const sprax_csr *local = spx_local_csr(s->a), *halo = spx_halo_csr(s->a);
    int64_t count = 0;
    for (; s->row < halo->rows; s->row += s->step) {
        const int64_t i = s->row, diagonal = spx_csr_find(local, i, (int32_t)i);
        for (s->entry = spx_max(s->entry, halo->start[i]); s->entry < halo->start[i + 1];
             s->entry++) {
            if (count == BATCH) return count;
            crossing *item = (crossing *)(s->items + (size_t)count * item_size(halo->type));
            *item = (crossing){spx_extent_first(s->a->rows) + i,
                               s->a->shared->ghost[halo->col[s->entry]]};
            copy_entry(halo, s->entry, item + 1);
            copy_entry(local, diagonal, spx_element(halo->type, item + 1, 1));
            s->owner[count++] = spx_place_owner(s->a->rows.map, item->col);
        }
    }
    return count;
}

static sprax_status agree(const sprax_comm *comm, spx_mirror *mirror)
{
    SPX_TRY(spx_comm_all(comm, &mirror->symmetric));
    return spx_comm_all(comm, &mirror->hermitian);
}

static sprax_status check_crossings(sender *s, spx_mirror *mirror)
{
    const sprax_comm *comm = s->a->rows.comm;
    const size_t size = item_size(s->a->type);
    if (!s->items || !s->owner) return spx_fail_memory();
    SPX_TRY(agree(comm, mirror));
    for (bool more = true; more && (mirror->symmetric || mirror->hermitian);) {
        spx_parcels arrived;
        SPX_TRY(spx_poll_interrupt());
        SPX_TRY(spx_comm_route(comm, size, pack(s), s->owner, s->items, &arrived));
        for (int64_t k = 0; k < arrived.count; k++) {
            const spx_mirror pair =
                compare(s->a, (const crossing *)((char *)arrived.items + (size_t)k * size));
            mirror->symmetric &= pair.symmetric;
            mirror->hermitian &= pair.hermitian;
        }
        spx_parcels_free(&arrived);
        more = s->row < s->a->rows.local;
        SPX_TRY(spx_comm_any(comm, &more));
        SPX_TRY(agree(comm, mirror));
    }
    return SPRAX_OK;
}

sprax_status spx_find_mirror(const sprax_matrix *a, int64_t step, spx_mirror *mirror)
{
    const spx_survey_kernels *kernels = spx_kernels(&spx_survey_group, a->type);
    const sprax_csr *local = spx_local_csr(a);
    int64_t *cursor = spx_alloc(step > 0 ? 0 : local->rows, sizeof *cursor);
    if (!cursor) return SPRAX_ERROR_MEMORY;
    *mirror = step > 0 ? kernels->sample_mirror(local, step) : kernels->check_mirror(local, cursor);
    spx_free(cursor);
    if (!a->shared) return SPRAX_OK;

    const int64_t room = spx_min(BATCH, spx_csr_entries(spx_halo_csr(a)));
    sender s = {a, spx_max(step, 1), .items = spx_alloc(room, item_size(a->type)),
                .owner = spx_alloc(room, sizeof(int))};
    const sprax_status status = check_crossings(&s, mirror);
    spx_free(s.items);
    spx_free(s.owner);
    return status;
}
