/* A study as text or JSON. */
#include "base/json.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "tune/median.h"
#include "tune/partition/study.h"
#include "tune/words.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>

enum { PARTS_SHOWN = 16, WHY_ROOM = 400 };

typedef sprax_partition_study study;

static const char *lines_of(spx_form form)
{
    return spx_form_is_by_columns(form) ? "columns" : "rows";
}

static const char *assembly_of(spx_form form)
{
    return spx_form_is_by_columns(form) ? "reduce" : "gather";
}

static spx_phrase duration(double seconds)
{
    return spx_duration(isfinite(seconds) ? seconds : NAN);
}

static double measured_product(const spx_priced_form *f)
{
    return f->measured ? f->measured_product : NAN;
}

typedef struct {
    char text[SPRAX_NAME_SIZE + 8];
} label;

/* The planner may choose a format that is also priced by itself. */
static label label_of(const spx_layout *l, spx_form form)
{
    label name;
    const bool planned = form == SPX_FORM_PLANNED && l->planned[0];
    spx_format(name.text, sizeof name.text, "%s%s", planned ? "auto: " : "",
               spx_layout_format(l, form));
    return name;
}

/* The median over all timed parts and formats of |predicted / measured - 1|; NaN for none. */
static sprax_status median_error(const study *s, double *median)
{
    double *errors = spx_alloc((int64_t)s->count * SPX_FORMS * s->parts, sizeof *errors);
    if (!errors) return SPRAX_ERROR_MEMORY;
    int count = 0;
    for (const spx_layout *l = s->layout; l < s->layout + s->count; l++)
        for (const spx_priced_form *f = l->form; f < l->form + SPX_FORMS; f++)
            for (int q = 0; q < s->parts && f->measured; q++)
                if (l->tally[q].entries > 0)
                    errors[count++] = fabs(f->predicted[q] / f->measured[q] - 1);
    *median = count ? spx_median(errors, count) : NAN;
    spx_free(errors);
    return SPRAX_OK;
}

static void give_reason(const study *s, char why[WHY_ROOM])
{
    const spx_layout *rival = NULL;
    spx_form rival_form = 0;
    double least = INFINITY;
    for (const spx_layout *l = s->layout; l < s->layout + s->count; l++)
        for (spx_form form = 0; form < SPX_FORMS; form++) {
            const bool differs = s->count > 1 ? l != s->best : form != s->best_form;
            if (differs && spx_study_cost(s, l, form) < least)
                least = spx_study_cost(s, rival = l, rival_form = form);
        }
    const int length = spx_format(
        why, WHY_ROOM, "%s by %s in %s: set-up and %" PRId64 " products are predicted to take %s",
        spx_partition_name(s->best->method), lines_of(s->best_form),
        label_of(s->best, s->best_form).text, s->products,
        duration(spx_study_cost(s, s->best, s->best_form)).text);
    if (rival)
        spx_format(why + length, (size_t)(WHY_ROOM - length), ", against %s for %s by %s in %s",
                   duration(least).text, spx_partition_name(rival->method), lines_of(rival_form),
                   label_of(rival, rival_form).text);
}

/* Mehrez's equation 1 for one vector operation, in which an empty line's processor rests. */
static double computation_ratio(const spx_layout *l)
{
    const int64_t lines = spx_balance_of(l->tally, l->parts).sum.rows;
    return lines ? (double)l->filled / (double)lines : 0;
}

static void list_methods(const study *s, spx_text *text)
{
    spx_text_add(text, "\n%-9s %-8s %9s %12s %9s  %-24s %10s %10s %10s\n", "method", "by",
                 "imbalance", "halo volume", "messages", "format", "set-up*", "product*",
                 "measured");
    for (const spx_layout *l = s->layout; l < s->layout + s->count; l++) {
        const spx_balance b = spx_balance_of(l->tally, l->parts);
        const spx_form form = spx_study_cheapest_form(s, l);
        spx_text_add(text, "%-9s %-8s %8.2f%% %12" PRId64 " %9" PRId64 "  %-24s %10s %10s %10s\n",
                     spx_partition_name(l->method), lines_of(form), 100 * b.imbalance, b.sum.ghosts,
                     b.sum.neighbours, label_of(l, form).text,
                     duration(l->set_up + l->form[form].conversion).text,
                     duration(spx_layout_product(l, form)).text,
                     duration(measured_product(&l->form[form])).text);
    }
}

