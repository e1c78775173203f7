/* Small files of each text format, with the matrix or the refusal that each must give. */
#include "files.h"

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

typedef struct {
    const char *text, *settings;
    const char *expected; /* the rows, as "1 2; 3 4", or words of the refusal */
} example;

static const example matrices[] = {
    {"\n% made by hand\n" GENERAL "2 2 1\n2 1 5 % a note", "", "0 0; 5 0"},
    {GENERAL "2 2 2\n2.0 1.000000e+00 5\n#\n1 2 3\n\n\n", "", "0 3; 5 0"},
    {BANNER "coordinate real general\r2 2 1\r2 1 5\r", "", "0 0; 5 0"},
    {BANNER "coordinate double symmetric\n3 3 3\n2 1 4\n2 3 5\n2 2 6\n", "", "0 4 0; 4 6 5; 0 5 0"},
    {BANNER "coordinate integer skew-symmetric\n2 2 2\n1 2 4\n1 1 0\n", "", "0 4; -4 0"},
    {BANNER "array real symmetric\n2 2\n1\n2\n3\n", "", "1 2; 2 3"},
    {"%%MatrixMarket vector coordinate real general\n3 1\n2 7\n", "", "0; 7; 0"},
    {"%%MatrixMarket vector array real general\n2\n1\n2\n", "", "1; 2"},

    {"t\n3 1 1 1\nrua 2 2 3\n(3I1) (3I1) (3F4.2)\n134\n121\n1.25-2.5 350\n", "",
     "1.25 3.5; -2.5 0"},
    {"t\n3 1 1 1\nRZA 2 2 1 0\n(3I2) (1I2) (1P,2(1X,E9.2))\n 1 2 2\n 2\n 0.15E 02\n", "",
     "0 -15; 15 0"},
    {"t\n3 1 1 1\nRRA 1 2 2 0\n(3I9) (2I9) (1P2E20.9)\n1 2 3\n1 1\n15. 2.E1\n", "", "1.5 20"},
    {"t\n3 1 1 1\nRUE 3 2 4 8\n(3I2) (4I2) (8F3.0)\n 1 3 5\n 1 2 3 2\n 1. 2. 3. 4. 5. 6. 7. 8.\n",
     "", "1 3 0; 2 12 6; 0 7 5"},
    {"t\n3 1 1 1\nRSE 2 2 4 6\n(3I2) (4I2) (6F3.0)\n 1 3 5\n 1 2 2 1\n 1. 2. 3. 4. 5. 6.\n", "",
     "7 7; 7 7"},

    {"% a path and a lone vertex\n4 2\n2\n1 3\n2\n", "", "0 1 0 0; 1 0 1 0; 0 1 0 0; 0 0 0 0"},
    {"3 1 111 2\n9 8 7\n9 8 7 3 5\n9 8 7 2 5\n", "", "0 0 0; 0 0 5; 0 5 0"},
    {"3 3\n2 3\n1 3\n1 2\n", "file_format=metis", "0 1 1; 1 0 1; 1 1 0"},
    {"3 3\n2 3\n1 3\n1 2\n", "file_format=edges index_base=1", "0 1 1; 0 0 1; 0 0 1"},
    {"0\t1\n0\t1\n1\t1\n", "", "0 2; 0 1"},
    {"source,target,weight\n0, 1, 2.5\n", "", "0 2.5; 0 0"},
    {"\"0\";\"1\";\"2.5\"\n", "", "0 2.5; 0 0"},
    {"# Nodes: 2 Edges: 1\n1 2\n", "", "0 0 0; 0 0 1; 0 0 0"},
    {"% sym unweighted\n1 2\n", "", "0 1; 1 0"},
    {"% bip unweighted\n1 3\n", "", "0 0 1"},
    {"0 1 {'colour': 'red'}\n", "edges=undirected edge_weights=off", "0 1; 1 0"},
    {"1;2\n3;4\n", "file_format=columns", "1 2; 3 4"},
};

