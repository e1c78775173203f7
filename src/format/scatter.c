#include "format/scatter.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernel/csr_kernels.h"

#include <string.h>

typedef struct {
    spx_reach reach;
    void *sums; /* NULL for part 0, which adds into y */
} buffer;

struct spx_scatter {
    sprax_type type;
    int64_t rows;
    int parts;
    const spx_csr_kernels *kernels;
    buffer buffers[];
};

typedef struct {
    const spx_scatter *scatter;
    spx_scatter_body body;
    void *data, *y;
} product;

int spx_scatter_parts(int parts, int64_t rows, int64_t entries)
{
    return (int)spx_max(spx_min(parts, entries / spx_max(rows, 1)), 1);
}

sprax_status spx_scatter_create(sprax_type type, int64_t rows, int parts, const spx_reach *reach,
                                spx_scatter **scatter)
{
    spx_scatter *s = *scatter = spx_alloc_zeroed(1, sizeof *s + (size_t)parts * sizeof(buffer));
    if (!s) return SPRAX_ERROR_MEMORY;
    *s = (spx_scatter){type, rows, parts, spx_kernels(&spx_csr_group, type)};
    for (int p = 0; p < parts; p++) {
        buffer *b = &s->buffers[p];
        b->reach = reach ? reach[p] : (spx_reach){0, rows};
        b->reach.high = spx_max(b->reach.high, b->reach.low);
        if (p == 0) continue;
        b->sums = spx_alloc(b->reach.high - b->reach.low, sprax_type_size(type));
        if (b->sums) continue;
        spx_scatter_destroy(scatter);
        return SPRAX_ERROR_MEMORY;
    }
    return SPRAX_OK;
}

void spx_scatter_destroy(spx_scatter **scatter)
{
    if (!*scatter) return;
    for (int p = 0; p < (*scatter)->parts; p++) spx_free((*scatter)->buffers[p].sums);
    spx_free(*scatter);
    *scatter = NULL;
}

static void add_terms(void *data, spx_part part)
{
    const product *job = data;
    const spx_scatter *s = job->scatter;
    const buffer *b = &s->buffers[part.index];
    const spx_reach reach = b->sums ? b->reach : (spx_reach){0, s->rows};
    void *sums = b->sums ? b->sums : job->y;
    if (reach.high == reach.low) return;
    memset(sums, 0, (size_t)(reach.high - reach.low) * sprax_type_size(s->type));
    job->body(job->data, part.index, reach.low, sums);
}

static void add_buffers(void *data, spx_part part)
{
    const product *job = data;
    const spx_scatter *s = job->scatter;
    for (const buffer *b = s->buffers + 1; b < s->buffers + s->parts; b++) {
        const int64_t low = spx_max(b->reach.low, part.begin);
        const int64_t high = spx_min(b->reach.high, part.end);
        if (low < high)
            s->kernels->add(high - low, spx_element(s->type, b->sums, low - b->reach.low),
                            spx_element(s->type, job->y, low));
    }
}

void spx_scatter_run(const spx_scatter *scatter, spx_scatter_body body, void *data, void *y)
{
    product job = {scatter, body, data, y};
    spx_parallel_for(scatter->parts, scatter->parts, add_terms, &job);
    if (scatter->parts > 1) spx_parallel_for(scatter->parts, scatter->rows, add_buffers, &job);
}
