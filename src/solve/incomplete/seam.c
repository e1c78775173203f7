#include "solve/incomplete/seam.h"

#include "base/memory.h"

#include <stdatomic.h>

typedef struct {
    const sprax_csr *a;
    atomic_uchar *on_seam;
} marking;

/* Of two rows that an entry couples across runs, the later one goes on the seam. */
static void mark_part(void *data, spx_part part)
{
    const marking *job = data;
    const sprax_csr *a = job->a;
    for (int64_t i = part.begin; i < part.end; i++) {
        const int64_t first = a->start[i];
        int64_t k = a->start[i + 1] - 1;
        if (k >= first && a->col[first] < part.begin)
            atomic_store_explicit(&job->on_seam[i], 1, memory_order_relaxed);
        for (; k >= first && a->col[k] >= part.end; k--)
            atomic_store_explicit(&job->on_seam[a->col[k]], 1, memory_order_relaxed);
    }
}

static int32_t mark(marking *job, int parts)
{
    int32_t count = 0;
    spx_parallel_clear(job->on_seam, (size_t)job->a->rows);
    if (parts == 1) return 0;
    spx_parallel_rows(parts, job->a->rows, job->a->start, mark_part, job);
    for (int64_t i = 0; i < job->a->rows; i++) count += job->on_seam[i];
    return count;
}

sprax_status spx_cut_into_segments(const sprax_csr *a, int most_parts, spx_triangles *m,
                                   int32_t *step_of)
{
    marking job = {a, spx_alloc(a->rows, sizeof *job.on_seam)};
    if (!job.on_seam) return SPRAX_ERROR_MEMORY;
    m->parts = most_parts;
    int32_t seam = mark(&job, m->parts);
    while (m->parts > 1 && seam > (m->n - seam) / m->parts) seam = mark(&job, m->parts /= 2);

    int32_t next[2] = {0, m->n - seam};
    for (int part = 0; part < m->parts; part++) {
        m->first_step[part] = next[0];
        const int64_t end = spx_row_boundary(a->rows, a->start, part + 1, m->parts);
        for (int64_t i = spx_row_boundary(a->rows, a->start, part, m->parts); i < end; i++) {
            step_of[i] = next[job.on_seam[i]]++;
            m->row[step_of[i]] = (int32_t)i;
        }
    }
    m->first_step[m->parts] = next[0];
    m->first_step[m->parts + 1] = m->n;
    spx_free(job.on_seam);
    return SPRAX_OK;
}