static const example bad_matrices[] = {
    {"", "", "f: the file is empty"},
    {"Results\n" GENERAL "1 1 0\n", "", "f:1: a banner"},
    {BANNER "coordinate real\n1 1 0\n", "", "f:1: the banner lacks general"},
    {BANNER "coordinate quaternion general\n", "", "f:1: the banner has 'quaternion'"},
    {GENERAL "%\n", "", "ends before the line that gives the size"},
    {GENERAL "2 -2 0\n", "", "f:2: the size line"},
    {GENERAL "9 9 99999999999999\n1 1 1\n", "", "f:2: 99999999999999 entries are declared"},
    {GENERAL "2 2 1\n1 3 1\n", "", "f:3: the column index 3 is out of the range 1 to 2"},
    {GENERAL "2 2 1\n18446744073709551617 1 1\n", "", "f:3: the row index 1844"},
    {GENERAL "2 2 1\n1.5 1 1\n", "", "f:3: the row index '1.5' is not a whole"},
    {GENERAL "2 2 1\n1    1\n", "", "f:3: the line has only 2 of the 3"},
    {GENERAL "2 2 1\n1 1 1 0\n", "", "f:3: the line has more than the 3"},
    {GENERAL "2 2 1\n1 1 50%\n", "", "f:3: the value '50%' is not a number"},
    {GENERAL "2 2 1\n1 1 1e39\n", "precision=single", "f:3: the value '1e39' is not finite"},
    {GENERAL "2 2 2\n1 1 1e308\n1 1 1e308\n", "", "f: repeated entries add up"},
    {BANNER "coordinate real symmetric\n2 3 0\n", "", "f:2: a matrix with a symmetry must be"},
    {BANNER "coordinate real skew-symmetric\n2 2 1\n2 2 1\n", "", "diagonal entry 2 is not 0"},
    {BANNER "array real symmetric\n2 2\n1\n2\n2\n3\n", "", "f:6: there are more entries"},

    {"t\n3 1 1 1\nRUA 1 1 1\n(2I2) (1I2) (1E9.2)\n 1 2\n 1\n 1.25", "", "ends among the values"},
    {"t\n3 1 1 1\nRUA 1 1 1\n(2I2) (1I2) (1E9.2)\n 1 1\n 1\n 1.\n", "", "f:5: the pointers"},
    {"t\n3 1 1 1\nRUA 1 1 1\n(2I2) (1I2) (1E9.2)\n 1 2\n 2\n 1.\n", "", "f:6: '2', among the row"},
    {"t\n3 1 1 1\nRUA 1 1 1\n(2I2) (1I2) (1A9)\n", "", "f:4: the Fortran format '(1A9)'"},

    {"t\n3 1 1 1\nRUA 1 1 1\n(2I2) (1I2) (1E9.2)\n 1 2\n 1\n 4\n", "",
     "f:7: '4' has no decimal point"},
    {"3 3\n2 3\n1 3\n1 2\n", "", "both as a METIS graph and as an edge list"},
    {"4 3\n2\n1 3\n2\n", "", "lists 4 neighbours"},
    {"4 2\n2\n\n1 3\n2\n", "", "which does not list it"},
    {"1 2\n2 3\n", "", "set index_base=0 or index_base=1"},
    {"0 1\n", "index_base=1", "f:1: the row index 0 is out of the range"},
    {"3 3 2\n1 1 4.5\n3 2 1.5\n", "index_base=1", "f:1: this line may be the size"},
    {"target,source\n0,1\n", "", "f:1: an edge list's columns"},
    {"source,target,weight\n0,1,\n", "", "f:2: the line does not have one field for each"},
    {"0 1 0,5\n", "", "f:1: the value '0,5' is not a number"},
    {"0 1\n1 0\n", "edges=undirected", "has both (0, 1) and (1, 0)"},
    {"0 1\n1 2\n2\n", "", "f:3: the line has only 1"},
};

static const example vectors[] = {
    {"# from savetxt\n1.5\n\n-2\n", "", "1.5; -2"},
    {"\xEF\xBB\xBFx,y\r\n1,2\r\n3,4\r\n", "", "1 2; 3 4"},
    {"1.5,2\n3,4\n", "", "1.5 2; 3 4"},
    {"1,5\n", "file_format=columns", "1 5"},
    {"1\n2\n", "file_format=metis", "1; 2"},
    {GENERAL "3 2 1\n2 2 7\n", "", "0 0; 0 7; 0 0"},
    {"t\n4 1 1 1 1\nRUA 1 1 1\n(2I2) (1I2) (1F3.0) (2F3.0)\nFGN 1\n 1 2\n 1\n 9.\n 4.\n 5.\n", "",
     "4"},
    {"t\n5 1 1 0 3\nPRA 2 1 1\n(2I2) (1I2) (2F3.0)\nMNN 1 1\n 1 2\n 1\n 1 2\n 2\n 6.\n", "",
     "0; 6"},
};

static const example bad_vectors[] = {
    {"1,5\n2,25\n", "", "f:1: '1,5' may be one number or several"},
    {"1,234.5\n2,000.25\n", "", "may be one number or several"},
    {"1\n2,5\n", "", "f:2: the value '2,5' is not a number"},
    {"1\n#DIV/0!\n2\n", "", "f:2: the value '#DIV/0!' is not a number"},
    {"NaN\n1\n", "", "f:1: the value 'NaN' is not finite"},
    {"1.5,,2\n", "", "f:1: a value is missing"},
    {"index,value\n0,1.5\n", "", "f:1: the first column seems to number the rows"},
    {"# nothing\n", "", "holds no numbers"},
};

