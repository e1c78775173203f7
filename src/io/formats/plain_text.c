/* Text with no header: plain columns, and telling them, METIS graphs and edge lists apart. */
#include "base/options.h"
#include "base/status.h"
#include "io/shares.h"
#include "io/stream/store.h"
#include "io/text/outline.h"
#include "io/text/table.h"
#include "io/text/words.h"

#include <inttypes.h>

static sprax_status check_columns(const spx_source *source, const spx_outline *outline,
                                  const sprax_options *options)
{
    if (spx_option_is(options, SPX_OPTION_FILE_FORMAT, "columns")) return SPRAX_OK;
    spx_span names = outline->heading;
    if (outline->fields > 1 &&
        spx_word_among(spx_next_field(&names, outline->delimiter), "i id index row"))
        return spx_refuse(source, outline->first_line - 1,
                          "the first column seems to number the rows: remove it, or set "
                          "file_format=columns to read it as data");
    if (outline->comma_parts == outline->lines && spx_is_empty(names))
        return spx_refuse(source, outline->first_line,
                          "'%s' may be one number or several: write numbers with a decimal point "
                          "and no comma, or set file_format=columns if commas separate them",
                          spx_quote(outline->first).text);
    return SPRAX_OK;
}

sprax_status spx_read_columns(spx_source *source, spx_reading *reading)
{
    spx_outline outline;
    SPX_TRY(spx_outline_text(source, &outline));
    if (outline.comma_parts > 0) spx_outline_window(source, &outline);
    SPX_TRY(spx_skip_to_data(source, &outline));
    SPX_TRY(check_columns(source, &outline, reading->options));
    spx_table table = {.numbers = outline.fields,
                       .real = reading->real,
                       .delimiter = outline.delimiter,
                       .declared = -1};
    const sprax_status status = spx_table_read(source, &table);
    reading->dense = (spx_dense){table.real, table.total, table.numbers, table.value};
    if (status != SPRAX_OK) return status;
    SPX_TRY(spx_check_size(source, 0, table.total, table.numbers));
    const int64_t width = table.numbers;
    return spx_dense_deal(
        source, (spx_runs){table.first * width, table.count * width, width, table.stride * width},
        true, &reading->dense);
}

static sprax_status read_stored(spx_store *store, const spx_source *model, spx_reader read,
                                spx_reading *reading)
{
    spx_source source = spx_store_source(store, model);
    const sprax_status status = read(&source, reading);
    spx_source_close(&source);
    return status;
}

static sprax_status try_both(const spx_source *source, spx_store *store, spx_reading *reading,
                             bool is_regular)
{
    SPX_TRY(spx_comm_check(source->comm));
    const sprax_status status =
        spx_comm_agree(source->comm, read_stored(store, source, spx_read_metis, reading));
    if (status == SPRAX_OK && is_regular)
        return spx_refuse(source, 0,
                          "is valid both as a METIS graph and as an edge list: set "
                          "file_format=metis or file_format=edges");
    if (status != SPRAX_ERROR_INPUT && status != SPRAX_ERROR_UNSUPPORTED) return status;
    spx_reading_clear(reading);
    return read_stored(store, source, spx_read_edges, reading);
}

/* Where nearly every vertex has the same degree, only the whole file can tell. */
static sprax_status read_metis_or_edges(spx_source *source, spx_reading *reading, bool is_regular)
{
    spx_store store;
    sprax_status status = spx_store_fill(source, INT64_MAX, &store);
    if (status == SPRAX_OK) status = try_both(source, &store, reading, is_regular);
    spx_store_free(&store);
    return status;
}

sprax_status spx_read_plain_text(spx_source *source, spx_reading *reading)
{
    const spx_span extension = spx_extension(spx_uncompressed_name(source->name));
    if (spx_word_among(extension, "mtx mm")) return spx_read_matrix_market(source, reading);
    if (spx_word_among(extension, "rb hb rua rsa rra cua csa pua psa"))
        return spx_read_harwell_boeing(source, reading);
    if (spx_word_among(extension, "graph metis")) return spx_read_metis(source, reading);
    if (spx_word_among(extension, "edges edgelist el")) return spx_read_edges(source, reading);
    if (reading->wanted == SPX_WANT_VECTOR) return spx_read_columns(source, reading);

    spx_outline outline;
    SPX_TRY(spx_outline_text(source, &outline));
    if (outline.fields == 1 && reading->wanted == SPX_WANT_EITHER)
        return spx_read_columns(source, reading);
    int64_t header[4] = {0};
    const bool may_be_header =
        spx_is_empty(outline.heading) && !spx_span_contains(outline.preamble, "#") &&
        spx_scan_counts(outline.first, 4, header) >= 2 && header[0] > 0 && header[1] > 0;
    if (may_be_header) spx_outline_window(source, &outline);
    if (!may_be_header || outline.lines == 1 || header[0] < outline.lines - 1)
        return spx_read_edges(source, reading);
    if (outline.fields <= 3 && 2 * outline.like_first > outline.lines)
        return read_metis_or_edges(source, reading, outline.like_first == outline.lines);
    return spx_read_metis(source, reading);
}
