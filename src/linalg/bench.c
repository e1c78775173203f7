/* Benchmarking a matrix. */
#include "tune/bench.h"

#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"
#include "linalg/matrix.h"

sprax_status sprax_bench_add(sprax_bench *bench, const char *name, const sprax_matrix *a,
                             const sprax_options *options)
{
    if (!bench || !name || !a) return spx_fail_null(!bench ? "bench" : name ? "a" : "name");
    const sprax_csr *csr = NULL;
    sprax_options *resolved = NULL;
    SPX_TRY(spx_matrix_need_csr(a, "a benchmark", &csr));
    SPX_TRY(sprax_options_create(options, &resolved));

    const spx_scope outer = spx_scope_enter(resolved);
    const sprax_status status =
        spx_option_is(resolved, SPX_OPTION_DEVICE, "host")
            ? spx_bench_add(bench, name, csr, resolved)
            : sprax_fail(
                  SPRAX_ERROR_UNSUPPORTED,
                  "bench and calibrate time the host's formats alone: leave the device unset");
    spx_scope_leave(outer);
    sprax_options_destroy(&resolved);
    return status;
}
