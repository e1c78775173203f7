/* Solves a 3 x 3 system that is held in CSR arrays. */
#include <sprax/sprax.h>
#include <stdio.h>

int main(void)
{
    const int32_t start[] = {0, 2, 5, 7}, col[] = {0, 1, 0, 1, 2, 1, 2};
    const double value[] = {4, -1, -2, 5, -1, -3, 6}, right[] = {2, 5, 12};
    const sprax_arrays arrays = {.layout = SPRAX_CSR,
                                 .type = SPRAX_DOUBLE,
                                 .rows = 3,
                                 .cols = 3,
                                 .entries = 7,
                                 .row_type = SPRAX_INT32,
                                 .col_type = SPRAX_INT32,
                                 .row = start,
                                 .col = col,
                                 .value = value};
    double solution[3] = {0};
    sprax_matrix *a = NULL;
    sprax_vector *b = NULL, *x = NULL;
    sprax_result result = {0};

    if (sprax_matrix_from_arrays(&arrays, SPRAX_BORROW, NULL, &a) != SPRAX_OK ||
        sprax_vector_from_array(SPRAX_DOUBLE, 3, 1, right, SPRAX_BORROW, &b) != SPRAX_OK ||
        sprax_vector_from_array(SPRAX_DOUBLE, 3, 1, solution, SPRAX_BORROW, &x) != SPRAX_OK ||
        sprax_solve(a, b, NULL, x, &result) != SPRAX_OK)
        fprintf(stderr, "%s\n", sprax_last_error());
    else
        printf("x = (%g, %g, %g): %s\n", solution[0], solution[1], solution[2], result.message);

    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    sprax_matrix_destroy(&a);
    return result.converged ? 0 : 1;
}
