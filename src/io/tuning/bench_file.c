/* A benchmark as a file. CSV has a line for each format on each matrix. */
#include "base/status.h"
#include "io/report.h"
#include "io/text/csv.h"
#include "tune/bench.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* One function writes the header and the lines, so that they cannot disagree. */
typedef struct {
    spx_text *csv;
    bool is_header;
} table;

static void put_text(table out, const char *heading, const char *text)
{
    spx_csv_add_text(out.csv, out.is_header ? heading : text);
}

static void put_number(table out, const char *heading, double value)
{
    if (out.is_header)
        spx_csv_add_text(out.csv, heading);
    else
        spx_csv_add_number(out.csv, value);
}

static void put_line(table out, int64_t index, const spx_bench_run *run, const spx_timing *t)
{
    const spx_timing *affinity = spx_run_affinity(run);
    const char *name;
    double value;
    put_text(out, "name", run->name);
    put_text(out, "format", t->format);
    put_text(out, "result", spx_outcome_name(t->outcome));
    for (int i = 0; (name = spx_timing_at(run, t, i, &value)); i++) put_number(out, name, value);
    put_text(out, "chosen", run->chosen);
    put_text(out, "sandhu", spx_sandhu_choice(&run->features));
    put_text(out, "affinity", affinity ? affinity->format : "");
    put_number(out, "run", (double)index);
    put_text(out, "type", sprax_type_name(run->features.type));
    put_number(out, "threads", run->threads);
    put_text(out, "isa", run->isa);
    put_text(out, "cache", run->cold ? "cold" : "warm");
    put_number(out, "rows", (double)run->features.rows);
    put_number(out, "cols", (double)run->features.cols);
    put_number(out, "nnz", (double)run->features.entries);
    for (int i = 0; (name = spx_feature_at(&run->features, i, &value)); i++)
        put_number(out, name, value);
    put_text(out, "processor", spx_processor());
    put_number(out, "l1_bytes", (double)spx_cache_size(1));
    put_number(out, "l2_bytes", (double)spx_cache_size(2));
    put_number(out, "l3_bytes", (double)spx_cache_size(3));
    put_number(out, "memory_bandwidth", run->bandwidth);
    put_number(out, "model_version", SPX_MODEL_VERSION);
    for (int term = 0; term < SPX_TERM_COUNT; term++) {
        char heading[64];
        spx_format(heading, sizeof heading, "work_%s", spx_term_name(term));
        put_number(out, heading, isnan(t->predicted) ? NAN : t->work[term]);
    }
    spx_text_add(out.csv, "\n");
}

sprax_status sprax_bench_write(const sprax_bench *bench, const char *path)
{
    if (!bench || !path) return spx_fail_null(bench ? "path" : "bench");
    const char *extension = strrchr(path, '.');
    spx_text text = {0};
    if (extension && strcasecmp(extension, ".json") == 0) {
        spx_bench_render_json(bench, &text);
        spx_text_add(&text, "\n");
        return spx_report_write(&text, path);
    }
    put_line((table){&text, true}, 0, &(spx_bench_run){0}, &(spx_timing){0});
    for (int64_t r = 0; r < bench->count; r++)
        for (int k = 0; k < bench->runs[r].count; k++)
            put_line((table){&text, false}, r, &bench->runs[r], &bench->runs[r].timings[k]);
    return spx_report_write(&text, path);
}
