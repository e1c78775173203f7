#include "tune/model.h"

#include "format/formats.h"

#include <math.h>
#include <string.h>

const char *spx_term_name(int term)
{
    static const char *const names[] = {
#define TERM(id, name, scale) name,
#include "tune/terms.def"
#undef TERM
    };
    return names[term];
}

const char *spx_rank_term_name(int term)
{
    static const char *const names[] = {
#define RANK_TERM(id, name, scale, rate) name,
#include "tune/partition/terms.def"
#undef RANK_TERM
    };
    return names[term];
}

const char *spx_family_name(int family)
{
    static const char *const names[] = {
#define FAMILY(id, name, description) name,
#include "tune/families.def"
#undef FAMILY
    };
    return names[family];
}

bool spx_family_mirrors(int family)
{
    return strstr(spx_family_name(family), "+triangle");
}

int spx_family_of(const char *format)
{
    for (int family = 0; family < SPX_FAMILY_COUNT; family++) {
        const char *name = spx_family_name(family);
        const size_t length = strlen(name);
        if (strncmp(format, name, length) != 0) continue;
        if (!format[length] || strcmp(format + length, SPX_REORDER) == 0) return family;
    }
    return -1;
}

/* clang-format off */
const spx_rates spx_built_in_rates = {{
#define RATE(family, term, seconds) [SPX_FAMILY_##family][SPX_TERM_##term] = (seconds),
#ifdef __wasm__
#include "tune/rates_wasm.def"
#else
#include "tune/rates.def"
#endif
#undef RATE
}, {
#define RANK_TERM(id, name, scale, rate) 1e-9 * (rate),
#include "tune/partition/terms.def"
#undef RANK_TERM
}};
/* clang-format on */

static double sum_terms(const double *rate, const double *work, int begin, int end)
{
    double seconds = 0;
    for (int term = begin; term < end; term++) seconds += rate[term] * work[term];
    return seconds;
}

double spx_predict_product(const spx_rates *rates, int family, const double *work)
{
    return sum_terms(rates->rate[family], work, 0, SPX_FIRST_CONVERSION_TERM);
}

double spx_predict_conversion(const spx_rates *rates, int family, const double *work)
{
    return sum_terms(rates->rate[family], work, SPX_FIRST_CONVERSION_TERM, SPX_TERM_COUNT);
}

void spx_score_add(spx_score *score, double chosen_seconds, double best_seconds)
{
    const double ratio = chosen_seconds / best_seconds;
    score->runs++;
    score->within_tenth += ratio <= 1.1;
    score->log_sum += log(ratio);
    score->worst = fmax(score->worst, ratio);
}

double spx_score_mean(const spx_score *score)
{
    return exp(score->log_sum / (double)score->runs);
}
