/* Blocks of a split matrix, and what eliminating one block by a diagonal leaves of another. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "format/csr.h"
#include "solve/schur/split.h"

#include <string.h>

typedef struct {
    const spx_saddle_kernels *kernels;
    const spx_split *split;
    const spx_block *block;
    int32_t *seen; /* a stretch for each part, or NULL */
    sprax_csr *out;
    void *sum;
} job;

static void block_part(void *data, spx_part part)
{
    const job *j = data;
    const int64_t cols = j->block->cols.count;
    int32_t *seen = j->seen ? j->seen + part.index * cols : NULL;
    if (seen) memset(seen, -1, (size_t)cols * sizeof *seen);
    j->kernels->block(j->split, j->block, part.begin, part.end, seen, j->out);
}

static sprax_status count_and_fill(job *j, int parts)
{
    sprax_csr *out = j->out;
    spx_parallel_for(parts, out->rows, block_part, j);
    out->start[0] = 0;
    for (int64_t i = 0; i < out->rows; i++) out->start[i + 1] += out->start[i];
    out->col = spx_alloc(spx_csr_entries(out), sizeof *out->col);
    out->value = spx_alloc(spx_csr_entries(out), sprax_type_size(out->type));
    if (!out->col || !out->value) return spx_fail_memory();
    spx_parallel_rows(parts, out->rows, out->start, block_part, j);

    /* Within the main block, the field or the border, the new order is the old. */
    const spx_range cols = j->block->cols;
    const int64_t border = j->split->main + j->split->field;
    const bool mixed = cols.first < border && cols.first + cols.count > border;
    return j->block->through || mixed ? spx_csr_canonicalise(out) : SPRAX_OK;
}

sprax_status spx_split_block(const spx_split *split, const spx_block *block, sprax_csr *out)
{
    const sprax_csr *k = split->k;
    const int parts = spx_parts_for(spx_csr_entries(k));
    job j = {spx_kernels(&spx_saddle_group, k->type), split, block, .out = out};
    *out = (sprax_csr){k->type, block->rows.count, block->cols.count,
                       .start = spx_alloc(block->rows.count + 1, sizeof *out->start)};
    if (block->through) j.seen = spx_alloc(parts * out->cols, sizeof *j.seen);
    sprax_status status =
        out->start && (j.seen || !block->through) ? count_and_fill(&j, parts) : spx_fail_memory();
    spx_free(j.seen);
    if (status == SPRAX_OK) status = spx_poll_interrupt();
    if (status != SPRAX_OK) spx_csr_free(out);
    return status;
}

static void round_trips_part(void *data, spx_part part)
{
    const job *j = data;
    const spx_block *b = j->block;
    j->kernels->round_trips(j->split, b->via, b->weight, b->rows.first + part.begin,
                            b->rows.first + part.end, j->sum);
}

void spx_split_round_trips(const spx_split *split, spx_range rows, spx_range via,
                           const void *weight, void *sum)
{
    const spx_block block = {.rows = rows, .via = via, .weight = weight};
    job j = {spx_kernels(&spx_saddle_group, split->k->type), split, &block, .sum = sum};
    spx_parallel_for(spx_parts_for(spx_csr_entries(split->k)), rows.count, round_trips_part, &j);
}
