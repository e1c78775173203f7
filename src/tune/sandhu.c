/* The rules of Sandhu, Verbrugge and Hendren (2020) for choosing among four classic formats. */
#include "tune/features.h"

/* Of the rules' thresholds only dia_ratio <= 3 and nnz < n are the source's. The others
 * suit our timings of the four formats. */
const char *spx_sandhu_choice(const spx_features *f)
{
    const int64_t large_order = 100, short_row = 4;
    const double nearly_one = 1.05, short_mean = 3, uneven = 1;
    const spx_lengths *row = &f->row_length;
    if (f->entries == 0) return "csr";
    if (f->dia_ratio <= 3 && f->rows >= large_order) return "dia";
    if (f->ell_ratio <= nearly_one && row->most <= short_row) return "ell";
    if (f->entries < f->rows || (row->mean <= short_mean && row->deviation >= uneven * row->mean))
        return "coo";
    return "csr";
}
