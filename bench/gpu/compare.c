/* Times sprax against the best of cuSPARSE's formats and algorithms, and against CG on cuSPARSE and
 * cuBLAS, on gallery matrices. Every product is checked against the plain loop first.
 *
 *     compare [products | cg] [SPEC...] */
#include "rival.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 7, CG_ITERATIONS = 1000 };

/* One of each kind, each well past the cache of a large GPU as CSR. */
static const char *const product_specs[] = {"poisson7:200",    "poisson27:150",   "diffusion7:200",
                                            "diffusion27:130", "mesh:3e6:1:1000", "mesh:5e5:3:1000",
                                            "random:4e6",      "power-law:4e6",   NULL};
static const char *const cg_specs[] = {"poisson5:400", "poisson5:2500", "poisson27:800:800:4",
                                       "diffusion7:200", NULL};

void require(bool holds, const char *what)
{
    if (holds) return;
    fprintf(stderr, "compare: failed: %s\n", what);
    exit(3);
}

static void check(sprax_status status)
{
    require(status == SPRAX_OK, sprax_last_error());
}

void *allocate_zeros(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    require(memory != NULL, "out of memory");
    return memory;
}

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

typedef struct {
    const sprax_context *device;
    sprax_options *options;
    sprax_matrix *a;
    sprax_arrays csr;
    double *x_values;
    sprax_vector *x, *y;
    rival *rival;
} problem;

static problem problem_of(const char *spec)
{
    problem p = {0};
    check(sprax_options_create(NULL, &p.options));
    if (strcmp(sprax_options_get(p.options, "device"), "host") ==
        0) /* SPRAX_OPTIONS names no other */
        check(sprax_options_set(p.options, "device", "cuda"));
    check(sprax_context_find(sprax_options_get(p.options, "device"), &p.device));
    check(sprax_options_parse(p.options, "precision=double method=cg preconditioner=none rtol=0"));
    check(sprax_options_set_number(p.options, "max_iterations", CG_ITERATIONS));
    check(sprax_gallery(spec, p.options, &p.a));
    check(sprax_matrix_arrays(p.a, &p.csr));
    double *x = allocate_zeros(p.csr.cols, sizeof *x);
    srand48(1);
    for (int64_t j = 0; j < p.csr.cols; j++) x[j] = 2 * drand48() - 1;
    check(sprax_vector_from_array(SPRAX_DOUBLE, p.csr.cols, 1, x, SPRAX_COPY, &p.x));
    check(sprax_vector_create_on(p.device, SPRAX_DOUBLE, p.csr.rows, 1, &p.y));
    sprax_vector_prefer(p.x, p.device);
    p.x_values = x;
    return p;
}

static void release(problem *p)
{
    rival_destroy(p->rival);
    sprax_vector_destroy(&p->x);
    sprax_vector_destroy(&p->y);
    sprax_matrix_destroy(&p->a);
    sprax_options_destroy(&p->options);
    sprax_context_trim(p->device);
    free(p->x_values);
}

static bool is_product(const problem *p, const double *y)
{
    const int64_t *start = p->csr.row;
    for (int64_t i = 0; i < p->csr.rows; i++) {
        double sum = 0, size = 0;
        for (int64_t k = start[i]; k < start[i + 1]; k++) {
            const double term =
                ((const double *)p->csr.value)[k] * p->x_values[((const int32_t *)p->csr.col)[k]];
            sum += term;
            size += fabs(term);
        }
        if (!(fabs(y[i] - sum) <= 1e-11 * size)) return false;
    }
    return true;
}

static void our_products(problem *p, int64_t count)
{
    for (int64_t k = 0; k < count; k++) check(sprax_matrix_multiply(p->a, p->x, p->y));
    check(sprax_context_wait(p->device));
}

