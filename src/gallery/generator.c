#include "gallery/generator.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"

#include <stdatomic.h>

/* Entries and rows between two looks at the interrupt: a few hundredths of a second. */
enum { WORK_BETWEEN_POLLS = 1 << 17 };

sprax_status spx_gallery_check_size(double rows, double entries)
{
    if (rows > (double)SPRAX_MAX_DIMENSION)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "%.0f rows are past the limit of %lld", rows,
                          (long long)SPRAX_MAX_DIMENSION);
    const double bytes = entries * (sizeof(double) + sizeof(int32_t)) + rows * sizeof(int64_t);
    const double available = spx_memory_available();
    if (bytes > available)
        return sprax_fail(SPRAX_ERROR_MEMORY,
                          "about %.3g entries need %.3g GB of memory, and %.3g GB is available",
                          entries, bytes / 1e9, available / 1e9);
    return SPRAX_OK;
}

typedef struct {
    const spx_row_recipe *recipe;
    sprax_csr *a; /* rows are counted while its columns are NULL, and written afterwards */
    atomic_bool interrupted;
} row_pass;

static void visit_rows(void *data, spx_part part)
{
    row_pass *pass = data;
    const sprax_csr *a = pass->a;
    int64_t work = 0;
    for (int64_t i = part.begin; i < part.end; i++) {
        spx_row_writer row = {0};
        if (a->col)
            row = (spx_row_writer){a->col + a->start[i], (double *)a->value + a->start[i], 0};
        pass->recipe->write_row(pass->recipe->data, i, &row);
        if (!a->col) a->start[i + 1] = row.count;

        work += row.count + 1;
        if (work < WORK_BETWEEN_POLLS) continue;
        work = 0;
        if (part.index == 0 && spx_poll_interrupt() != SPRAX_OK) pass->interrupted = true;
        if (pass->interrupted) return;
    }
}

static sprax_status count_and_write(const spx_row_recipe *recipe, sprax_csr *a)
{
    row_pass pass = {recipe, a, false};
    a->start = spx_alloc(a->rows + 1, sizeof *a->start);
    if (!a->start) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(spx_parts_for(8 * a->rows), a->rows, visit_rows, &pass);
    if (pass.interrupted) return SPRAX_ERROR_INTERRUPTED;

    a->start[0] = 0;
    for (int64_t i = 0; i < a->rows; i++) a->start[i + 1] += a->start[i];
    const int64_t entries = spx_csr_entries(a);
    a->col = spx_alloc(entries, sizeof *a->col);
    a->value = spx_alloc(entries, sizeof(double));
    if (!a->col || !a->value) return SPRAX_ERROR_MEMORY;
    spx_parallel_rows(spx_parts_for(entries), a->rows, a->start, visit_rows, &pass);
    return pass.interrupted ? SPRAX_ERROR_INTERRUPTED : spx_csr_canonicalise(a);
}

sprax_status spx_gallery_build(const spx_row_recipe *recipe, sprax_csr *a)
{
    *a = (sprax_csr){.type = SPRAX_DOUBLE, .rows = recipe->rows, .cols = recipe->cols};
    const sprax_status status = count_and_write(recipe, a);
    if (status != SPRAX_OK) spx_csr_free(a);
    return status;
}

int32_t *spx_random_labels(int64_t n, int64_t window, uint64_t seed)
{
    int32_t *label = spx_alloc(2 * n, sizeof *label);
    if (!label) return NULL;
    window = spx_max(window, 1);
    for (int64_t i = 0; i < n; i++) { /* Fisher and Yates, inside out */
        const int64_t j = i - (int64_t)(spx_random_bits(seed, i) % (uint64_t)(i % window + 1));
        if (j != i) label[i] = label[j];
        label[j] = (int32_t)i;
    }
    for (int64_t i = 0; i < n; i++) label[n + label[i]] = (int32_t)i;
    return label;
}