static void list_forms(const spx_layout *l, spx_text *text)
{
    spx_text_add(text, "\n%-24s %-7s %10s %10s %13s %13s %13s\n", "format", "result", "product*",
                 "measured", "fullest part", "slowest part*", "measured");
    for (spx_form form = 0; form < SPX_FORMS; form++) {
        const spx_priced_form *f = &l->form[form];
        if (!f->wanted) continue;
        spx_text_add(text, "%-24s %-7s ", label_of(l, form).text, assembly_of(form));
        if (isinf(spx_layout_product(l, form))) {
            spx_text_add(text, "its padding would blow up in memory\n");
            continue;
        }
        spx_text_add(text, "%10s %10s %13d %13d ", duration(spx_layout_product(l, form)).text,
                     duration(measured_product(f)).text, spx_layout_fullest(l),
                     spx_layout_slowest(l, f->predicted));
        if (f->measured)
            spx_text_add(text, "%13d\n", spx_layout_slowest(l, f->measured));
        else
            spx_text_add(text, "%13s\n", "-");
    }
}

static void list_parts(const spx_layout *l, spx_form form, spx_text *text)
{
    const spx_priced_form *f = &l->form[form];
    const int fullest = spx_layout_fullest(l);
    const int slowest = spx_layout_slowest(l, f->measured ? f->measured : f->predicted);
    spx_text_add(text, "\n%6s %10s %12s %12s %10s %10s %10s\n", "part", lines_of(form), "entries",
                 "halo volume", "neighbours", "product*", "measured");
    for (int q = 0; q < l->parts; q++) {
        const spx_tally *t = &l->tally[q];
        if (l->parts > PARTS_SHOWN && q != fullest && q != slowest) continue;
        spx_text_add(
            text, "%6d %10" PRId64 " %12" PRId64 " %12" PRId64 " %10" PRId64 " %10s %10s%s%s\n", q,
            t->rows, t->entries, t->ghosts, t->neighbours, duration(f->predicted[q]).text,
            duration(f->measured ? f->measured[q] : NAN).text, q == fullest ? "  fullest" : "",
            q == slowest ? "  slowest" : "");
    }
}

static void as_text(const study *s, const char *why, double error, spx_text *text)
{
    const spx_layout *l = s->best;
    const spx_balance b = spx_balance_of(l->tally, l->parts);
    spx_text_add(
        text, "%" PRId64 " x %" PRId64 " with %" PRId64 " entries, in %d part%s of %d thread%s\n",
        s->rows, s->cols, s->entries, s->parts, s->parts == 1 ? "" : "s", s->threads,
        s->threads == 1 ? "" : "s");
    list_methods(s, text);
    spx_text_add(text, "\nThe choice is %s.\n", why);
    list_forms(l, text);
    list_parts(l, s->best_form, text);
    spx_text_add(
        text,
        "\nLoads run from %" PRId64 " to %" PRId64 " entries: the imbalance factor is %" PRId64
        ".\nAs data-parallel work: 1 vector operation on %" PRId64
        " virtual processors, with a computation ratio of %.3f and a cost of %" PRId64 ".\n"
        "* Predicted, not measured. Rates: %s.\n",
        b.least, b.most, b.most - b.least, b.sum.rows, computation_ratio(l), l->longest,
        s->profile);
    if (!isnan(error))
        spx_text_add(text,
                     "In the median, a rank's predicted time is %.0f%% off its measured one.\n",
                     100 * error);
}

static void json_counts(const spx_layout *l, const char *key, size_t field, spx_text *json)
{
    spx_json_open(json, key, '[');
    for (int q = 0; q < l->parts; q++)
        spx_json_integer(json, NULL, ((const int64_t *)&l->tally[q])[field / sizeof(int64_t)]);
    spx_json_close(json, ']');
}

