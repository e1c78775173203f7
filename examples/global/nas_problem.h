/* The matrix of the NAS Parallel Benchmarks' CG kernel (Bailey and others 1991), shared by the
 * global-index program and its MPI twin. It is a weighted sum of outer products of random sparse
 * vectors, with a shifted diagonal. */
#ifndef NAS_PROBLEM_H
#define NAS_PROBLEM_H

#include "example.h"

#include <math.h>
#include <string.h>

enum { CG_STEPS = 25 };

typedef struct {
    char name;
    int n, nonzer, iterations;
    double shift, zeta;
} nas_class;

/* Some consecutive rows, with global column indices. */
typedef struct {
    int64_t first, *start;
    int *column;
    double *value;
} matrix;

static nas_class nas_class_of(int count, char **words)
{
    static const nas_class classes[] = {{'S', 1400, 7, 15, 10, 8.5971775078648},
                                        {'W', 7000, 8, 15, 12, 10.362595087124},
                                        {'A', 14000, 11, 15, 20, 17.130235054029},
                                        {'B', 75000, 13, 75, 60, 22.712745482631},
                                        {'C', 150000, 15, 75, 110, 28.973605592845},
                                        {'D', 1500000, 21, 100, 500, 52.514532105794},
                                        {'E', 9000000, 26, 100, 1500, 77.522164599383},
                                        {'F', 54000000, 31, 100, 5000, 107.3070826433}};
    const char *name = count > 1 ? words[1] : "S";
    for (size_t k = 0; k < sizeof classes / sizeof *classes && strlen(name) == 1; k++) {
        nas_class found = classes[k];
        if (count > 2) found.iterations = (int)whole_number(words[2], found.iterations);
        if (found.iterations != classes[k].iterations) found.zeta = NAN;
        if (found.name == *name || found.name == *name - 'a' + 'A') return found;
    }
    fprintf(stderr, "usage: %s S|W|A|B|C|D|E|F [ITERATIONS]\n", words[0]);
    exit(2);
}

static double nas_random(uint64_t *state)
{
    *state = *state * UINT64_C(1220703125) & ((UINT64_C(1) << 46) - 1);
    return ldexp((double)*state, -46);
}

typedef struct {
    int position;
    double value;
} nas_entry;

/* Draws the i-th sparse vector, and returns its length. */
static int nas_vector(nas_class c, int i, uint64_t *state, nas_entry *v)
{
    int range = 1, length = 0, k = 0;
    while (range < c.n) range *= 2;
    while (length < c.nonzer) {
        const double value = nas_random(state);
        const int position = (int)(range * nas_random(state));
        for (k = 0; k < length && v[k].position != position;) k++;
        if (position < c.n && k == length) v[length++] = (nas_entry){position, value};
    }
    for (k = 0; k < length && v[k].position != i;) k++;
    v[k] = (nas_entry){i, 0.5};
    return k == length ? length + 1 : length;
}

/* Appends each term of these rows to its row, at next[row]. With no columns it only counts. */
static void nas_terms(nas_class c, int64_t rows, int64_t *next, matrix a)
{
    const double rcond = 0.1, ratio = pow(rcond, 1.0 / c.n);
    nas_entry v[32];
    uint64_t state = 314159265;
    double weight = 1;
    nas_random(&state);
    for (int i = 0; i < c.n; i++, weight *= ratio) {
        const int length = nas_vector(c, i, &state, v);
        for (int r = 0; r < length; r++) {
            const int64_t row = v[r].position - a.first;
            if (row < 0 || row >= rows) continue;
            for (int k = 0; k < length && a.column; k++) {
                const double term = v[k].value * (weight * v[r].value);
                const int diagonal = v[r].position == i && v[k].position == i;
                a.column[next[row] + k] = v[k].position;
                a.value[next[row] + k] = diagonal ? term + rcond - c.shift : term;
            }
            next[row] += length;
        }
    }
}

/* Adds up the terms of each row in their order, and sorts it by column. */
static void nas_merge_terms(int n, int64_t rows, matrix a)
{
    double *sum = allocate(n, sizeof *sum);
    uint64_t *present = allocate(n / 64 + 1, sizeof *present);
    for (int64_t row = 0, from = 0, to = 0; row < rows; a.start[++row] = to) {
        for (; from < a.start[row + 1]; from++) {
            sum[a.column[from]] += a.value[from];
            present[a.column[from] / 64] |= UINT64_C(1) << a.column[from] % 64;
        }
        for (int word = 0; word <= n / 64; word++)
            for (; present[word]; present[word] &= present[word] - 1) {
                const int column = 64 * word + __builtin_ctzll(present[word]);
                a.column[to] = column;
                a.value[to++] = sum[column];
                sum[column] = 0;
            }
    }
    free(sum);
    free(present);
}

static matrix nas_rows(nas_class c, int64_t first, int64_t rows)
{
    matrix a = {first, allocate(rows + 1, sizeof *a.start), NULL, NULL};
    int64_t *next = allocate(rows + 1, sizeof *next);
    nas_terms(c, rows, next, a);
    for (int64_t row = 0; row < rows; row++) a.start[row + 1] = a.start[row] + next[row];
    memcpy(next, a.start, (size_t)rows * sizeof *next);
    a.column = allocate(a.start[rows], sizeof *a.column);
    a.value = allocate(a.start[rows], sizeof *a.value);
    nas_terms(c, rows, next, a);
    nas_merge_terms(c.n, rows, a);
    free(next);
    return a;
}

static void free_matrix(matrix a)
{
    free(a.start);
    free(a.column);
    free(a.value);
}

/* Returns the program's exit status. A shortened run has no official zeta. */
static int nas_report(nas_class c, double residual, double zeta)
{
    const int wrong = !isnan(c.zeta) && !(fabs(zeta - c.zeta) <= 1e-10 * c.zeta);
    printf("class = %c\nresidual = %.3e\n", c.name, residual);
    printf("verified = %s\n", isnan(c.zeta) ? "unknown" : wrong ? "no" : "yes");
    printf("zeta = %.13f\n", zeta);
    return wrong;
}

#endif
