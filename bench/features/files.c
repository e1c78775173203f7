/* files INPUT FEATURE [OUTPUT] */
#include "harness.h"

#include <string.h>

typedef struct {
    const char *input, *output;
    sprax_matrix *a;
    sprax_vector *x;
} job;

static void read_matrix(void *state)
{
    job *j = state;
    sprax_matrix_destroy(&j->a);
    check(sprax_matrix_read(j->input, NULL, &j->a, NULL));
}

static void read_vector(void *state)
{
    job *j = state;
    sprax_vector_destroy(&j->x);
    check(sprax_vector_read(j->input, NULL, &j->x));
}

static void write_afresh(void *state)
{
    const job *j = state;
    check(j->a ? sprax_matrix_write(j->a, j->output, NULL)
               : sprax_vector_write(j->x, j->output, NULL));
    remove(j->output);
}

static void generate(void *state)
{
    job *j = state;
    sprax_matrix_destroy(&j->a);
    check(sprax_gallery(j->input, NULL, &j->a));
}

static void plot(void *state)
{
    check(sprax_plot_pattern(((const job *)state)->a, NULL, "pattern.svg"));
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        timed_call *prepare, *call;
    } features[] = {{"read-matrix", NULL, read_matrix},
                    {"read-vector", NULL, read_vector},
                    {"write-matrix", read_matrix, write_afresh},
                    {"write-vector", read_vector, write_afresh},
                    {"gallery", NULL, generate},
                    {"plot", read_matrix, plot}};
    for (size_t k = 0; count > 2 && k < sizeof features / sizeof *features; k++) {
        if (strcmp(words[2], features[k].name) != 0) continue;
        job j = {.input = words[1], .output = words[3]};
        if (features[k].prepare) features[k].prepare(&j);
        print_best_seconds(features[k].call, &j);
        return EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}
