/* Text with no header: plain columns, and telling them, METIS graphs and edge lists apart. */
#include "base/options.h"
#include "base/status.h"
#include "io/outline.h"
#include "io/table.h"
#include "io/words.h"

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
    SPX_TRY(spx_skip_to_data(source, &outline));
    SPX_TRY(check_columns(source, &outline, reading->options));
    spx_table table = {.numbers = outline.fields,
                       .real = reading->real,
                       .delimiter = outline.delimiter,
                       .declared = -1};
    const sprax_status status = spx_table_read(source, &table);
    reading->dense = (spx_dense){table.real, table.count, table.numbers, table.value};
    if (status != SPRAX_OK) return status;
    SPX_TRY(spx_check_size(source, 0, table.count, table.numbers));
    return spx_dense_from_rows(&reading->dense);
}

/* Where nearly every vertex has the same degree, only the whole file can tell. */
static sprax_status read_metis_or_edges(spx_source *source, spx_reading *reading, bool is_regular)
{
    SPX_TRY(spx_source_fill_all(source));
    spx_source trial = spx_source_preview(source);
    const sprax_status status = spx_read_metis(&trial, reading);
    if (status == SPRAX_OK && is_regular)
        return spx_refuse(source, 0,
                          "is valid both as a METIS graph and as an edge list: set "
                          "file_format=metis or file_format=edges");
    if (status != SPRAX_ERROR_INPUT && status != SPRAX_ERROR_UNSUPPORTED) return status;
    spx_reading_clear(reading);
    return spx_read_edges(source, reading);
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
    const bool may_be_metis = spx_is_empty(outline.heading) &&
                              !spx_span_contains(outline.preamble, "#") &&
                              spx_scan_counts(outline.first, 4, header) >= 2 &&
                              header[0] >= outline.lines - 1 && header[1] > 0 && outline.lines > 1;
    if (!may_be_metis) return spx_read_edges(source, reading);
    if (outline.fields <= 3 && 2 * outline.like_first > outline.lines)
        return read_metis_or_edges(source, reading, outline.like_first == outline.lines);
    return spx_read_metis(source, reading);
}
