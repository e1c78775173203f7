/* Joining the two parts of rows again, and sending whole rows to the ranks that ask for them. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/spans.h"
#include "linalg/ranks/rows.h"

typedef struct {
    const spx_split_rows *split;
    const spx_column_names *names;
    const int32_t *index;
    const int64_t *start;
    int64_t *place;
    int32_t *col; /* in place of that */
    void *value;
} joining;

/* Entries [begin, end) of a part go to `at`. Returns where they end. */
static inline int64_t put(const joining *job, const sprax_csr *part, const int64_t *name,
                          int64_t begin, int64_t end, int64_t at)
{
    if (begin == end) return at;
    const int64_t first = job->names->first, shift = at - begin;
    for (int64_t k = begin; k < end; k++) {
        const int64_t j = name ? name[part->col[k]] : first + part->col[k];
        if (job->col)
            job->col[shift + k] = (int32_t)j;
        else
            job->place[shift + k] = j;
    }
    memcpy(spx_element(part->type, job->value, at), spx_element(part->type, part->value, begin),
           (size_t)(end - begin) * sprax_type_size(part->type));
    return at + end - begin;
}

static void join_rows(void *data, spx_part part)
{
    const joining *job = data;
    const sprax_csr *local = &job->split->local, *halo = &job->split->halo;
    for (int64_t k = part.begin; k < part.end; k++) {
        const int64_t i = job->index ? job->index[k] : k;
        const spx_halo_row row = spx_halo_row_of(job->split, job->names->first, i);
        int64_t at = put(job, halo, job->names->ghost, row.begin, row.middle, job->start[k]);
        at = put(job, local, job->names->local, local->start[i], local->start[i + 1], at);
        put(job, halo, job->names->ghost, row.middle, row.end, at);
    }
}

void spx_rows_join(const spx_split_rows *split, const spx_column_names *names, int64_t count,
                   const int32_t *index, const int64_t *start, int64_t *place, void *value)
{
    spx_parallel_for(spx_parts_for(start[count] - start[0]), count, join_rows,
                     &(joining){split, names, index, start, place, NULL, value});
}

void spx_rows_join_into(const spx_split_rows *split, int64_t first, sprax_csr *a)
{
    const spx_column_names names = {first, NULL, split->ghost};
    const int64_t rows = split->local.rows;
    int64_t *start = a->start + first;
    for (int64_t i = 0; i < rows; i++) start[i + 1] = start[i] + spx_split_row_length(split, i);
    spx_parallel_for(spx_parts_for(start[rows] - start[0]), rows, join_rows,
                     &(joining){split, &names, NULL, start, NULL, a->col, a->value});
}

/* Turns the lengths of the rows, from start[1] on, into offsets. */
static sprax_status make_room(int64_t count, spx_placed_rows *rows)
{
    rows->rows = count;
    rows->start[0] = 0;
    for (int64_t k = 0; k < count; k++) rows->start[k + 1] += rows->start[k];
    rows->place = spx_alloc(rows->start[count], sizeof *rows->place);
    rows->value = spx_alloc(rows->start[count], sprax_type_size(rows->type));
    return rows->place && rows->value ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

sprax_status spx_lengths_deliver(const spx_exchange *plan, int64_t *leaving, int64_t *arriving)
{
    const sprax_comm *comm = plan->owners->comm;
    SPX_TRY(
        spx_comm_deliver(comm, sizeof *leaving, plan->to, leaving + 1, plan->from, arriving + 1));
    for (int64_t k = plan->to[comm->rank]; k < plan->to[comm->rank + 1]; k++) leaving[k + 1] = 0;
    return SPRAX_OK;
}

sprax_status spx_entries_deliver(const spx_exchange *plan, size_t size,
                                 const int64_t *leaving_start, const void *leaving,
                                 const int64_t *arriving_start, void *arriving)
{
    const sprax_comm *comm = plan->owners->comm;
    int64_t *to = spx_alloc(comm->size + 1, 2 * sizeof *to);
    if (!to) return SPRAX_ERROR_MEMORY;
    int64_t *from = to + comm->size + 1;
    for (int r = 0; r <= comm->size; r++) {
        to[r] = leaving_start[plan->to[r]];
        from[r] = arriving_start[plan->from[r]];
    }
    const sprax_status status = spx_comm_deliver(comm, size, to, leaving, from, arriving);
    spx_free(to);
    return status;
}

/* A rank's own rows go straight to where they arrive, so in `leaving` they are empty. */
static sprax_status fetch(const spx_exchange *plan, const spx_split_rows *split,
                          const spx_column_names *names, spx_placed_rows *leaving,
                          spx_placed_rows *arriving)
{
    const sprax_comm *comm = plan->owners->comm;
    const int64_t *own = plan->to + comm->rank;
    for (int64_t k = 0; k < plan->sends; k++)
        leaving->start[k + 1] = spx_split_row_length(split, plan->sent[k]);
    SPX_TRY(spx_lengths_deliver(plan, leaving->start, arriving->start));
    SPX_TRY(make_room(plan->sends, leaving));
    SPX_TRY(make_room(plan->ghosts, arriving));

    spx_rows_join(split, names, own[0], plan->sent, leaving->start, leaving->place, leaving->value);
    spx_rows_join(split, names, own[1] - own[0], plan->sent + own[0],
                  arriving->start + plan->from[comm->rank], arriving->place, arriving->value);
    spx_rows_join(split, names, plan->sends - own[1], plan->sent + own[1], leaving->start + own[1],
                  leaving->place, leaving->value);
    SPX_TRY(spx_entries_deliver(plan, sizeof(int64_t), leaving->start, leaving->place,
                                arriving->start, arriving->place));
    return spx_entries_deliver(plan, sprax_type_size(leaving->type), leaving->start, leaving->value,
                               arriving->start, arriving->value);
}

sprax_status spx_rows_fetch(const spx_exchange *plan, const spx_split_rows *split,
                            const sprax_distribution *cols, spx_placed_rows *ghost_rows)
{
    const spx_column_names names = {spx_first_place(cols), NULL, split->ghost};
    spx_placed_rows leaving = *ghost_rows = (spx_placed_rows){.type = split->local.type};
    leaving.start = spx_alloc(plan->sends + 1, sizeof *leaving.start);
    ghost_rows->start = spx_alloc(plan->ghosts + 1, sizeof *ghost_rows->start);
    const sprax_status status = leaving.start && ghost_rows->start
                                    ? fetch(plan, split, &names, &leaving, ghost_rows)
                                    : SPRAX_ERROR_MEMORY;
    spx_placed_rows_free(&leaving);
    if (status != SPRAX_OK) spx_placed_rows_free(ghost_rows);
    return status;
}
