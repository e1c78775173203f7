/* A file's table, cut at line ends into one range a rank. */
#include "base/status.h"
#include "io/text/table.h"

/* The first line to start in or after this part of the bytes from `begin` on. */
static sprax_status find_cut(spx_source *source, int64_t begin, int part, int64_t *cut)
{
    const int parts = source->comm->size;
    *cut = part == parts ? source->limit : begin + (source->limit - begin) / parts * part;
    if (*cut == begin || *cut == source->limit) return SPRAX_OK;
    spx_span line;
    spx_source_narrow(source, *cut - 1, source->limit);
    SPX_TRY(spx_source_line(source, &line));
    *cut = spx_source_offset(source);
    return SPRAX_OK;
}

sprax_status spx_table_read_range(spx_source *source, spx_table *table,
                                  sprax_status (*read)(spx_source *source, spx_table *table),
                                  bool *is_sound)
{
    const sprax_comm *comm = source->comm;
    const spx_table asked = *table;
    const int64_t begin = spx_source_offset(source), line = source->line;
    int64_t from = 0, to = 0;
    SPX_TRY(find_cut(source, begin, comm->rank, &from));
    SPX_TRY(find_cut(source, begin, comm->rank + 1, &to));
    spx_source_narrow(source, from, to);
    table->declared = -1;
    /* Generous, since pages that are never touched cost nothing. */
    if (asked.declared > 0) table->likely = asked.declared / comm->size * 3 / 2;
    const sprax_status status = read(source, table);
    if (status != SPRAX_OK && status != SPRAX_ERROR_INPUT) return status;

    *is_sound = status == SPRAX_OK;
    SPX_TRY(spx_comm_all(comm, is_sound));
    SPX_TRY(spx_count_shares(comm, table->count, &table->first, &table->total));
    table->stride = 1;
    table->holds_opening = table->first == 0 && table->count > 0;
    *is_sound &= asked.declared < 0 || table->total == asked.declared;
    if (*is_sound) return SPRAX_OK;
    spx_table_free(table);
    *table = asked;
    spx_source_narrow(source, begin, source->limit);
    source->line = line;
    return SPRAX_OK;
}