static void json_times(const spx_layout *l, const char *key, const double *seconds, spx_text *json)
{
    spx_json_open(json, key, '[');
    for (int q = 0; q < l->parts; q++) spx_json_number(json, NULL, seconds[q]);
    spx_json_close(json, ']');
}

static void json_form(const study *s, const spx_layout *l, spx_form form, spx_text *json)
{
    const spx_priced_form *f = &l->form[form];
    spx_json_string(json, "format", spx_form_name(form));
    spx_json_string(json, "storage", spx_layout_format(l, form));
    spx_json_string(json, "by", lines_of(form));
    spx_json_string(json, "result", assembly_of(form));
    spx_json_number(json, "predicted_seconds", spx_layout_product(l, form));
    spx_json_number(json, "predicted_total_seconds", spx_study_cost(s, l, form));
    spx_json_integer(json, "predicted_slowest", spx_layout_slowest(l, f->predicted));
    json_times(l, "predicted_part_seconds", f->predicted, json);
    if (!f->measured) return;
    spx_json_number(json, "measured_seconds", f->measured_product);
    spx_json_integer(json, "measured_slowest", spx_layout_slowest(l, f->measured));
    json_times(l, "measured_part_seconds", f->measured, json);
}

static void json_layout(const study *s, const spx_layout *l, spx_text *json)
{
    const spx_balance b = spx_balance_of(l->tally, l->parts);
    spx_json_string(json, "method", spx_partition_name(l->method));
    json_counts(l, "loads", offsetof(spx_tally, entries), json);
    json_counts(l, "sizes", offsetof(spx_tally, rows), json);
    json_counts(l, "halos", offsetof(spx_tally, ghosts), json);
    spx_json_number(json, "imbalance", b.imbalance);
    spx_json_integer(json, "imbalance_factor", b.most - b.least);
    spx_json_integer(json, "halo_volume", b.sum.ghosts);
    spx_json_integer(json, "halo_entries", b.sum.halo_entries);
    spx_json_integer(json, "messages", b.sum.neighbours);
    spx_json_integer(json, "fullest", spx_layout_fullest(l));
    spx_json_open(json, "data_parallel", '{');
    spx_json_integer(json, "operations", 1);
    spx_json_integer(json, "virtual_processors", b.sum.rows);
    spx_json_integer(json, "active_processors", l->filled);
    spx_json_number(json, "computation_ratio", computation_ratio(l));
    spx_json_integer(json, "cost", l->longest);
    spx_json_close(json, '}');
    json_form(s, l, spx_study_cheapest_form(s, l), json);
}

static void as_json(const study *s, const char *why, double error, spx_text *json)
{
    spx_json_open(json, NULL, '{');
    spx_json_integer(json, "rows", s->rows);
    spx_json_integer(json, "cols", s->cols);
    spx_json_integer(json, "nnz", s->entries);
    spx_json_integer(json, "parts", s->parts);
    spx_json_integer(json, "threads", s->threads);
    spx_json_integer(json, "products", s->products);
    spx_json_string(json, "profile", s->profile);
    spx_json_string(json, "why", why);
    spx_json_number(json, "median_error", error);
    json_layout(s, s->best, json);
    spx_json_open(json, "methods", '[');
    for (const spx_layout *l = s->layout; l < s->layout + s->count; l++) {
        spx_json_open(json, NULL, '{');
        json_layout(s, l, json);
        spx_json_open(json, "formats", '[');
        for (spx_form form = 0; form < SPX_FORMS; form++) {
            if (!l->form[form].wanted) continue;
            spx_json_open(json, NULL, '{');
            json_form(s, l, form, json);
            spx_json_close(json, '}');
        }
        spx_json_close(json, ']');
        spx_json_close(json, '}');
    }
    spx_json_close(json, ']');
    spx_json_close(json, '}');
}

sprax_status spx_study_render(const study *s, sprax_rendering how, spx_text *text)
{
    char why[WHY_ROOM];
    double error;
    give_reason(s, why);
    const sprax_status status = median_error(s, &error);
    if (status == SPRAX_OK) (how == SPRAX_AS_JSON ? as_json : as_text)(s, why, error, text);
    return status;
}
