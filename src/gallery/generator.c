#include "gallery/generator.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"

#include <stdatomic.h>

/* Entries and rows between two looks at the interrupt: a few hundredths of a second. */
enum { WORK_BETWEEN_POLLS = 1 << 17 };

sprax_status spx_gallery_check_size(const spx_generated *a, double rows, double cols,
                                    double entries)
{
    const sprax_comm *comm = a->comm ? a->comm : sprax_comm_self();
    const double most = (double)SPRAX_MAX_DIMENSION * comm->size;
    if (rows > most || cols > most)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "%.0f %s are past the limit of %.0f",
                          rows > most ? rows : cols, rows > most ? "rows" : "columns", most);
    /* Ranks copy their rows into the matrix. */
    const double on_this_machine = a->comm ? 2.0 * comm->transport.node_size / comm->size : 1;
    const double bytes =
        on_this_machine * (entries * (sizeof(double) + sizeof(int32_t)) + rows * sizeof(int64_t));
    if (!spx_memory_fits(bytes))
        return sprax_fail(SPRAX_ERROR_MEMORY,
                          "about %.3g entries need %.3g GB of memory, and %.3g GB is available",
                          entries, bytes / 1e9, spx_memory_available() / 1e9);
    return SPRAX_OK;
}

typedef struct {
    const spx_row_recipe *recipe;
    spx_generated *made; /* rows are counted while its values are NULL, and written afterwards */
    atomic_bool interrupted;
} row_pass;

static void visit_rows(void *data, spx_part part)
{
    row_pass *pass = data;
    const spx_generated *made = pass->made;
    const sprax_csr *a = &made->csr;
    int64_t work = 0;
    for (int64_t i = part.begin; i < part.end; i++) {
        spx_row_writer row = {0};
        if (a->col) row.col = a->col + a->start[i];
        if (made->wide_col) row.wide_col = made->wide_col + a->start[i];
        if (a->value) row.value = (double *)a->value + a->start[i];
        pass->recipe->write_row(pass->recipe->data,
                                made->rows ? sprax_distribution_to_global(made->rows, i) : i, &row);
        if (!a->value) a->start[i + 1] = row.count;

        work += row.count + 1;
        if (work < WORK_BETWEEN_POLLS) continue;
        work = 0;
        if (part.index == 0 && spx_poll_interrupt() != SPRAX_OK) pass->interrupted = true;
        if (pass->interrupted) return;
    }
}

sprax_status spx_gallery_build(const spx_row_recipe *recipe, spx_generated *made)
{
    if (made->comm)
        SPX_TRY(spx_distribution_by_option(made->comm, recipe->rows, made->options, &made->rows));
    sprax_csr *a = &made->csr;
    *a = (sprax_csr){.type = SPRAX_DOUBLE,
                     .rows = made->rows ? made->rows->local : recipe->rows,
                     .cols = recipe->cols};
    row_pass pass = {recipe, made, false};
    a->start = spx_alloc(a->rows + 1, sizeof *a->start);
    if (!a->start) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(spx_parts_for(8 * a->rows), a->rows, visit_rows, &pass);
    if (pass.interrupted) return SPRAX_ERROR_INTERRUPTED;

    a->start[0] = 0;
    for (int64_t i = 0; i < a->rows; i++) a->start[i + 1] += a->start[i];
    const int64_t entries = spx_csr_entries(a);
    if (a->cols > SPRAX_MAX_DIMENSION)
        made->wide_col = spx_alloc(entries, sizeof *made->wide_col);
    else
        a->col = spx_alloc(entries, sizeof *a->col);
    a->value = spx_alloc(entries, sizeof(double));
    if ((!a->col && !made->wide_col) || !a->value) return SPRAX_ERROR_MEMORY;
    spx_parallel_rows(spx_parts_for(entries), a->rows, a->start, visit_rows, &pass);
    if (pass.interrupted) return SPRAX_ERROR_INTERRUPTED;
    return a->col && !recipe->is_in_order ? spx_csr_canonicalise(a) : SPRAX_OK;
}

void spx_generated_free(spx_generated *a)
{
    sprax_distribution_destroy(&a->rows);
    spx_csr_free(&a->csr);
    spx_free(a->wide_col);
    a->wide_col = NULL;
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
