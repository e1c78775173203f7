/* Features as words, JSON and table cells. */
#include "base/json.h"
#include "tune/features.h"

#include <inttypes.h>

static const char *const SYMMETRY_NAMES[] = {"none", "pattern", "nearly", "hermitian", "symmetric"};

const char *spx_feature_at(const spx_features *f, int index, double *value)
{
    const struct {
        const char *name;
        double value;
    } table[] = {
        {"dia_ratio", f->dia_ratio},
        {"ell_ratio", f->ell_ratio},
        {"csr_locality", f->csr_locality},
        {"ell_locality", f->ell_locality},
        {"row_min", (double)f->row_length.least},
        {"row_max", (double)f->row_length.most},
        {"row_mean", f->row_length.mean},
        {"row_deviation", f->row_length.deviation},
        {"empty_rows", (double)f->row_length.empty},
        {"col_min", (double)f->col_length.least},
        {"col_max", (double)f->col_length.most},
        {"col_mean", f->col_length.mean},
        {"col_deviation", f->col_length.deviation},
        {"empty_cols", (double)f->col_length.empty},
        {"diagonals", (double)f->diagonals},
        {"lower_bandwidth", (double)f->lower_bandwidth},
        {"upper_bandwidth", (double)f->upper_bandwidth},
        {"pattern_symmetry", f->pattern_symmetry},
        {"value_symmetry", f->value_symmetry},
        {"block_rows", f->blocks.rows},
        {"block_cols", f->blocks.cols},
        {"block_fill", f->blocks.fill},
        {"working_set", spx_working_set(f)},
    };
    if ((size_t)index >= sizeof table / sizeof *table) return NULL;
    *value = table[index].value;
    return table[index].name;
}

static int64_t bin_start(int bin)
{
    return bin < SPX_NEAR_ROWS ? bin : (int64_t)SPX_NEAR_ROWS << (bin - SPX_NEAR_ROWS);
}

static void render_json(const spx_features *f, spx_text *json)
{
    spx_json_open(json, "features", '{');
    double value;
    const char *name;
    for (int i = 0; (name = spx_feature_at(f, i, &value)); i++) spx_json_number(json, name, value);
    spx_json_string(json, "symmetry", SYMMETRY_NAMES[f->symmetry]);
    spx_json_open(json, "row_reuse_distance", '[');
    for (int bin = 0; bin < SPX_REUSE_BINS; bin++) {
        if (!f->reuse[bin]) continue;
        spx_json_open(json, NULL, '{');
        spx_json_integer(json, "from", bin_start(bin));
        spx_json_integer(json, "to", bin_start(bin + 1) - 1);
        spx_json_integer(json, "entries", f->reuse[bin]);
        spx_json_close(json, '}');
    }
    spx_json_close(json, ']');
    spx_json_close(json, '}');
}

static void describe_lengths(const char *label, const spx_lengths *length, spx_text *text)
{
    spx_text_add(text,
                 "  %-11s%" PRId64 " to %" PRId64 " entries, %.1f on average (deviation %.1f)",
                 label, length->least, length->most, length->mean, length->deviation);
    if (length->empty) spx_text_add(text, "; %" PRId64 " empty", length->empty);
    spx_text_add(text, "\n");
}

static void describe_symmetry(const spx_features *f, spx_text *text)
{
    static const char *const words[] = {"none", "in pattern but not in values",
                                        "up to rounding, but not exactly", "exactly Hermitian",
                                        "exactly symmetric"};
    spx_text_add(text, "  symmetry   %s", words[f->symmetry]);
    if (f->symmetry == SPX_MIRROR_NONE && f->rows == f->cols)
        spx_text_add(text, ": %.1f%% of the entries off the diagonal have a mirror",
                     100 * f->pattern_symmetry);
    spx_text_add(text, "\n");
}

static void describe_reuse(const spx_features *f, spx_text *text)
{
    spx_text_add(text,
                 "  locality   %.1f%% of the entries read a cache line of x that the last 16 rows "
                 "read (ELL: %.1f%%)\n",
                 f->csr_locality, f->ell_locality);
    int64_t reuses = 0, within = 0;
    for (int bin = 0; bin < SPX_REUSE_BINS; bin++) reuses += f->reuse[bin];
    int bin = 0;
    while (10 * within < 9 * reuses) within += f->reuse[bin++];
    if (reuses)
        spx_text_add(text,
                     "  reuse      nine in ten repeated reads of a line come within %" PRId64
                     " rows\n",
                     bin_start(bin));
}

void spx_features_render(const spx_features *f, sprax_rendering how, spx_text *text)
{
    if (how == SPRAX_AS_JSON) {
        render_json(f, text);
        return;
    }
    spx_text_add(text, "Features\n");
    describe_lengths("rows", &f->row_length, text);
    describe_lengths("columns", &f->col_length, text);
    describe_symmetry(f, text);
    spx_text_add(text,
                 "  diagonals  %" PRId64 " in use, from %" PRId64 " below the main one to %" PRId64
                 " above\n",
                 f->diagonals, f->lower_bandwidth, f->upper_bandwidth);
    spx_text_add(text,
                 "  padding    dia_ratio %.3g, ell_ratio %.3g (slots stored for each entry)\n",
                 f->dia_ratio, f->ell_ratio);
    if (f->blocks.rows * f->blocks.cols > 1)
        spx_text_add(text, "  blocks     %d x %d, %.0f%% full\n", f->blocks.rows, f->blocks.cols,
                     100 / f->blocks.fill);
    describe_reuse(f, text);
    spx_text_add(text, "  memory     %.3g MB for CSR, x and y\n", spx_working_set(f) / 1e6);
}
