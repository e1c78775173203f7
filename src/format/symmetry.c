#include "format/symmetry.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "kernel/csr_kernels.h"

#include <stdatomic.h>

/* Parts look up this often to see whether another has found a difference. */
enum { ROWS_BETWEEN_LOOKS = 256 };

typedef struct {
    const sprax_csr *a;
    const spx_csr_kernels *kernels;
    bool conjugate;
    int32_t *matched;
    atomic_bool differs;
    _Atomic int64_t unmatched;
} comparison;

static void compare_rows(void *data, spx_part part)
{
    comparison *job = data;
    spx_mirror_search search = {part.end, job->conjugate, job->matched, 0, 0, 0};
    for (int64_t i = part.begin; i < part.end && !job->differs; i += ROWS_BETWEEN_LOOKS)
        if (!job->kernels->find_mirrors(job->a, i, spx_min(i + ROWS_BETWEEN_LOOKS, part.end),
                                        &search))
            job->differs = true;
    job->unmatched += search.lower - search.upper;
}

/* Each upper entry has its own mirror, so equal counts leave no lower entry without one. */
static bool equals_mirror(const sprax_csr *a, bool conjugate, int32_t *matched)
{
    comparison job = {a, spx_kernels(&spx_csr_group, a->type), conjugate, matched, false, 0};
    spx_parallel_clear(matched, (size_t)a->rows * sizeof *matched);
    spx_parallel_rows(spx_parts_for(spx_csr_entries(a)), a->rows, a->start, compare_rows, &job);
    return !job.differs && job.unmatched == 0;
}

sprax_status spx_csr_symmetry(const sprax_csr *a, spx_symmetry *symmetry)
{
    *symmetry = SPX_UNSYMMETRIC;
    if (a->rows != a->cols) return SPRAX_OK;
    int32_t *matched = spx_alloc(a->rows, sizeof *matched);
    if (!matched) return SPRAX_ERROR_MEMORY;
    if (equals_mirror(a, false, matched))
        *symmetry = SPX_SYMMETRIC;
    else if (sprax_type_is_complex(a->type) && equals_mirror(a, true, matched))
        *symmetry = SPX_HERMITIAN;
    spx_free(matched);
    return SPRAX_OK;
}

sprax_status spx_csr_need_symmetry(const sprax_csr *a, const char *format, spx_symmetry *symmetry)
{
    SPX_TRY(spx_csr_symmetry(a, symmetry));
    if (*symmetry != SPX_UNSYMMETRIC) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "the format '%s' needs a matrix that is exactly symmetric or Hermitian",
                      format);
}
