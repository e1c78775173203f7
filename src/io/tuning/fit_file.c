/* The runs of a sprax_fit, from CSV. */
#include "base/memory.h"
#include "base/status.h"
#include "io/text/csv.h"
#include "tune/template/template.h"

static sprax_status take_run(void *data, const spx_csv_line *header, const spx_csv_line *line)
{
    sprax_fit *fit = data;
    const int last = header->count - 1;
    double values[SPX_MAX_VARIABLES], seconds = 0;
    for (int v = 0; v < fit->terms.variables; v++) {
        const char *name = fit->terms.variable[v];
        if (spx_csv_column(header, name) == last)
            return sprax_fail(SPRAX_ERROR_INPUT, "a term uses %s, but the last column is the time",
                              name);
        SPX_TRY(spx_csv_need_number(header, line, name, &values[v]));
    }
    SPX_TRY(spx_csv_need_number(header, line, header->cell[last], &seconds));
    return sprax_fit_add(fit, values, seconds);
}

sprax_status sprax_fit_read(sprax_fit *fit, const char *path)
{
    if (!fit || !path) return spx_fail_null(fit ? "path" : "fit");
    spx_fit_state *before = spx_duplicate(&fit->now, 1, sizeof *before);
    if (!before) return SPRAX_ERROR_MEMORY;
    const sprax_status status = spx_csv_read(path, take_run, fit);
    if (status != SPRAX_OK) fit->now = *before;
    spx_free(before);
    return status;
}
