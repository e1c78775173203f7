#include "solve/direct/factoriser.h"

#ifdef SPX_HAVE_SUITESPARSE

#include "base/memory.h"
#include "base/status.h"
#include "format/csr.h"
#include "runtime/library.h"
#include "solve/direct/suitesparse/common.h"

_Static_assert(sizeof(SuiteSparse_long) == sizeof(int64_t), "row offsets are shared as they are");

#ifdef SPX_SUITESPARSE_IS_LINKED

sprax_status spx_suitesparse_load(const spx_suitesparse **lib)
{
    *lib = &sprax_suitesparse;
    return spx_blas_reserve(NULL);
}

#else

sprax_status spx_suitesparse_load(const spx_suitesparse **lib)
{
    const spx_library module = {"suitesparse", "libsuitesparse-dev", SPRAX_ERROR_UNSUPPORTED,
                                .uses_blas = true};
    void *symbol = NULL;
    SPX_TRY(spx_library_symbol(&module, "sprax_suitesparse", &symbol));
    *lib = symbol;
    return spx_library_check_version("SuiteSparse", (*lib)->version);
}

#endif

sprax_status spx_suitesparse_view(const sprax_csr *a, cholmod_sparse *view)
{
    const int64_t entries = spx_csr_entries(a);
    SuiteSparse_long *index = spx_alloc(entries + 1, sizeof *index);
    const int values = sprax_type_is_complex(a->type) ? CHOLMOD_COMPLEX : CHOLMOD_REAL;
    *view = (cholmod_sparse){.nrow = (size_t)a->cols,
                             .ncol = (size_t)a->rows,
                             .nzmax = (size_t)entries,
                             .p = a->start,
                             .i = index,
                             .x = a->value,
                             .itype = CHOLMOD_LONG,
                             .xtype = values,
                             .dtype = CHOLMOD_DOUBLE,
                             .sorted = true,
                             .packed = true};
    if (!index) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < entries; k++) index[k] = a->col[k];
    return SPRAX_OK;
}

void spx_cholmod_start(const spx_suitesparse *lib, int ordering, cholmod_common *common)
{
    lib->cholmod_l_start(common);
    common->print = 0;
    common->useGPU = 0;
    common->nmethods = 1;
    common->method[0].ordering = ordering;
}

sprax_status spx_cholmod_failure(const cholmod_common *common)
{
    if (common->status == CHOLMOD_OUT_OF_MEMORY || common->status == CHOLMOD_TOO_LARGE)
        return spx_fail_memory();
    return sprax_fail(SPRAX_ERROR_NUMERIC, "SuiteSparse failed with status %d", common->status);
}

#else

static sprax_status refuse(const spx_system *system, void **self, spx_direct_cost *cost)
{
    (void)system, (void)self, (void)cost;
    return spx_fail_without_suitesparse();
}

const spx_factoriser spx_cholmod_factoriser = {.analyse = refuse};
const spx_factoriser spx_klu_factoriser = {.analyse = refuse};
const spx_factoriser spx_umfpack_factoriser = {.analyse = refuse};
const spx_factoriser spx_spqr_factoriser = {.analyse = refuse};
const spx_factoriser spx_damped_factoriser = {.analyse = refuse};

#endif
