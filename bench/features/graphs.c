/* graphs MATRIX partition METHOD PARTS
 * graphs MATRIX pagerank [--unweighted | --personalisation FILE] */
#include "harness.h"

#include <string.h>

typedef struct {
    sprax_matrix *a;
    sprax_partition_request request;
    int *part;
    sprax_options *options;
    sprax_vector *jumps;
} job;

static void partition(void *state)
{
    const job *j = state;
    check(sprax_partition(j->a, &j->request, j->part));
}

/* The matrix keeps its plan, so only the first call pays for that. */
static void rank(void *state)
{
    const job *j = state;
    sprax_vector *scores = NULL;
    check(sprax_pagerank(j->a, j->jumps, j->options, &scores, NULL));
    sprax_vector_destroy(&scores);
}

int main(int count, char **words)
{
    job j = {0};
    if (count < 3) return EXIT_FAILURE;
    check(sprax_matrix_read(words[1], NULL, &j.a, NULL));
    if (count == 5 && strcmp(words[2], "partition") == 0) {
        j.request = (sprax_partition_request){.method = words[3], .parts = atoi(words[4])};
        j.part = malloc((size_t)sprax_matrix_rows(j.a) * sizeof *j.part);
        print_best_seconds(partition, &j);
        free(j.part);
        return EXIT_SUCCESS;
    }
    check(sprax_options_create(NULL, &j.options));
    if (count == 4) check(sprax_options_set(j.options, "pagerank_weights", "off"));
    if (count == 5) check(sprax_vector_read(words[4], NULL, &j.jumps));
    print_best_seconds(rank, &j);
    return EXIT_SUCCESS;
}
