/* Reads METIS graphs (the METIS 5 manual, section 4.1.1) as adjacency matrices.
 *
 * The header is "vertices edges [format [weights a vertex]]", and line i lists the neighbours of
 * vertex i, counted from 1. The format's three digits say whether a line starts with a size, goes
 * on with weights, and has a weight after each neighbour. Only the last are kept. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "io/shares.h"
#include "io/text/number.h"
#include "io/text/words.h"

#include <inttypes.h>

typedef struct {
    spx_source *source;
    int64_t edges;
    int64_t skipped; /* numbers at the start of each line */
    bool weighted;
    spx_share own; /* the vertices that this rank keeps */
    sprax_csr *a;
    int64_t entries, loops; /* of all vertices */
    int64_t kept, room;
} graph;

static sprax_status read_header(graph *g, sprax_type real)
{
    spx_source *source = g->source;
    spx_span line;
    int64_t counts[4] = {0, 0, 0, 1};
    SPX_TRY(spx_next_content(source, &line));
    const int found = spx_scan_counts(line, 4, counts);
    const int64_t vertices = counts[0], format = counts[2];
    if (found < 2 || format > 111 || format / 10 % 10 > 1 || format % 10 > 1)
        return spx_refuse(source, source->line,
                          "a METIS header is 'VERTICES EDGES [FORMAT [WEIGHTS]]', not '%s'",
                          spx_quote(line).text);
    g->edges = counts[1];
    g->skipped = format / 100 + format / 10 % 10 * spx_max(counts[3], 1);
    g->weighted = format % 10;

    const double entries = 2 * (double)g->edges;
    SPX_TRY(spx_check_size(source, source->line, vertices, vertices));
    SPX_TRY(spx_check_promise(source, (spx_promise){source->line, entries, entries - 1,
                                                    spx_sparse_bytes(real, vertices, entries)}));
    g->own = spx_share_of(source->comm, vertices);
    g->room = 2 * g->edges / source->comm->size;
    SPX_TRY(spx_csr_allocate(real, g->own.count, vertices, g->room, g->a));
    g->a->start[0] = 0; /* even with no vertex */
    return SPRAX_OK;
}

static sprax_status make_room(graph *g)
{
    sprax_csr *a = g->a;
    if (g->kept < g->room) return SPRAX_OK;
    g->room += g->room / 2 + 1;
    int32_t *col = spx_resize(a->col, g->room, sizeof *col);
    if (!col) return SPRAX_ERROR_MEMORY;
    a->col = col;
    void *value = spx_resize(a->value, g->room, sprax_type_size(a->type));
    if (!value) return SPRAX_ERROR_MEMORY;
    a->value = value;
    return SPRAX_OK;
}

static sprax_status add_neighbour(graph *g, int64_t vertex, spx_span *rest)
{
    const spx_source *source = g->source;
    sprax_csr *a = g->a;
    int64_t neighbour = 0;
    const char *stop = spx_scan_integer(rest->begin, rest->end, &neighbour);
    if (!stop || (stop < rest->end && !spx_is_blank(*stop)) || neighbour < 1 || neighbour > a->cols)
        return spx_refuse(source, source->line, "'%s' is not a vertex from 1 to %" PRId64,
                          spx_quote(spx_next_word(rest)).text, a->cols);
    rest->begin = stop;
    if (g->entries == 2 * g->edges)
        return spx_refuse(source, source->line,
                          "there are more than the %" PRId64 " edges declared", g->edges);
    g->loops += neighbour - 1 == vertex;
    g->entries++;
    SPX_TRY(make_room(g));
    a->col[g->kept] = (int32_t)(neighbour - 1);
    const int64_t place = g->kept;
    g->kept += spx_share_has(g->own, vertex);
    if (!g->weighted) return SPRAX_OK;
    void *value = spx_element(a->type, a->value, place);
    const spx_span weight = spx_next_word(rest);
    if (spx_scan_real(a->type, weight.begin, weight.end, value) == weight.end) return SPRAX_OK;
    return spx_refuse_number(source, source->line, a->type, weight);
}

static void end_vertex(const graph *g, int64_t vertex)
{
    if (spx_share_has(g->own, vertex)) g->a->start[vertex - g->own.first + 1] = g->kept;
}

static sprax_status read_vertex(graph *g, int64_t vertex, spx_span line)
{
    if (vertex >= g->a->cols)
        return spx_is_empty(line)
                   ? SPRAX_OK
                   : spx_refuse(g->source, g->source->line,
                                "there are more than the %" PRId64 " vertices declared",
                                g->a->cols);
    for (int64_t i = 0; i < g->skipped; i++)
        if (spx_is_empty(spx_next_word(&line)))
            return spx_refuse(g->source, g->source->line, "the vertex's size or weight is missing");
    while (!spx_is_empty(line))
        if (spx_is_blank(*line.begin))
            line.begin++;
        else
            SPX_TRY(add_neighbour(g, vertex, &line));
    end_vertex(g, vertex);
    return SPRAX_OK;
}

/* A stray blank line shifts every later row; the graph is then no longer undirected. */
static sprax_status check_undirected(const graph *g, sprax_csr *transposed)
{
    const sprax_csr *a = g->a;
    SPX_TRY(spx_transpose_rows(g->source, a, false, transposed));
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i], t = transposed->start[i]; k < a->start[i + 1]; k++, t++) {
            while (t < transposed->start[i + 1] && transposed->col[t] < a->col[k]) t++;
            if (t == transposed->start[i + 1] || transposed->col[t] != a->col[k])
                return spx_refuse(g->source, 0,
                                  "vertex %" PRId64 " lists vertex %d, which does not list it",
                                  g->own.first + i + 1, a->col[k] + 1);
        }
    return SPRAX_OK;
}

sprax_status spx_read_metis(spx_source *source, spx_reading *reading)
{
    graph g = {.source = source, .a = &reading->sparse};
    SPX_TRY(read_header(&g, reading->real));
    int64_t vertex = 0;
    for (;;) {
        spx_span line;
        SPX_TRY(spx_source_line(source, &line));
        if (!line.begin) break;
        line = spx_trim(line);
        if (spx_is_empty(line) || *line.begin != '%') SPX_TRY(read_vertex(&g, vertex++, line));
    }
    /* Editors drop the blank lines of the last vertices. A loop may be listed once or twice. */
    for (; vertex < g.a->cols; vertex++) end_vertex(&g, vertex);
    if (g.entries != 2 * g.edges && g.entries + g.loops != 2 * g.edges)
        return spx_refuse(source, 0,
                          "lists %" PRId64 " neighbours, not two for each of the %" PRId64
                          " edges declared: it may be truncated",
                          g.entries, g.edges);
    if (!g.weighted) SPX_TRY(spx_make_ones(g.a->type, g.kept, &g.a->value));
    SPX_TRY(spx_blame(source, spx_csr_canonicalise(g.a)));
    sprax_csr transposed = {0};
    const sprax_status status = check_undirected(&g, &transposed);
    spx_csr_free(&transposed);
    return status;
}