typedef struct {
    const example *example;
    bool as_vector;
    sprax_options *options;
} attempt;

static void assert_rows(const sprax_vector *x, const char *rows)
{
    char printed[256] = "";
    const int64_t height = sprax_vector_rows(x);
    for (int64_t i = 0; i < height; i++)
        for (int64_t j = 0; j < sprax_vector_columns(x); j++)
            snprintf(strchr(printed, '\0'), 16, "%s%Lg", j ? " " : (i ? "; " : ""),
                     creall(vector_at(x, j * height + i)) + 0);
    assert_string_equal(printed, rows);
}

static sprax_status read_example(void *data)
{
    const attempt *t = data;
    sprax_matrix *a = NULL;
    sprax_vector *x = NULL, *b = NULL;
    sprax_status status = t->as_vector ? sprax_vector_read("f", t->options, &x)
                                       : sprax_matrix_read("f", t->options, &a, &b);
    if (a) status = sprax_matrix_write(a, "a.npy", NULL);
    if (a && status == SPRAX_OK) status = sprax_vector_read("a.npy", NULL, &x);
    if (status == SPRAX_OK) assert_rows(x, t->example->expected);
    unlink("a.npy");
    sprax_matrix_destroy(&a);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    return status;
}

static void check(const example *examples, int count, bool as_vector, bool good)
{
    for (const example *e = examples; e < examples + count; e++) {
        attempt t = {e, as_vector, options_of("%s", e->settings)};
        save_text("f", e->text);
        if (good)
            fail_each_allocation(read_example, &t);
        else
            assert_fails(read_example(&t), SPRAX_ERROR_INPUT, e->expected);
        sprax_options_destroy(&t.options);
    }
}

TEST(reads_matrices_even_as_allocations_fail)
{
    check(matrices, COUNT(matrices), false, true);
}

TEST(reads_vectors_even_as_allocations_fail)
{
    check(vectors, COUNT(vectors), true, true);
}

TEST(refuses_with_place_and_cause)
{
    check(bad_matrices, COUNT(bad_matrices), false, false);
    check(bad_vectors, COUNT(bad_vectors), true, false);
}

TEST(refuses_what_is_too_large_at_once)
{
    sprax_matrix *a = NULL;
    sprax_vector *x = NULL;
    assert_fails(sprax_matrix_read(save_text("f", GENERAL "3000000000 1 0\n"), NULL, &a, NULL),
                 SPRAX_ERROR_UNSUPPORTED, "f:2: the size 3000000000 x 1 is past the limit");
    assert_fails(sprax_vector_read(save_text("f", GENERAL "1000000 2000000000 0\n"), NULL, &x),
                 SPRAX_ERROR_INPUT, "f: is a sparse matrix");
}

/* Enough for several rounds, with gaps in every thread's piece. */
static void save_long_file(int declared, const char *last_line)
{
    enum { ENTRIES = 300000 };
    unlink("f");
    FILE *file = fopen("f", "w");
    fprintf(file, "%s%d 1 %d\n", GENERAL, ENTRIES, declared);
    for (int i = ENTRIES; i > 0; i--)
        fprintf(file, "%d 1 %d.000\n%s", i, i, i % 100 ? "" : "%\n\n");
    fputs(last_line, file);
    fclose(file);
}

TEST(threads_close_gaps_and_count_lines)
{
    for (int threads = 1; threads <= 3; threads += 2) {
        sprax_options *options = options_of("threads=%d", threads);
        sprax_vector *x = NULL;
        save_long_file(300001, "1 1 x\n");
        assert_fails(sprax_vector_read("f", options, &x), SPRAX_ERROR_INPUT, "f:306003: the value");
        save_long_file(200000, "");
        assert_fails(sprax_vector_read("f", options, &x), SPRAX_ERROR_INPUT, "f:204003: there are");
        save_long_file(300000, "");
        assert_ok(sprax_vector_read("f", options, &x));
        for (int i = 0; i < 300000; i += 7) assert_true(vector_at(x, i) == i + 1);
        sprax_vector_destroy(&x);
        sprax_options_destroy(&options);
    }
}

RUN_TESTS(cmocka_unit_test(reads_matrices_even_as_allocations_fail),
          cmocka_unit_test(reads_vectors_even_as_allocations_fail),
          cmocka_unit_test(refuses_with_place_and_cause),
          cmocka_unit_test(refuses_what_is_too_large_at_once),
          cmocka_unit_test(threads_close_gaps_and_count_lines))
