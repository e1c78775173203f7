#include "tune/words.h"

#include "base/json.h"

#include <inttypes.h>
#include <math.h>

spx_phrase spx_duration(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    spx_phrase phrase = {"-"};
    int unit = 0;
    for (; unit < 3 && seconds < 0.9995; unit++) seconds *= 1000;
    if (!isnan(seconds))
        spx_format(phrase.text, sizeof phrase.text, "%.3g %s", seconds, units[unit]);
    return phrase;
}

void spx_score_render(spx_score score, const char *name, sprax_rendering how, spx_text *text)
{
    if (score.runs == 0) return;
    if (how == SPRAX_AS_TEXT) {
        spx_text_add(text,
                     "%-15s %.3f times the best time in geometric mean, within 10%% on %" PRId64
                     " of %" PRId64 ", at worst %.2f\n",
                     name, spx_score_mean(&score), score.within_tenth, score.runs, score.worst);
        return;
    }
    spx_json_open(text, name, '{');
    spx_json_integer(text, "matrices", score.runs);
    spx_json_number(text, "geometric_mean", spx_score_mean(&score));
    spx_json_integer(text, "within_10_percent", score.within_tenth);
    spx_json_number(text, "worst", score.worst);
    spx_json_close(text, '}');
}
