/* Reads edge lists: a line "from to [weight]" is the entry in that row and column. The matrix is
 * square and just large enough. SNAP's and KONECT's comments say where their ids start. */
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "io/text/outline.h"
#include "io/text/table.h"
#include "io/text/words.h"

#include <complex.h>
#include <string.h>

typedef struct {
    int64_t first_line;
    int base; /* -1 until known */
    bool undirected, bipartite;
    int64_t least, most[2]; /* of the ids */
} conventions;

static conventions conventions_of(const spx_outline *outline, const sprax_options *options)
{
    conventions c = {.first_line = outline->first_line, .base = -1};
    spx_span words = outline->preamble;
    if (spx_span_contains(words, "# Nodes:") || spx_span_contains(words, "FromNodeId")) c.base = 0;
    const char *line_end = memchr(words.begin, '\n', (size_t)(words.end - words.begin));
    if (line_end) words.end = line_end;
    const spx_span mark = spx_next_word(&words), kind = spx_next_word(&words);
    if (spx_word_is(mark, "%") && spx_word_among(kind, "sym asym bip")) {
        c.base = 1;
        c.undirected = spx_word_is(kind, "sym");
        c.bipartite = spx_word_is(kind, "bip");
    }
    if (!spx_option_is(options, SPX_OPTION_INDEX_BASE, "auto"))
        c.base = spx_option_is(options, SPX_OPTION_INDEX_BASE, "1");
    if (!spx_option_is(options, SPX_OPTION_EDGES, "auto"))
        c.undirected = spx_option_is(options, SPX_OPTION_EDGES, "undirected");
    return c;
}

/* Names can show that the columns are in another order, which would be misread. */
static sprax_status check_heading(const spx_source *source, const spx_outline *outline,
                                  bool weighted)
{
    static const char *const names[] = {
        "source src from u i row fromnodeid node1 node_1 id1 id_1 start source_id from_id",
        ("target dst dest destination to v j col column tonodeid node2 node_2 id2 id_2 end "
         "target_id to_id"),
        "weight w value val v data"};
    spx_span heading = outline->heading;
    for (int i = 0; i < 2 + weighted && !spx_is_empty(outline->heading); i++)
        if (!spx_word_among(spx_next_field(&heading, outline->delimiter), names[i]))
            return spx_refuse(source, outline->first_line - 1,
                              "an edge list's columns are source, target and weight, but the "
                              "heading is '%s'; start it with # if they are those",
                              spx_quote(outline->heading).text);
    return SPRAX_OK;
}

static sprax_status find_extent(const sprax_comm *comm, const spx_table *table, int64_t first,
                                conventions *c)
{
    c->least = INT32_MAX;
    for (int side = 0; side < 2; side++) {
        int32_t least = INT32_MAX, most = -1;
        for (int64_t k = first; k < table->count; k++) {
            const int32_t id = table->index[side][k];
            least = id < least ? id : least;
            most = id > most ? id : most;
        }
        c->least = spx_min(c->least, least);
        c->most[side] = most;
    }
    SPX_TRY(spx_comm_reduce_integers(comm, SPRAX_MIN, 1, &c->least));
    return spx_comm_reduce_integers(comm, SPRAX_MAX, 2, c->most);
}

/* "rows columns entries" of a Matrix Market file that lost its banner, or "vertices edges". */
static sprax_status look_for_size(const sprax_comm *comm, const spx_table *table, conventions c,
                                  bool *found)
{
    const int64_t rest = table->total - 1;
    const bool weighted = table->numbers == 1;
    int64_t first = 0, second = 0;
    if (table->holds_opening) {
        first = table->index[0][0] + table->base;
        second = table->index[1][0] + table->base;
    }
    *found = table->holds_opening && rest > 0 &&
             (weighted ? creall(spx_scalar_load(table->real, table->value, 0)) == (long double)rest
                       : second == rest);
    SPX_TRY(spx_comm_any(comm, found));
    if (!*found) return SPRAX_OK;
    SPX_TRY(find_extent(comm, table, table->holds_opening, &c));
    *found = table->holds_opening && c.most[0] + table->base <= first &&
             c.most[1] + table->base <= (weighted ? second : first);
    return spx_comm_any(comm, found);
}

static sprax_status make_matrix(const spx_source *source, conventions c, spx_table *table,
                                spx_reading *reading)
{
    bool starts_with_size = false;
    SPX_TRY(look_for_size(source->comm, table, c, &starts_with_size));
    if (starts_with_size && !spx_option_is(reading->options, SPX_OPTION_FILE_FORMAT, "edges"))
        return spx_refuse(source, c.first_line,
                          "this line may be the size or an edge: start it with # if it is the "
                          "size, or else set file_format=edges");
    SPX_TRY(find_extent(source->comm, table, 0, &c));
    if (c.base < 0 && c.least > 0)
        return spx_refuse(source, 0,
                          "this edge list has no id 0, so its ids may count from 0 or from 1: set "
                          "index_base=0 or index_base=1");
    for (int side = 0; side < 2; side++)
        table->size[side] =
            1 + (c.bipartite && !c.undirected ? c.most[side] : spx_max(c.most[0], c.most[1]));
    return spx_table_assemble(source, table, c.undirected ? SPX_SYMMETRIC : SPX_GENERAL, reading);
}

sprax_status spx_read_edges(spx_source *source, spx_reading *reading)
{
    spx_outline outline;
    SPX_TRY(spx_outline_text(source, &outline));
    SPX_TRY(spx_skip_to_data(source, &outline));
    const bool unweighted = spx_option_is(reading->options, SPX_OPTION_EDGE_WEIGHTS, "off");
    if (outline.fields < 2 || (outline.fields > 3 && !unweighted))
        return spx_refuse(source, outline.first_line,
                          "'%s' is not an edge, 'FROM TO [WEIGHT]'; for a dense matrix set "
                          "file_format=columns, and to skip further columns edge_weights=off",
                          spx_quote(outline.first).text);
    SPX_TRY(check_heading(source, &outline, outline.fields == 3 && !unweighted));

    const conventions c = conventions_of(&outline, reading->options);
    spx_table table = {.indices = 2,
                       .numbers = unweighted ? 0 : outline.fields - 2,
                       .skips_rest = unweighted,
                       .real = reading->real,
                       .delimiter = outline.delimiter,
                       .base = c.base == 1,
                       .size = {SPRAX_MAX_DIMENSION, SPRAX_MAX_DIMENSION},
                       .declared = -1};
    sprax_status status = spx_table_read(source, &table);
    if (status == SPRAX_OK) status = make_matrix(source, c, &table, reading);
    spx_table_free(&table);
    return status;
}