static void their_products(problem *p, int64_t count)
{
    rival_multiply(p->rival, count);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median time of one product, over rounds of at least 20 ms. */
static double time_products(void (*run)(problem *p, int64_t count), problem *p)
{
    double seconds[ROUNDS];
    int64_t count = 4;
    for (int round = 0; round < ROUNDS;) {
        const double start = now();
        run(p, count);
        const double taken = now() - start;
        if (taken < 0.02)
            count *= 2;
        else
            seconds[round++] = taken / (double)count;
    }
    qsort(seconds, ROUNDS, sizeof *seconds, ascending);
    return seconds[ROUNDS / 2];
}

/* Leaves the fastest variant in p->rival, and returns its time. */
static double choose_rival(problem *p, const char **name)
{
    double *y = allocate_zeros(p->csr.rows, sizeof *y), least = INFINITY;
    rival *best = NULL;
    for (int v = 0; rival_name(v); v++) {
        if (!(p->rival = rival_create(v, &p->csr, p->x_values))) continue;
        rival_fetch_product(p->rival, y);
        require(is_product(p, y), rival_name(v));
        const double seconds = time_products(their_products, p);
        fprintf(stderr, "    cuSPARSE %-20s %9.1f us\n", rival_name(v), 1e6 * seconds);
        rival_destroy(seconds < least ? best : p->rival);
        if (seconds >= least) continue;
        best = p->rival;
        least = seconds;
        *name = rival_name(v);
    }
    free(y);
    require((p->rival = best) != NULL, "cuSPARSE takes this matrix in no format");
    return least;
}

/* The format is the model's choice: nothing is timed to make it. */
static double compare_products(const char *spec, problem *p)
{
    const char *theirs = "";
    const double their_time = choose_rival(p, &theirs);
    void *y = NULL;
    our_products(p, 1);
    check(sprax_vector_access(p->y, NULL, SPRAX_READ, &y));
    require(is_product(p, y), "sprax's product");
    check(sprax_vector_release(p->y, SPRAX_READ));
    const double our_time = time_products(our_products, p);
    printf("%-22s %-19s %9.1f us  %-9s %9.1f us  %5.2fx\n", spec, sprax_matrix_format(p->a),
           1e6 * our_time, theirs, 1e6 * their_time, their_time / our_time);
    return their_time / our_time;
}

/* Both make the iterations that sprax does, which are fewer where it reaches rounding level. Its
 * time includes checking the true residual. Each side's best of three runs counts. */
static double compare_cg(const char *spec, problem *p)
{
    const char *theirs = "";
    choose_rival(p, &theirs);
    sprax_solver *solver = NULL;
    sprax_result result = {0};
    double our_time = INFINITY, their_time = INFINITY, residual = 0;
    check(sprax_solver_create(p->a, p->options, &solver));
    for (int run = 0; run < 3; run++) {
        const double start = now();
        check(sprax_solver_solve(solver, p->x, NULL, p->y, &result));
        check(sprax_context_wait(p->device));
        const double middle = now();
        residual = rival_cg(p->rival, result.iterations);
        their_time = fmin(their_time, now() - middle);
        our_time = fmin(our_time, middle - start);
    }
    sprax_solver_destroy(&solver);
    require(strcmp(result.device, sprax_context_name(p->device)) == 0, "the solve left the device");
    printf(
        "%-22s %-19s %9.1f ms  %-9s %9.1f ms  %5.2fx  %lld iterations, residuals %.1e and %.1e\n",
        spec, result.format, 1e3 * our_time, theirs, 1e3 * their_time, their_time / our_time,
        (long long)result.iterations, result.residual, residual);
    return their_time / our_time;
}

static void tabulate(const char *title, double (*compare)(const char *spec, problem *p),
                     const char *const *specs)
{
    double logs = 0, least = INFINITY;
    int count = 0;
    printf("%-22s %-33s %-23s speed-up\n", title, "sprax", "cuSPARSE's best");
    for (; specs[count]; count++) {
        problem p = problem_of(specs[count]);
        const double speed_up = compare(specs[count], &p);
        release(&p);
        fflush(stdout);
        logs += log(speed_up);
        least = fmin(least, speed_up);
    }
    printf("Geometric mean %.2fx, least %.2fx\n\n", exp(logs / count), least);
}

int main(int argc, char **argv)
{
    const char *const *specs = argc > 2 ? (const char *const *)argv + 2 : NULL;
    const bool products = argc < 2 || strcmp(argv[1], "products") == 0,
               cg = argc < 2 || strcmp(argv[1], "cg") == 0;
    if (!products && !cg) {
        fprintf(stderr, "usage: compare [products | cg] [SPEC...]\n");
        return 2;
    }
    if (products) tabulate("One product", compare_products, specs ? specs : product_specs);
    if (cg) tabulate("CG", compare_cg, specs ? specs : cg_specs);
    return 0;
}
