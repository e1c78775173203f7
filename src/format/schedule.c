#include "format/schedule.h"

#include "base/parallel.h"
#include "base/scalar.h"
#include "format/storage.h"

int spx_product_parts(const sprax_csr *a)
{
    return spx_parts_for(spx_csr_entries(a) + a->rows);
}

sprax_schedule spx_schedule_start(const sprax_csr *a, int parts, int64_t *boundary)
{
    for (int p = 0; p <= parts; p++) boundary[p] = spx_row_boundary(a->rows, a->start, p, parts);
    return (sprax_schedule){.parts = parts, .boundary = boundary, .granule = 1};
}

void spx_schedule_align(sprax_schedule *schedule, int64_t granule)
{
    const int64_t rows = schedule->boundary[schedule->parts];
    schedule->granule = granule;
    for (int p = 1; p < schedule->parts; p++)
        schedule->boundary[p] =
            spx_min(schedule->boundary[p] + granule / 2, rows) / granule * granule;
}

int spx_schedule_part(const sprax_schedule *schedule, int64_t row)
{
    int low = 0;
    for (int n = schedule->parts; n > 1; n -= n / 2)
        if (schedule->boundary[low + n / 2] <= row) low += n / 2;
    return low;
}
