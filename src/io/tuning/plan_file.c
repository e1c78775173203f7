/* Saving and loading a matrix's plan. */
#include "base/status.h"
#include "io/report.h"
#include "linalg/matrix.h"
#include "tune/saved_plan.h"

#include <sprax/tune.h>

sprax_status sprax_matrix_save_plan(const sprax_matrix *a, const char *path)
{
    if (!a || !path) return spx_fail_null(a ? "path" : "a");
    const sprax_csr *csr = NULL;
    SPX_TRY(spx_matrix_need_csr(a, "a plan", &csr));
    spx_text json = {0};
    const spx_scope outer = spx_matrix_enter(a);
    spx_saved_plan_render(csr, sprax_matrix_format(a), &json);
    spx_matrix_leave(a, outer);
    return spx_report_write(&json, path);
}

sprax_status sprax_matrix_load_plan(sprax_matrix *a, const char *path)
{
    if (!a || !path) return spx_fail_null(a ? "path" : "a");
    const sprax_csr *csr = NULL;
    char format[SPX_FORMAT_NAME_ROOM];
    SPX_TRY(spx_matrix_need_csr(a, "a plan", &csr));
    SPX_TRY(spx_saved_plan_read(csr, path, format));
    return sprax_matrix_set_format(a, format);
}
