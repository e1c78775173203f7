#include "format/padding.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"

static const double harmless_bytes = 128e6, most_growth = 8;

sprax_status spx_padding_check(const sprax_csr *a, const char *format, double slots,
                               size_t slot_size)
{
    const double bytes = slots * (double)slot_size;
    if (bytes <= harmless_bytes) return SPRAX_OK;
    const double entries = (double)spx_csr_entries(a), available = spx_memory_available();
    const double as_csr = entries * (double)(sprax_type_size(a->type) + sizeof *a->col) +
                          (double)a->rows * sizeof *a->start;
    if (bytes <= most_growth * as_csr && bytes <= available) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "format '%s' would blow up in memory: %.0f slots for %.0f entries take "
                      "%.0f MB, against %.1f MB as CSR and %.0f MB available",
                      format, slots, entries, bytes / 1e6, as_csr / 1e6, available / 1e6);
}

int64_t spx_longest_row(const sprax_csr *a)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < a->rows; i++) longest = spx_max(longest, a->start[i + 1] - a->start[i]);
    return longest;
}

int64_t spx_odd_stride(int64_t n)
{
    return n < 256 ? n : ((n + 15) / 16 | 1) * 16;
}

void spx_share_rows_evenly(int64_t rows, sprax_schedule *schedule)
{
    for (int p = 1; p < schedule->parts; p++)
        schedule->boundary[p] = spx_even_boundary(rows, p, schedule->parts);
}
