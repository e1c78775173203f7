/* A dictionary of repeated rows, run-length coded. A constant-coefficient operator on a grid has a
 * few dozen kinds of row, so a product reads x, writes y, and little else. A row that matches no
 * other is a kind of its own and costs about what it does in CSR.
 *
 * Each part keeps the dictionary of its own rows, so converting needs no merge. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/line_sums.h"
#include "format/runs.h"
#include "format/schedule.h"

#include <string.h>

enum {
    ROWS_PER_MARK = 64,
    LEAST_RUN_FOR_LINE_SUMS = 16 /* shorter ones lose more to the second pass than they gain */
};

typedef struct {
    spx_dictionary arrays;
    int32_t *mark; /* the run of every ROWS_PER_MARK-th row of the part */
    int64_t bytes; /* 0 until it is complete */
} share;

typedef struct {
    const sprax_schedule *schedule;
    const spx_dictionary_kernels *kernels;
    int parts;
    share shares[];
} dictionary;

typedef struct {
    const sprax_csr *a;
    dictionary *m;
    _Atomic int64_t budget;
} conversion;

/* Returns the terms written, or -1 if memory runs out. */
static int64_t write_stencils(const sprax_csr *a, const spx_runs *found, spx_dictionary *arrays)
{
    const size_t size = sprax_type_size(a->type);
    int64_t room = 0, terms = 0;
    for (const spx_row_kind *kind = found->kinds; kind < found->kinds + found->kind_count; kind++)
        room += (a->start[kind->row + 1] - a->start[kind->row]) *
                (kind->longest_run >= LEAST_RUN_FOR_LINE_SUMS ? 2 : 1);
    arrays->stencils = spx_alloc(found->kind_count, sizeof *arrays->stencils);
    arrays->offset = spx_alloc(room, sizeof *arrays->offset);
    arrays->value = spx_alloc(room, size);
    if (!arrays->stencils || !arrays->offset || !arrays->value) return -1;

    for (int64_t s = 0; s < found->kind_count; s++) {
        const int32_t row = found->kinds[s].row;
        spx_stencil *stencil = &arrays->stencils[s];
        *stencil =
            (spx_stencil){.first = terms, .length = (int32_t)(a->start[row + 1] - a->start[row])};
        if (stencil->length == 0) continue;
        memcpy(spx_element(a->type, arrays->value, terms),
               spx_element(a->type, a->value, a->start[row]), (size_t)stencil->length * size);
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
            arrays->offset[terms++] = a->col[k] - row;
        if (found->kinds[s].longest_run >= LEAST_RUN_FOR_LINE_SUMS)
            terms += spx_add_line_sums(a->type, stencil, arrays->offset, arrays->value);
    }
    return terms;
}

static void finish_share(const sprax_csr *a, const spx_runs *found, int64_t begin, int64_t end,
                         share *s)
{
    const int64_t marks = (end - begin + ROWS_PER_MARK - 1) / ROWS_PER_MARK;
    const int64_t terms = write_stencils(a, found, &s->arrays);
    s->mark = spx_alloc(marks, sizeof *s->mark);
    if (terms < 0 || !s->mark) return;
    for (int32_t k = 0, run = 0; k < marks; k++) {
        while (found->runs[run].end <= begin + (int64_t)k * ROWS_PER_MARK) run++;
        s->mark[k] = run;
    }
    s->bytes = (int64_t)(sizeof *s + (size_t)found->run_count * sizeof(spx_stencil_run) +
                         (size_t)found->kind_count * sizeof(spx_stencil) +
                         (size_t)terms * (sizeof(int32_t) + sprax_type_size(a->type)));
}

static void convert_share(void *data, spx_part part)
{
    conversion *job = data;
    share *s = &job->m->shares[part.index];
    const int64_t *boundary = job->m->schedule->boundary + part.index;
    spx_runs found = {0};
    const bool has_memory = spx_runs_find(job->a, boundary[0], boundary[1], &job->budget, &found);
    s->arrays.runs = found.runs;
    if (has_memory && job->budget >= 0) finish_share(job->a, &found, boundary[0], boundary[1], s);
    spx_free(found.kinds);
}

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    SPX_TRY(spx_format_refuse_long(a, "dictionary"));
    dictionary *m = *self =
        spx_alloc_zeroed(1, sizeof *m + (size_t)schedule->parts * sizeof(share));
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = (dictionary){schedule, spx_kernels(&spx_dictionary_group, a->type), schedule->parts};
    conversion job = {a, m, spx_dictionary_limit(a)};
    spx_parallel_for(m->parts, m->parts, convert_share, &job);
    if (job.budget < 0)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "format 'dictionary' needs rows that repeat, but the distinct ones hold "
                          "more than half of the %lld entries",
                          (long long)spx_csr_entries(a));
    for (int p = 0; p < m->parts; p++) {
        if (m->shares[p].bytes == 0) return spx_fail_memory();
        schedule->bytes += m->shares[p].bytes;
    }
    return SPRAX_OK;
}

static void rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const dictionary *m = self;
    const int part = spx_schedule_part(m->schedule, begin);
    const share *s = &m->shares[part];
    int64_t run = s->mark[(begin - m->schedule->boundary[part]) / ROWS_PER_MARK];
    while (s->arrays.runs[run].end <= begin) run++;
    m->kernels->rows(&s->arrays, run, begin, end, x, y);
}

static void destroy(void *self)
{
    dictionary *m = self;
    for (share *s = m->shares; s < m->shares + m->parts; s++) {
        spx_free(s->arrays.runs);
        spx_free(s->arrays.stencils);
        spx_free(s->arrays.offset);
        spx_free(s->arrays.value);
        spx_free(s->mark);
    }
    spx_free(m);
}

const sprax_format spx_format_dictionary = {
    .name = "dictionary", .create = create, .rows = rows, .destroy = destroy};
