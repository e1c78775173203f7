/* Conjugate gradients as in Figure 4 of Brandes, Schricker and Soddemann (2017), for any format,
 * type and context. Once registered, it gets the solver's tolerances, checks and monitors.
 *
 *     textbook_cg_c [MATRIX_FILE] */
#include <sprax/plugin.h>
#include <stdio.h>

static void cg(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *d = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *z = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_step_copy(it, b, r);
    sprax_step_copy(it, r, d);
    sprax_number r_old = sprax_step_dot(it, r, r);
    do {
        sprax_step_multiply(it, d, z); /* z = A d */
        const sprax_number alpha = sprax_step_ratio(it, r_old, sprax_step_dot(it, d, z));
        sprax_step_advance(it, alpha, d);             /* x = x + alpha d */
        sprax_step_add(it, sprax_minus(alpha), z, r); /* r = r - alpha z */
        const sprax_number r_new = sprax_step_dot(it, r, r);
        sprax_step_extend(it, r, sprax_step_ratio(it, r_new, r_old), d); /* d = r + beta d */
        r_old = r_new;
    } while (sprax_iteration_next(it, sprax_step_norm(it, r)));
}

int main(int argc, char **argv)
{
    static const sprax_method textbook = {.name = "textbook", .hermitian = true, .run = cg};
    sprax_options *options = NULL;
    sprax_matrix *a = NULL;
    sprax_vector *b = NULL, *x = NULL;
    sprax_result result = {0};

    if (sprax_register_method(&textbook) || sprax_options_create(NULL, &options) ||
        sprax_options_parse(options, "method=textbook preconditioner=none") ||
        (argc > 1 ? sprax_matrix_read(argv[1], options, &a, NULL)
                  : sprax_gallery("poisson27:20", options, &a)) ||
        sprax_vector_create(sprax_matrix_type(a), sprax_matrix_rows(a), 1, &b) ||
        sprax_vector_clone(b, &x) || sprax_vector_fill(1, b) ||
        sprax_solve(a, b, options, x, &result))
        fprintf(stderr, "%s\n", sprax_last_error());
    else
        printf("%s\n", result.message);

    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    sprax_matrix_destroy(&a);
    sprax_options_destroy(&options);
    return result.converged ? 0 : 1;
}
