#include "base/parallel.h"
#include "comm/spans.h"

typedef struct {
    size_t item_size;
    const int32_t *index;
    const void *source;
    void *target;
} moving;

static void gather_part(void *data, spx_part part)
{
    const moving job = *(const moving *)data;
    for (int64_t k = part.begin; k < part.end; k++)
        spx_copy_item(job.item_size, job.source, job.index[k], job.target, k);
}

static void scatter_part(void *data, spx_part part)
{
    const moving job = *(const moving *)data;
    for (int64_t k = part.begin; k < part.end; k++)
        spx_copy_item(job.item_size, job.source, k, job.target, job.index[k]);
}

void spx_items_gather(size_t item_size, int64_t count, const int32_t *index, const void *items,
                      void *packed)
{
    spx_parallel_for(spx_parts_for(count), count, gather_part,
                     &(moving){item_size, index, items, packed});
}

void spx_items_scatter(size_t item_size, int64_t count, const int32_t *index, const void *packed,
                       void *items)
{
    spx_parallel_for(spx_parts_for(count), count, scatter_part,
                     &(moving){item_size, index, packed, items});
}
