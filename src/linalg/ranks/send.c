/* Moving rows to new owners. The sender splits each row as its receiver will keep it, so rows
 * arrive in their final arrays, and those that stay pass through no buffer. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/spans.h"
#include "linalg/ranks/rows.h"

/* The rows for one receiver: row index[k] of `from` becomes row at + k of `to`. */
typedef struct {
    const spx_split_rows *from;
    const spx_column_names *names;
    const int32_t *index;
    int64_t first, count; /* the receiver's own columns */
    const spx_split_rows *to;
    int64_t at;
    bool _Atomic unsorted;
} batch;

static inline int64_t count_own(const batch *job, const sprax_csr *part, const int64_t *name,
                                int64_t i)
{
    const uint64_t first = (uint64_t)job->first, count = (uint64_t)job->count;
    int64_t own = 0;
    for (int64_t k = part->start[i], end = part->start[i + 1]; k < end; k++)
        own += (uint64_t)name[part->col[k]] - first < count;
    return own;
}

/* Leaves each row's length in each part at start[i + 1]. */
static void count_rows(void *data, spx_part part)
{
    const batch *job = data;
    const sprax_csr *local = &job->from->local, *halo = &job->from->halo;
    for (int64_t k = part.begin; k < part.end; k++) {
        const int64_t i = job->index[k];
        int64_t own = count_own(job, local, job->names->local, i);
        if (halo->start) own += count_own(job, halo, job->names->ghost, i);
        job->to->local.start[job->at + k + 1] = own;
        job->to->halo.start[job->at + k + 1] = spx_split_row_length(job->from, i) - own;
    }
}

typedef struct {
    int64_t own, foreign; /* where the next entry of each part goes */
    int64_t previous;
    bool unsorted;
} cursor;

static inline void deal(size_t size, const batch *job, const sprax_csr *part, const int64_t *name,
                        int64_t begin, int64_t end, cursor *c)
{
    const spx_split_rows to = *job->to;
    const int64_t first = job->first, count = job->count;
    for (int64_t k = begin; k < end; k++) {
        const int64_t j = name[part->col[k]] - first;
        if ((uint64_t)j < (uint64_t)count) {
            c->unsorted |= j < c->previous;
            c->previous = j;
            to.local.col[c->own] = (int32_t)j;
            spx_copy_item(size, part->value, k, to.local.value, c->own++);
        } else {
            to.ghost[c->foreign] = first + j;
            spx_copy_item(size, part->value, k, to.halo.value, c->foreign++);
        }
    }
}

static inline void fill_rows_of_size(size_t size, batch *job, spx_part part)
{
    const sprax_csr local = job->from->local, halo = job->from->halo;
    cursor c = {job->to->local.start[job->at + part.begin],
                job->to->halo.start[job->at + part.begin], 0, false};
    for (int64_t k = part.begin; k < part.end; k++) {
        const int64_t i = job->index[k];
        const spx_halo_row row = spx_halo_row_of(job->from, job->names->first, i);
        c.previous = 0;
        deal(size, job, &halo, job->names->ghost, row.begin, row.middle, &c);
        deal(size, job, &local, job->names->local, local.start[i], local.start[i + 1], &c);
        deal(size, job, &halo, job->names->ghost, row.middle, row.end, &c);
    }
    if (c.unsorted) job->unsorted = true;
}

static void fill_rows(void *data, spx_part part)
{
    batch *job = data;
    const size_t size = sprax_type_size(job->from->local.type);
    if (size == sizeof(double)) /* a constant size makes the copy one instruction */
        fill_rows_of_size(sizeof(double), job, part);
    else
        fill_rows_of_size(size, job, part);
}

typedef struct {
    const spx_exchange *plan;
    const sprax_distribution *cols;
    batch batch;
    spx_split_rows leaving, *arriving; /* in `leaving` this rank's own rows end up empty */
} sending;

/* With `own` the place for this rank's own rows, or NULL. */
static void for_each_receiver(sending *s, spx_loop_body body, const spx_split_rows *own)
{
    const spx_exchange *plan = s->plan;
    const sprax_comm *comm = plan->owners->comm;
    const sprax_csr *local = &s->batch.from->local;
    const int64_t mean_length = spx_csr_entries(local) / spx_max(local->rows, 1) + 1;
    for (int r = 0; r < comm->size; r++) {
        const int64_t rows = plan->to[r + 1] - plan->to[r];
        const bool stays = own && r == comm->rank;
        s->batch.index = plan->sent + plan->to[r];
        s->batch.first = s->cols->kind == SPX_REPLICATED ? 0 : s->cols->first[r];
        s->batch.count = s->cols->first[r + 1] - s->cols->first[r];
        s->batch.to = stays ? own : &s->leaving;
        s->batch.at = stays ? plan->from[r] : plan->to[r];
        if (rows > 0) spx_parallel_for(spx_parts_for(rows * mean_length), rows, body, &s->batch);
    }
}

static sprax_status send(sending *s)
{
    const spx_exchange *plan = s->plan;
    const sprax_type type = s->batch.from->local.type;
    const size_t size = sprax_type_size(type);
    spx_split_rows *out = &s->leaving, *in = s->arriving;
    SPX_TRY(spx_split_start(type, plan->sends, 0, out));
    SPX_TRY(spx_split_start(type, plan->ghosts, s->cols->local, in));
    for_each_receiver(s, count_rows, NULL);
    SPX_TRY(spx_lengths_deliver(plan, out->local.start, in->local.start));
    SPX_TRY(spx_lengths_deliver(plan, out->halo.start, in->halo.start));
    SPX_TRY(spx_split_make_room(out));
    SPX_TRY(spx_split_make_room(in));
    for_each_receiver(s, fill_rows, in);

    SPX_TRY(spx_entries_deliver(plan, sizeof(int32_t), out->local.start, out->local.col,
                                in->local.start, in->local.col));
    SPX_TRY(spx_entries_deliver(plan, size, out->local.start, out->local.value, in->local.start,
                                in->local.value));
    SPX_TRY(spx_entries_deliver(plan, sizeof(int64_t), out->halo.start, out->ghost, in->halo.start,
                                in->ghost));
    return spx_entries_deliver(plan, size, out->halo.start, out->halo.value, in->halo.start,
                               in->halo.value);
}

/* Permuting sorts the rows too. */
static sprax_status arrange(const int32_t *order, bool unsorted, sprax_csr *part)
{
    if (!order) return unsorted ? spx_csr_canonicalise(part) : SPRAX_OK;
    sprax_csr arrived = *part;
    const sprax_status status = spx_csr_permute(&arrived, order, NULL, part);
    spx_csr_free(&arrived);
    return status;
}

sprax_status spx_rows_send(const spx_exchange *plan, const spx_split_rows *split,
                           const spx_column_names *names, const sprax_distribution *cols,
                           const int32_t *order, spx_split_rows *arrived)
{
    sending s = {plan, cols, {split, names, .index = NULL}, .arriving = arrived};
    *arrived = (spx_split_rows){0};
    sprax_status status = send(&s);
    spx_split_rows_free(&s.leaving);
    bool unsorted = s.batch.unsorted;
    if (status == SPRAX_OK) status = spx_comm_any(plan->owners->comm, &unsorted);
    if (status == SPRAX_OK) status = spx_split_number_ghosts(arrived);
    if (status == SPRAX_OK) status = arrange(order, unsorted, &arrived->local);
    if (status == SPRAX_OK) status = arrange(order, true, &arrived->halo);
    if (status != SPRAX_OK) spx_split_rows_free(arrived);
    return status;
}
