/* From timings to a profile on disk. */
#include "io/tuning/calibration.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "io/report.h"
#include "io/tuning/timings.h"
#include "tune/words.h"

#include <string.h>
#include <sys/stat.h>

/* A failure shows when the file is written. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

sprax_status spx_profile_place(const sprax_options *options, spx_option which,
                               char path[SPX_PATH_ROOM])
{
    sprax_options *resolved = NULL;
    SPX_TRY(sprax_options_create(options, &resolved));
    spx_profile_path(resolved, which, path);
    if (path[0] && spx_option_is(resolved, which, "auto")) make_folders(path);
    sprax_options_destroy(&resolved);
    if (path[0]) return sprax_output_check(path, SPRAX_CONTENT_TEXT, options);
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "there is no place for the profile: name a file in the option '%s'",
                      sprax_option_at((int)which)->name);
}

sprax_status spx_profile_open(const sprax_options *options, char path[SPX_PATH_ROOM],
                              spx_rates *rates)
{
    char origin[SPX_NOTE_ROOM];
    sprax_options *resolved = NULL;
    SPX_TRY(sprax_options_create(options, &resolved));
    spx_profile_load(resolved, rates, origin);
    sprax_options_destroy(&resolved);
    return spx_profile_place(options, SPX_OPTION_PROFILE, path);
}

sprax_status sprax_calibrate_check(const sprax_options *options)
{
    char path[SPX_PATH_ROOM];
    return spx_profile_place(options, SPX_OPTION_PROFILE, path);
}

static void render_fit(const spx_timings *t, const spx_rates *rates, const char *path,
                       sprax_rendering how, spx_text *text)
{
    const spx_score before = spx_model_score(t->seen, t->count, &spx_built_in_rates);
    const double error = spx_model_error(t->seen, t->count, rates);
    const bool json = how == SPRAX_AS_JSON;
    if (json) {
        spx_json_open(text, NULL, '{');
        spx_json_string(text, "profile", path);
        spx_json_string(text, "processor", t->processor);
        spx_json_integer(text, "timings", t->count);
        spx_json_number(text, "typical_error", error - 1);
    } else {
        spx_text_add(text,
                     "Wrote %s, fitted to %lld timings on %s.\n"
                     "Its predictions are typically within %.0f%% of them. Its choices on those "
                     "same matrices:\n",
                     path, (long long)t->count, t->processor, 100 * (error - 1));
    }
    spx_score_render(before, json ? "built_in" : "built-in rates", how, text);
    spx_score_render(spx_model_score(t->seen, t->count, rates), json ? "fitted" : "fitted rates",
                     how, text);
    if (json) spx_json_close(text, '}');
}

static sprax_status fit(const spx_timings *t, const char *path, const spx_rates *old,
                        sprax_rendering how, char **report)
{
    if (t->count == 0)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "there are no warm-cache timings of the planner's candidates to fit");
    spx_rates rates;
    spx_text profile = {0}, account = {0};
    SPX_TRY(spx_model_fit(t->seen, t->count, &spx_built_in_rates, &rates));
    memcpy(rates.rank, old->rank, sizeof rates.rank);
    spx_profile_render(&rates, t->processor, &profile);
    SPX_TRY(spx_report_write(&profile, path));
    render_fit(t, &rates, path, how, &account);
    return spx_text_finish(&account, report);
}

sprax_status sprax_calibrate(const sprax_bench *bench, const char *const *files, int file_count,
                             const sprax_options *options, sprax_rendering how, char **report)
{
    if (!report) return spx_fail_null("report");
    *report = NULL;
    char path[SPX_PATH_ROOM];
    spx_rates old;
    spx_timings timings = {0};
    sprax_status status = bench ? spx_timings_take(&timings, bench) : SPRAX_OK;
    for (int k = 0; k < file_count && status == SPRAX_OK; k++)
        status = files && files[k] ? spx_timings_read(&timings, files[k]) : spx_fail_null("files");
    if (status == SPRAX_OK) status = spx_profile_open(options, path, &old);
    if (status == SPRAX_OK) status = fit(&timings, path, &old, how, report);
    spx_free(timings.seen);
    return status;
}
