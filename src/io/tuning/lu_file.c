/* Timed factorisations as CSV, and the LU profile's way to disk. */
#include "base/status.h"
#include "io/report.h"
#include "io/text/csv.h"
#include "io/tuning/calibration.h"
#include "tune/lu/model.h"

#include <math.h>
#include <string.h>

/* A nanosecond and thirty years. */
static const double SHORTEST_RUN = 1e-9, LONGEST = 1e9;

typedef struct {
    sprax_lu_timings *timings;
    int64_t panels_due; /* of the last run, where it comes panel by panel */
} reader;

static sprax_status read_layout(const spx_csv_line *header, const spx_csv_line *line,
                                sprax_lu_layout *layout)
{
    spx_lu_written_layout w = {.per_node = 1, .placement = spx_csv_cell(header, line, "placement")};
    SPX_TRY(spx_csv_need_number(header, line, "n", &w.n));
    SPX_TRY(spx_csv_need_number(header, line, "nb", &w.nb));
    SPX_TRY(spx_csv_need_number(header, line, "p", &w.p));
    SPX_TRY(spx_csv_need_number(header, line, "q", &w.q));
    if (spx_csv_cell(header, line, "per_node")[0])
        SPX_TRY(spx_csv_need_number(header, line, "per_node", &w.per_node));
    return spx_lu_layout_parse(w, layout);
}

static sprax_status read_seconds(const spx_csv_line *header, const spx_csv_line *line,
                                 const char *name, double *seconds)
{
    SPX_TRY(spx_csv_need_number(header, line, name, seconds));
    if (*seconds >= 0 && *seconds <= LONGEST) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "%s is %g, which is no time in seconds", name, *seconds);
}

static sprax_status refuse_gap(const reader *r)
{
    const spx_lu_run *run = &r->timings->runs[r->timings->count - 1];
    return sprax_fail(SPRAX_ERROR_INPUT, "the run of order %lld lacks its panel k = %lld of %lld",
                      (long long)run->layout.order, (long long)run->lines + 1,
                      (long long)spx_lu_panels(&run->layout));
}

/* Starts a run, or checks that the line goes on with the last one. */
static sprax_status place_line(reader *r, const sprax_lu_layout *l, bool is_panel, double k)
{
    if (r->panels_due) {
        const spx_lu_run *run = &r->timings->runs[r->timings->count - 1];
        const sprax_lu_layout *same = &run->layout;
        if (k != (double)run->lines + 1 || l->order != same->order || l->block != same->block ||
            l->p != same->p || l->q != same->q)
            return refuse_gap(r);
        r->panels_due--;
        return SPRAX_OK;
    }
    if (is_panel && k != 1)
        return sprax_fail(SPRAX_ERROR_INPUT, "a run starts with the panel k = 1, not %g", k);
    r->panels_due = is_panel ? spx_lu_panels(l) - 1 : 0;
    return spx_lu_timings_add(r->timings, l);
}

static sprax_status take_line(void *data, const spx_csv_line *header, const spx_csv_line *line)
{
    reader *r = data;
    sprax_lu_layout layout;
    double k = 0, step[SPRAX_LU_STEPS];
    const bool is_panel = spx_csv_cell(header, line, "k")[0];
    const bool is_whole = !is_panel && spx_csv_cell(header, line, "seconds")[0] &&
                          !spx_csv_cell(header, line, "update")[0];
    SPX_TRY(read_layout(header, line, &layout));
    if (is_panel) SPX_TRY(spx_csv_need_number(header, line, "k", &k));
    for (int s = 0; s < SPRAX_LU_STEPS && !is_whole; s++)
        SPX_TRY(read_seconds(header, line, spx_lu_step_names[s], &step[s]));
    SPX_TRY(place_line(r, &layout, is_panel, k));
    spx_lu_run *run = &r->timings->runs[r->timings->count - 1];
    SPX_TRY(is_whole ? read_seconds(header, line, "seconds", &run->seconds)
                     : spx_lu_timings_add_line(r->timings, step));
    if (r->panels_due || run->seconds >= SHORTEST_RUN) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "the run took no time");
}

sprax_status sprax_lu_timings_read(sprax_lu_timings *timings, const char *path)
{
    if (!timings || !path) return spx_fail_null(timings ? "path" : "timings");
    const int64_t before = timings->count;
    reader r = {.timings = timings};
    sprax_status status = spx_csv_read(path, take_line, &r);
    if (status == SPRAX_OK && r.panels_due) status = spx_fail_within(refuse_gap(&r), "%s", path);
    if (status != SPRAX_OK)
        spx_lu_timings_cut(timings, before);
    else if (before == 0)
        spx_format(timings->source, sizeof timings->source, "the machine of %s", path);
    return status;
}

static void write_line(const spx_lu_run *run, int64_t line, spx_text *csv)
{
    const sprax_lu_layout *l = &run->layout;
    spx_text_add(csv, "%lld,%d,%d,%d,%d,%s", (long long)l->order, l->block, l->p, l->q, l->per_node,
                 spx_lu_placement_names[l->placement]);
    spx_csv_add_number(csv, run->lines > 1 ? (double)line + 1 : NAN);
    double sum = run->lines ? 0 : run->seconds;
    for (int s = 0; s < SPRAX_LU_STEPS; s++) {
        spx_csv_add_number(csv, run->lines ? run->step[line][s] : NAN);
        if (run->lines) sum += run->step[line][s];
    }
    spx_csv_add_number(csv, sum);
    spx_text_add(csv, "\n");
}

sprax_status sprax_lu_timings_write(const sprax_lu_timings *timings, const char *path)
{
    if (!timings || !path) return spx_fail_null(timings ? "path" : "timings");
    spx_text csv = {0};
    spx_text_add(&csv, "n,nb,p,q,per_node,placement,k,panel,swap,row,update,seconds\n");
    for (int64_t r = 0; r < timings->count; r++)
        for (int64_t line = 0; line == 0 || line < timings->runs[r].lines; line++)
            write_line(&timings->runs[r], line, &csv);
    return spx_report_write(&csv, path);
}

sprax_status sprax_lu_model_save(sprax_lu_model *model, const sprax_options *options)
{
    char path[SPX_PATH_ROOM];
    SPX_TRY(spx_profile_place(options, SPX_OPTION_LU_PROFILE, path));
    if (!model) return SPRAX_OK;
    spx_text json = {0};
    spx_lu_profile_render(model, &json);
    SPX_TRY(spx_report_write(&json, path));
    memcpy(model->path, path, sizeof path);
    return SPRAX_OK;
}
