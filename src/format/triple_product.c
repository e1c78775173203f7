#include "format/triple_product.h"
#include "format/triple_kernels.h"

sprax_status spx_triple_product(const spx_triple *triple, double most, sprax_csr *rap)
{
    enum { LIKELY_BLOCKS_A_ROW = 60, STEPS_AN_ENTRY = 8 };
    const sprax_csr *r = triple->r, *a = triple->a;
    const int group = triple->group;
    const int64_t cols = (triple->more_of_p ? triple->more_of_p : triple->p)->cols;
    const spx_triple_kernels *kernels = spx_kernels(&spx_triple_group, a->type);
    const int64_t likely =
        spx_min(r->rows * spx_min(cols, (int64_t)LIKELY_BLOCKS_A_ROW * group), (int64_t)most);
    const spx_row_job job = {.type = a->type,
                             .rows = r->rows,
                             .cols = cols,
                             .group = group,
                             .weight = group == 1 ? r->start : NULL,
                             .work = STEPS_AN_ENTRY * spx_csr_entries(a),
                             .likely = likely,
                             .most = most,
                             .build = kernels->rows,
                             .data = triple};
    return spx_build_rows(&job, rap);
}
