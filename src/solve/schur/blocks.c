/* Blocks of a split matrix, and what eliminating one block by a diagonal leaves of another. */
#include "base/status.h"
#include "solve/schur/split.h"

sprax_status spx_split_block(const spx_split *split, const spx_block *block, sprax_csr *out)
{
    const sprax_csr *k = split->k;
    const spx_saddle_kernels *kernels = spx_kernels(&spx_saddle_group, k->type);
    const spx_range rows = block->rows, cols = block->cols;
    const double share = (double)spx_min(rows.count, cols.count) / (double)spx_max(k->rows, 1);
    const spx_split_block_job data = {split, block};
    const spx_row_job job = {.type = k->type,
                             .rows = rows.count,
                             .cols = cols.count,
                             .group = 1,
                             .work = spx_csr_entries(k),
                             .likely = (int64_t)(1.25 * share * (double)spx_csr_entries(k)),
                             .build = kernels->block_rows,
                             .data = &data};
    SPX_TRY(spx_build_rows(&job, out));

    /* Within the main block, the field or the border, the new order is the old. */
    const int64_t border = split->main + split->field;
    const bool mixed = cols.first < border && cols.first + cols.count > border;
    const sprax_status status = block->through || mixed ? spx_csr_canonicalise(out) : SPRAX_OK;
    if (status != SPRAX_OK) spx_csr_free(out);
    return status;
}

typedef struct {
    const spx_saddle_kernels *kernels;
    const spx_split *split;
    const spx_block *block;
    void *sum;
} tripping;

static void round_trips_part(void *data, spx_part part)
{
    const tripping *j = data;
    const spx_block *b = j->block;
    j->kernels->round_trips(j->split, b->via, b->weight, b->rows.first + part.begin,
                            b->rows.first + part.end, j->sum);
}

void spx_split_round_trips(const spx_split *split, spx_range rows, spx_range via,
                           const void *weight, void *sum)
{
    const spx_block block = {.rows = rows, .via = via, .weight = weight};
    tripping j = {spx_kernels(&spx_saddle_group, split->k->type), split, &block, .sum = sum};
    spx_parallel_for(spx_parts_for(spx_csr_entries(split->k)), rows.count, round_trips_part, &j);
}
