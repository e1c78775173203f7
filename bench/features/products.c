/* products MATRIX make
 * products MATRIX multiply N|T|H COLUMNS C|F single|double */
#include "harness.h"

#include <string.h>

/* As in products.py. */
enum { WARM_UP = 60 };

typedef struct {
    sprax_matrix *a;
    sprax_transpose op;
    sprax_order order;
    int columns;
    void *x, *y;
} product;

static void make(void *arrays)
{
    sprax_matrix *a = NULL;
    check(sprax_matrix_from_arrays(arrays, SPRAX_COPY, NULL, &a));
    sprax_matrix_destroy(&a);
}

static void multiply(void *state)
{
    const product *p = state;
    check(sprax_matrix_multiply_array(p->a, p->op, p->order, p->columns, p->x, p->y));
}

/* Ones, for either side of the matrix. They last until the program ends. */
static void *operand(const sprax_matrix *a, int columns)
{
    const int64_t rows = sprax_matrix_rows(a), cols = sprax_matrix_cols(a);
    sprax_vector *x = NULL;
    void *values = NULL;
    check(sprax_vector_create(sprax_matrix_type(a), rows > cols ? rows : cols, columns, &x));
    check(sprax_vector_fill(1, x));
    check(sprax_vector_access(x, NULL, SPRAX_WRITE, &values));
    return values;
}

int main(int count, char **words)
{
    sprax_matrix *a = NULL;
    if (count != 3 && count != 7) return EXIT_FAILURE;
    sprax_options *options = NULL;
    check(sprax_options_create(NULL, &options));
    if (count == 7) check(sprax_options_set(options, "precision", words[6]));
    check(sprax_matrix_read(words[1], options, &a, NULL));
    if (strcmp(words[2], "make") == 0) {
        sprax_arrays arrays;
        check(sprax_matrix_arrays(a, &arrays));
        print_best_seconds(make, &arrays);
        return EXIT_SUCCESS;
    }
    const int columns = (int)strtol(words[4], NULL, 10);
    product p = {a,
                 (sprax_transpose)strcspn("NTH", words[3]),
                 *words[5] == 'C' ? SPRAX_ROW_MAJOR : SPRAX_COLUMN_MAJOR,
                 columns,
                 operand(a, columns),
                 operand(a, columns)};
    if (p.op == SPRAX_NO_TRANSPOSE)
        check(sprax_matrix_tune(a, 100000, 0));
    else
        seconds_for(multiply, &p, WARM_UP / columns);
    print_best_seconds(multiply, &p);
    return EXIT_SUCCESS;
}
