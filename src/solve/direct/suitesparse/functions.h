/* The functions of SuiteSparse that need BLAS, whose loading is slow and can hang. A shared
 * libsprax finds this table in a module, when it first needs one of them. */
#ifndef SPX_SOLVE_DIRECT_SUITESPARSE_FUNCTIONS_H
#define SPX_SOLVE_DIRECT_SUITESPARSE_FUNCTIONS_H

#include <SuiteSparseQR_C.h>
#include <cholmod.h>
#include <umfpack.h>

// clang-format off
#define SPX_SUITESPARSE_FUNCTIONS(X) \
    X(cholmod_l_start) X(cholmod_l_finish) X(cholmod_l_analyze) X(cholmod_l_analyze_p) \
    X(cholmod_l_factorize) \
    X(cholmod_l_rcond) X(cholmod_l_solve2) X(cholmod_l_nnz) X(cholmod_l_free) \
    X(cholmod_l_free_dense) X(cholmod_l_free_sparse) X(cholmod_l_free_factor) \
    X(SuiteSparseQR_C) X(umfpack_dl_defaults) \
    X(umfpack_dl_symbolic) X(umfpack_dl_numeric) X(umfpack_dl_wsolve) \
    X(umfpack_zl_symbolic) X(umfpack_zl_numeric) X(umfpack_zl_wsolve) \
    X(umfpack_dl_free_symbolic) X(umfpack_dl_free_numeric) \
    X(umfpack_zl_free_symbolic) X(umfpack_zl_free_numeric)
// clang-format on

typedef struct {
    const char *version;                         /* of sprax */
#define SPX_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    SPX_SUITESPARSE_FUNCTIONS(SPX_MEMBER)
#undef SPX_MEMBER
} spx_suitesparse;

extern const spx_suitesparse sprax_suitesparse;

#endif
