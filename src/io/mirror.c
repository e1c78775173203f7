/* From half a matrix to the whole: each row is merged with the same row of the transpose. Either
 * triangle may be stored, or a mixture of the two. */
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "io/shares.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const sprax_csr *stored;
    int64_t first_row; /* of this rank's block */
    sprax_csr image, whole;
    struct {
        bool found;
        int64_t row, col;
    } clash[SPX_MAX_THREADS];
} merge;

/* Moves the entries of row i of `from`, from *k on, that lie before column `limit`. */
static void move_run(const sprax_csr *from, int64_t i, int64_t *k, int64_t limit, sprax_csr *to,
                     int64_t *next, size_t size)
{
    const int64_t first = *k, end = from->start[i + 1];
    int64_t at = first;
    for (; at < end && from->col[at] < limit; at++) to->col[*next + at - first] = from->col[at];
    memcpy((char *)to->value + *next * size, (char *)from->value + first * size,
           (size_t)(at - first) * size);
    *next += at - first;
    *k = at;
}

static int64_t column_at(const sprax_csr *a, int64_t i, int64_t k)
{
    return k < a->start[i + 1] ? a->col[k] : a->cols;
}

static void merge_rows(void *data, spx_part part)
{
    merge *m = data;
    const sprax_csr *a = m->stored, *t = &m->image;
    const size_t size = sprax_type_size(a->type);
    for (int64_t i = part.begin; i < part.end; i++) {
        int64_t ka = a->start[i], kt = t->start[i], next = m->whole.start[i];
        while (next < m->whole.start[i + 1]) {
            const int64_t ja = column_at(a, i, ka), jt = column_at(t, i, kt);
            if (ja < jt) {
                move_run(a, i, &ka, jt, &m->whole, &next, size);
            } else if (jt < ja) {
                move_run(t, i, &kt, ja, &m->whole, &next, size);
            } else if (ja == m->first_row + i) {
                kt++;
            } else {
                m->clash[part.index].found = true;
                m->clash[part.index].row = m->first_row + i;
                m->clash[part.index].col = ja;
                return;
            }
        }
    }
}

static sprax_status make_image(const spx_source *source, const sprax_csr *a, spx_symmetry symmetry,
                               sprax_csr *image)
{
    if (symmetry != SPX_SKEW_SYMMETRIC)
        return spx_transpose_rows(source, a, symmetry == SPX_HERMITIAN, image);
    sprax_csr negated = {0};
    sprax_status status = spx_csr_copy(a, a->type, -1, &negated);
    if (status == SPRAX_OK) status = spx_transpose_rows(source, &negated, false, image);
    spx_csr_free(&negated);
    return status;
}

static sprax_status lay_out(const spx_source *source, spx_symmetry symmetry, int base, merge *m)
{
    const sprax_csr *a = m->stored;
    SPX_TRY(spx_csr_allocate(a->type, a->rows, a->cols,
                             spx_csr_entries(a) + spx_csr_entries(&m->image), &m->whole));
    for (int64_t i = 0, diagonal = 0; i < a->rows; i++) {
        const int64_t k = spx_csr_find(a, i, (int32_t)(m->first_row + i));
        diagonal += k >= 0;
        m->whole.start[i + 1] = a->start[i + 1] + m->image.start[i + 1] - diagonal;
        if (k >= 0 && symmetry == SPX_SKEW_SYMMETRIC && spx_scalar_load(a->type, a->value, k) != 0)
            return spx_refuse(source, 0,
                              "is marked skew-symmetric, but diagonal entry %" PRId64 " is not 0",
                              m->first_row + i + base);
    }
    return spx_comm_check(source->comm);
}

static sprax_status merge_halves(const spx_source *source, int base, merge *m)
{
    const int parts = spx_parts_for(spx_csr_entries(&m->whole));
    spx_parallel_rows(parts, m->whole.rows, m->whole.start, merge_rows, m);
    for (int k = 0; k < parts; k++) {
        const int64_t i = m->clash[k].row + base, j = m->clash[k].col + base;
        if (m->clash[k].found)
            return spx_refuse(source, 0,
                              "should hold half of a symmetric matrix, but has both (%" PRId64
                              ", %" PRId64 ") and (%" PRId64 ", %" PRId64
                              "): if it is whole, it is general or directed",
                              i, j, j, i);
    }
    return SPRAX_OK;
}

sprax_status spx_mirror(const spx_source *source, spx_symmetry symmetry, int base, sprax_csr *a)
{
    if (symmetry == SPX_GENERAL) return SPRAX_OK;
    merge m = {.stored = a, .first_row = spx_share_of(source->comm, a->cols).first};
    sprax_status status = make_image(source, a, symmetry, &m.image);
    if (status == SPRAX_OK) status = spx_poll_interrupt();
    if (status == SPRAX_OK) status = lay_out(source, symmetry, base, &m);
    if (status == SPRAX_OK) status = merge_halves(source, base, &m);
    spx_csr_free(&m.image);
    spx_csr_free(a);
    *a = m.whole;
    return status;
}
