/* The fuzzer's seeds and finds: whole, and cut short. */
#include "files.h"
#include "fuzz/read_bytes.h"

#include <glob.h>

TEST(inputs_are_read_or_refused)
{
    glob_t inputs;
    assert_int_equal(glob(TESTS_FOLDER "/fuzz/inputs/*", 0, NULL, &inputs), 0);
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        size_t count = 0;
        char *bytes = load_bytes(inputs.gl_pathv[i], &count);
        if (!survives(bytes, count)) fail_msg("%s: %s", inputs.gl_pathv[i], sprax_last_error());
        for (size_t cut = 0; cut < count; cut += 1 + count / 40)
            if (!survives(bytes, cut)) fail_msg("%s cut at %zu", inputs.gl_pathv[i], cut);
    }
    globfree(&inputs);
}

static sprax_status read_file(void *path)
{
    sprax_matrix *a = NULL;
    sprax_vector *x = NULL, *b = NULL;
    const sprax_status status = sprax_file_read(path, NULL, &a, &x, &b);
    assert_true(status == SPRAX_OK ? !a != !x : !a && !x && !b);
    sprax_matrix_destroy(&a);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    return status == SPRAX_ERROR_UNSUPPORTED ? SPRAX_OK : status; /* a library is not built in */
}

TEST(seeds_are_read_even_as_allocations_fail)
{
    glob_t seeds;
    assert_int_equal(glob(TESTS_FOLDER "/fuzz/inputs/seed-*", 0, NULL, &seeds), 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++) fail_each_allocation(read_file, seeds.gl_pathv[i]);
    globfree(&seeds);
}

RUN_TESTS(cmocka_unit_test(inputs_are_read_or_refused),
          cmocka_unit_test(seeds_are_read_even_as_allocations_fail))
