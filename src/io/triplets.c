/* From a table of triplets to CSR. Most files list their entries in order, by rows or by columns;
 * the table's arrays then are the matrix's, or its transpose's, with no copy. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "io/shares.h"
#include "io/text/table.h"

typedef struct {
    const int32_t *major, *minor;
    bool _Atomic out_of_order;
    int64_t *start;
} listing;

static void check_order(void *data, spx_part part)
{
    listing *l = data;
    const int32_t *major = l->major, *minor = l->minor;
    for (int64_t k = part.begin + (part.begin == 0); k < part.end; k++)
        if (((int64_t)major[k] << 32 | minor[k]) <= ((int64_t)major[k - 1] << 32 | minor[k - 1])) {
            l->out_of_order = true;
            return;
        }
}

static bool is_in_order(const spx_table *table, int side)
{
    listing l = {.major = table->index[side], .minor = table->index[!side]};
    spx_parallel_for(spx_parts_for(table->count), table->count, check_order, &l);
    return !l.out_of_order;
}

static void find_starts(void *data, spx_part part)
{
    const listing *l = data;
    int64_t line = part.begin == 0 ? -1 : l->major[part.begin - 1];
    for (int64_t k = part.begin; k < part.end; k++)
        while (line < l->major[k]) l->start[++line] = k;
}

static sprax_status adopt(spx_table *table, int side, sprax_type type, sprax_csr *a)
{
    const int64_t lines = table->size[side], count = table->count;
    listing l = {.major = table->index[side], .start = spx_alloc(lines + 1, sizeof *l.start)};
    if (!l.start) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(spx_parts_for(count), count, find_starts, &l);
    for (int64_t i = count > 0 ? l.major[count - 1] + 1 : 0; i <= lines; i++) l.start[i] = count;
    *a = (sprax_csr){type, lines, table->size[!side], l.start, table->index[!side], table->value};
    table->index[!side] = table->value = NULL;
    spx_table_free(table);
    return SPRAX_OK;
}

static sprax_status transpose(sprax_csr *a)
{
    sprax_csr transposed = *a;
    const sprax_status status = spx_csr_transpose(&transposed, false, a);
    spx_csr_free(&transposed);
    return status;
}

static sprax_status assemble(const spx_source *source, spx_table *table, sprax_type type,
                             bool transpose_will_do, spx_reading *reading)
{
    if (is_in_order(table, 0)) return adopt(table, 0, type, &reading->sparse);
    /* Starts for each of many more columns than entries would cost more than they save. */
    if (table->size[1] <= table->count && is_in_order(table, 1)) {
        SPX_TRY(adopt(table, 1, type, &reading->sparse));
        return transpose_will_do ? SPRAX_OK : transpose(&reading->sparse);
    }
    const sprax_arrays arrays = {.layout = SPRAX_TRIPLETS,
                                 .type = type,
                                 .rows = table->size[0],
                                 .cols = table->size[1],
                                 .entries = table->count,
                                 .row = table->index[0],
                                 .col = table->index[1],
                                 .value = table->value};
    return spx_assemble_held(source, &arrays, &reading->sparse);
}

/* Leaves the table with this rank's block of rows. */
static sprax_status deal(const sprax_comm *comm, sprax_type type, spx_table *table)
{
    spx_entries e = {type, table->count, table->index[0], table->index[1], table->value};
    const sprax_status status = spx_entries_deal(comm, table->size[0], &e);
    table->size[0] = spx_share_of(comm, table->size[0]).count;
    table->count = e.count;
    table->index[0] = e.row;
    table->index[1] = e.col;
    table->value = e.value;
    return status;
}

sprax_status spx_table_assemble(const spx_source *source, spx_table *table, spx_symmetry symmetry,
                                spx_reading *reading)
{
    const sprax_type type = spx_reading_type(reading, table->numbers == 2);
    SPX_TRY(spx_check_promise(
        source, (spx_promise){.memory_bytes = spx_sparse_bytes(type, table->size[0], 0)}));
    if (table->numbers == 0) SPX_TRY(spx_make_ones(type, table->count, &table->value));
    if (table->indices == 1) {
        table->index[1] = spx_alloc_zeroed(table->count, sizeof(int32_t));
        if (!table->index[1]) return SPRAX_ERROR_MEMORY;
    }
    SPX_TRY(deal(source->comm, type, table));
    SPX_TRY(assemble(source, table, type, symmetry == SPX_SYMMETRIC && source->comm->size == 1,
                     reading));
    spx_table_free(table);
    SPX_TRY(spx_poll_interrupt());
    return spx_mirror(source, symmetry, (int)table->base, &reading->sparse);
}
