#include "format/carry.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "format/schedule.h"
#include "kernel/csr_kernels.h"

#include <string.h>

/* A buffer holds this many times the nodes in use, so each is moved at most once on average. */
enum { SLACK = 2 };

/* All in nodes. Each part's own cache line. */
typedef struct {
    _Alignas(64) char *sums;
    int64_t room;
    int64_t ahead;           /* a granule adds to nodes less than this far from its first */
    int64_t origin, cleared; /* the buffer holds nodes [origin, cleared) */
} buffer;

struct spx_carry {
    sprax_schedule schedule;
    const sprax_csr *a; /* during creation alone */
    int node_rows;
    buffer buffers[];
};

static void measure_reach(void *data, spx_part part)
{
    spx_carry *carry = data;
    const sprax_csr *a = carry->a;
    const int64_t first = carry->schedule.boundary[part.index];
    const int64_t last = carry->schedule.boundary[part.index + 1];
    int64_t reach = 0;
    for (int64_t i = first; i < last; i++) {
        const int64_t k = spx_first_column_from(a->col, a->start[i], a->start[i + 1], last);
        if (k > a->start[i]) reach = spx_max(reach, a->col[k - 1] - i);
    }
    buffer *b = &carry->buffers[part.index];
    b->ahead = (carry->schedule.granule + reach) / carry->node_rows + 1;
    b->room = spx_min(SLACK * b->ahead, (last - first) / carry->node_rows);
}

sprax_status spx_carry_create(const sprax_csr *a, sprax_schedule *schedule, int node_rows,
                              size_t node_bytes, spx_carry **carry)
{
    const int parts = schedule->parts;
    spx_carry *c = *carry = spx_alloc_zeroed(1, sizeof *c + (size_t)parts * sizeof(buffer));
    if (!c) return SPRAX_ERROR_MEMORY;
    schedule->carries = true;
    *c = (spx_carry){*schedule, a, node_rows};
    spx_parallel_for(parts, parts, measure_reach, c);
    for (buffer *b = c->buffers; b < c->buffers + parts; b++) {
        b->sums = spx_alloc(b->room, node_bytes);
        if (b->sums) continue;
        spx_carry_destroy(carry);
        return SPRAX_ERROR_MEMORY;
    }
    return SPRAX_OK;
}

void spx_carry_destroy(spx_carry **carry)
{
    if (!*carry) return;
    for (int p = 0; p < (*carry)->schedule.parts; p++) spx_free((*carry)->buffers[p].sums);
    spx_free(*carry);
    *carry = NULL;
}

static int64_t horizon(const spx_carry *carry, int part, int64_t row)
{
    return spx_min(row / carry->node_rows + carry->buffers[part].ahead,
                   carry->schedule.boundary[part + 1] / carry->node_rows);
}

int64_t spx_carry_horizon(const spx_carry *carry, int64_t row)
{
    return horizon(carry, spx_schedule_part(&carry->schedule, row), row);
}

void *spx_carry_advance(spx_carry *carry, int64_t row, int64_t node_bytes)
{
    const int part = spx_schedule_part(&carry->schedule, row);
    const int64_t *boundary = carry->schedule.boundary + part;
    const int64_t size = node_bytes, node = row / carry->node_rows;
    buffer *b = &carry->buffers[part];
    const int64_t needed = horizon(carry, part, row);

    if (row == boundary[0]) b->origin = b->cleared = node;
    if (needed - b->origin > b->room) {
        memmove(b->sums, b->sums + (node - b->origin) * size, (size_t)((b->cleared - node) * size));
        b->origin = node;
    }
    memset(b->sums + (b->cleared - b->origin) * size, 0, (size_t)((needed - b->cleared) * size));
    b->cleared = needed;
    return b->sums + (node - b->origin) * size;
}
