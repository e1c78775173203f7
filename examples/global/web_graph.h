/* The graphs and the output of the PageRank program and its MPI twin. */
#ifndef WEB_GRAPH_H
#define WEB_GRAPH_H

#include "example.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define DAMPING 0.85
#define TOLERANCE 1e-7 /* on the 1-norm of a step */

typedef struct {
    int64_t pages;
    const char *file, *scores; /* either may be NULL */
} graph_request;

/* The links into some consecutive pages, by the global index of the page that they come from. */
typedef struct {
    int64_t first, *start;
    int *source;
} in_links;

/* Calls `link` for each line "FROM TO" of the file. Lines that begin with # are comments. */
static void read_links(const char *name, void (*link)(int from, int to, void *data), void *data)
{
    FILE *file = fopen(name, "r");
    char line[1024], extra = 0;
    for (long number = 1; file && fgets(line, sizeof line, file); number++) {
        const char *at = line + strspn(line, " \t\r\n\xef\xbb\xbf");
        long long from = -1, to = -1;
        if (!*at || *at == '#') continue;
        if (sscanf(at, "%12lld %12lld %c", &from, &to, &extra) != 2 || from < 0 || to < 0 ||
            from >= INT_MAX || to >= INT_MAX) {
            fprintf(stderr, "%s:%ld: a link is two page numbers, from 0\n", name, number);
            _Exit(2);
        }
        link((int)from, (int)to, data);
    }
    if (!file || ferror(file)) {
        perror(name);
        _Exit(2);
    }
    fclose(file);
}

static void count_pages(int from, int to, void *data)
{
    int64_t *pages = data;
    if (from >= *pages) *pages = from + 1;
    if (to >= *pages) *pages = to + 1;
}

static graph_request graph_request_of(int count, char **words)
{
    graph_request request = {0, NULL, count > 2 ? words[2] : NULL};
    if (count > 1 && words[1][strspn(words[1], "0123456789")])
        read_links(request.file = words[1], count_pages, &request.pages);
    else if (count > 1)
        request.pages = whole_number(words[1], INT_MAX);
    if (request.pages > 0) return request;
    fprintf(stderr, "usage: %s PAGES|LINKS.txt [SCORES.txt]\n", words[0]);
    exit(2);
}

static double uniform(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return ldexp((double)((*state ^ *state >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 11), -53);
}

/* A web with a heavy tail of in-degrees, about 12 on average. Nine links in ten come from the
 * page's own site of 512 pages, and the others from anywhere. One page in 16 has no links. */
static void generate_links(int64_t pages, int64_t first, int64_t count,
                           void (*link)(int from, int to, void *data), void *data)
{
    enum { SITE = 512, SINK = 16 };
    for (int64_t to = first; to < first + count; to++) {
        uint64_t state = (uint64_t)to * UINT64_C(0x9e3779b97f4a7c15);
        for (int degree = (int)(6.3 / sqrt(uniform(&state) + 1e-6)); degree > 0; degree--) {
            const double where = uniform(&state);
            const int64_t from = uniform(&state) < 0.9 ? to - to % SITE + (int64_t)(where * SITE)
                                                       : (int64_t)(where * (double)pages);
            link((int)((from + (from % SINK == 0)) % pages), (int)to, data);
        }
    }
}

typedef struct {
    in_links links;
    int64_t count, *next;
} link_collector;

static void collect_link(int from, int to, void *data)
{
    link_collector *c = data;
    const int64_t page = to - c->links.first;
    if (page < 0 || page >= c->count) return;
    if (c->links.source) c->links.source[c->next[page]] = from;
    c->next[page]++;
}

/* The first pass counts, and the second stores. */
static in_links links_into(graph_request graph, int64_t first, int64_t count)
{
    int64_t *start = allocate(count + 1, sizeof *start);
    link_collector c = {{first, start, NULL}, count, allocate(count, sizeof *c.next)};
    for (int pass = 0; pass < 2; pass++) {
        if (graph.file)
            read_links(graph.file, collect_link, &c);
        else
            generate_links(graph.pages, first, count, collect_link, &c);
        if (pass == 1) break;
        for (int64_t page = 0; page < count; page++) start[page + 1] = start[page] + c.next[page];
        memcpy(c.next, start, (size_t)count * sizeof *start);
        c.links.source = allocate(start[count], sizeof *c.links.source);
    }
    free(c.next);
    return c.links;
}

static void write_scores(const char *name, int64_t pages, const double *scores)
{
    FILE *file = fopen(name, "w");
    for (int64_t page = 0; file && page < pages; page++) fprintf(file, "%.17g\n", scores[page]);
    if (file && !ferror(file) && fclose(file) == 0) return;
    perror(name);
    _Exit(3);
}

#endif
