/* Ranks read, write and generate just what one process does. */
#include "io/files.h"
#include "ranks/shares.h"

#include "comm/comm.h"
#include "io/stream/packing.h"
#include "io/text/words.h"

/* All ranks work in rank 0's folder. */
static void meet_in_folder(const sprax_comm *comm)
{
    char folder[sizeof scratch];
    memcpy(folder, scratch, sizeof folder);
    assert_ok(spx_comm_broadcast(comm, 0, sizeof folder, folder));
    assert_int_equal(chdir(folder), 0);
}

static void assert_same_vector(const sprax_vector *x, const sprax_vector *whole)
{
    sprax_vector *gathered = NULL;
    long double distance = 1;
    assert_ok(sprax_vector_redistribute(x, NULL, &gathered));
    assert_ok(sprax_vector_add(-1, whole, 1, gathered));
    assert_ok(sprax_vector_norm(gathered, SPRAX_NORM_MAX, &distance));
    assert_true(distance == 0);
    sprax_vector_destroy(&gathered);
}

/* Returns the status that both readers gave. */
static sprax_status assert_read_alike(const sprax_comm *comm, const char *path,
                                      const char *settings)
{
    sprax_options *options = options_of("%s", settings);
    sprax_matrix *whole = NULL, *a = NULL;
    sprax_vector *all = NULL, *x = NULL;
    char message[1024];
    assert_ok(spx_comm_check(comm));
    const sprax_status status = sprax_file_read(path, options, &whole, &all, NULL);
    snprintf(message, sizeof message, "%s", sprax_last_error());
    assert_int_equal(sprax_file_read_shared(comm, path, options, &a, &x, NULL), status);
    if (status != SPRAX_OK) assert_string_equal(sprax_last_error(), message);
    if (whole) assert_holds(a, whole);
    if (all) assert_same_vector(x, all);
    sprax_matrix_destroy(&whole);
    sprax_matrix_destroy(&a);
    sprax_vector_destroy(&all);
    sprax_vector_destroy(&x);
    sprax_options_destroy(&options);
    return status;
}

static void assert_same_bytes(const char *name, const char *other_name)
{
    FILE *file = fopen(name, "rb"), *other = fopen(other_name, "rb");
    assert_true(file && other);
    for (int byte = 0; byte != EOF;) {
        byte = getc(file);
        assert_int_equal(byte, getc(other));
    }
    fclose(file);
    fclose(other);
}

RANK_TEST(every_format_is_written_and_read_alike)
{
    static const char *const endings[] = {"mtx",    "npz",       "petsc",  "npy",
                                          "mtx.gz", "petsc.zst", "npy.gz", "npz.zst"};
    meet_in_folder(comm);
    for (int e = 0; e < COUNT(endings); e++) {
        char alone[32], together[32];
        snprintf(alone, sizeof alone, "alone.%s", endings[e]);
        snprintf(together, sizeof together, "together.%s", endings[e]);
        sprax_matrix *whole = NULL;
        assert_ok(sprax_gallery(e == 3   ? "random:2:5"
                                : e == 5 ? "random:900:70"
                                         : "random:41:37",
                                NULL, &whole));
        sprax_matrix *a = share_of(comm, whole, e % KINDS, (e + 1) % TEST_DISTRIBUTIONS);
        sprax_vector *all = random_vector(e % 2 ? SPRAX_COMPLEX_DOUBLE : SPRAX_DOUBLE,
                                          sprax_matrix_rows(a), 1 + e % 3, 5);
        sprax_vector *x = NULL;
        assert_ok(sprax_vector_redistribute(all, sprax_matrix_row_distribution(a), &x));
        for (int dense = 0; dense < 2; dense++) {
            assert_ok(dense ? sprax_vector_write(x, together, NULL)
                            : sprax_matrix_write(a, together, NULL));
            if (comm->rank == 0) {
                assert_ok(dense ? sprax_vector_write(all, alone, NULL)
                                : sprax_matrix_write(whole, alone, NULL));
                assert_same_bytes(alone, together);
            }
            assert_ok(assert_read_alike(comm, together, e % 2 ? "distribution=cyclic" : ""));
        }
        sprax_vector_destroy(&x);
        sprax_vector_destroy(&all);
        sprax_matrix_destroy(&a);
        sprax_matrix_destroy(&whole);
    }
}

#define BANNER(words) "%%MatrixMarket matrix " words "\n"

static const struct {
    const char *name, *text;
    bool is_sound;
} texts[] = {
    {"a.mtx",
     BANNER("coordinate real general") "3 4 5\n3 1 1e17\n1 4 2\n% c\n\n3 1 1\n3 1 -1e17\n2 2 5",
     true},
    {"a.mtx", BANNER("coordinate complex hermitian") "4 4 3\r\n4 1 1 2\r\n2 3 3 4\r\n4 4 5 0\r\n",
     true},
    {"a.mtx", BANNER("array real skew-symmetric") "4 4\n1\n0\n3\n4\n5\n6\n", true},
    {"a.mtx", BANNER("coordinate pattern general") "0 0 0\n", true},
    {"a.txt", "# Nodes: 5\n4 0\n1 2\n3 3\n0 4\n", true},
    {"a.txt", "x\n1.5\n2\n3\n4\n", true},
    {"a.graph", "4 3\n2\n1 3\n2 4\n3\n", true},
    {"a.rb",
     "T\n4 1 1 2\nrue 4 2 5 13\n(3I3) (5I3) (7F4.0)\n  1  3  6\n  1  3  2  4  3\n"
     "  1.  2.  3.  4.  5.  6.  7.\n  8.  9. 10. 11. 12. 13.\n",
     true},
    {"a.mtx", BANNER("coordinate real symmetric") "4 4 3\n4 3 1\n1 1 1\n3 4 2\n", false},
    {"a.mtx", BANNER("coordinate real skew-symmetric") "4 4 3\n1 2 1\n2 1 1\n4 4 2\n", false},
    {"a.mtx", BANNER("coordinate real general") "3 3 4\n1 1 1\n\n2 2 2\n3 4 3\n3 3 x\n", false},
    {"a.mtx", BANNER("coordinate real general") "3 3 2\n1 1 1\n2 2 2\n3 3 3\n3 3 x\n", false},
    {"a.mtx", BANNER("coordinate real general") "3 3 3\n1 1 1.0000\n2 2 2.0000\n", false},
    {"a.mtx", BANNER("coordinate real general") "3 3 2\n3 3 1e308\n3 3 1e308\n", false},
    {"a.edges", "3 3 2\n1 2 1\n2 3 1\n", false},
    {"a.graph", "4 3\n2\n1 3\n2 4\n2\n", false},
};

static sprax_status put_text(const spx_sink *sink, const void *text)
{
    return spx_put(sink, text, strlen(text));
}

static sprax_status put_compressed(const spx_sink *sink, const void *text)
{
    return spx_write_compressed(sink, spx_span_of("zst"), put_text, text);
}

/* A zstd file is a stream, of which each rank keeps a share; a plain one is cut in ranges. */
RANK_TEST(texts_are_accepted_and_refused_alike)
{
    meet_in_folder(comm);
    for (int t = 0; t < COUNT(texts); t++) {
        char packed[32];
        snprintf(packed, sizeof packed, "%s.zst", texts[t].name);
        if (comm->rank == 0) {
            save_text(texts[t].name, texts[t].text);
            assert_ok(spx_write_whole(packed, put_compressed, texts[t].text));
        }
        assert_int_equal(assert_read_alike(comm, texts[t].name, "") == SPRAX_OK, texts[t].is_sound);
        assert_int_equal(assert_read_alike(comm, packed, "") == SPRAX_OK, texts[t].is_sound);
    }
    assert_int_equal(assert_read_alike(comm, "missing.mtx", ""), SPRAX_ERROR_INPUT);
}

RANK_TEST(generated_rows_are_those_of_one_process)
{
    static const char *const specs[] = {"diffusion27:4", "matrow:2",    "random:30:9",
                                        "power-law:200", "mesh:40:2:8", "nas-cg:S"};
    for (int s = 0; s < COUNT(specs); s++) {
        sprax_options *options = options_of(
            "%s", s % 2 ? "distribution=block-cyclic distribution_chunk=3" : "precision=single");
        sprax_matrix *whole = NULL, *a = NULL;
        assert_ok(sprax_gallery(specs[s], options, &whole));
        assert_ok(sprax_gallery_shared(comm, specs[s], options, &a));
        assert_holds(a, whole);
        sprax_matrix_destroy(&a);
        sprax_matrix_destroy(&whole);
        sprax_options_destroy(&options);
    }
}

RANK_TEST(generated_columns_pass_32_bits)
{
    sprax_matrix *a = NULL;
    const sprax_status status = sprax_gallery_shared(comm, "random:20:5e9:4", NULL, &a);
    assert_int_equal(status == SPRAX_OK, comm->size >= 3);
    if (!a) return;
    int64_t start[21], col[160], most = 0;
    double value[160];
    assert_ok(sprax_matrix_local_rows(a, start, col, value));
    for (int64_t k = 0; k < sprax_matrix_local_entries(a); k++) most = spx_max(most, col[k]);
    assert_ok(spx_comm_reduce_integers(comm, SPRAX_MAX, 1, &most));
    assert_true(most > UINT32_MAX && most < sprax_matrix_cols(a));
    sprax_matrix_destroy(&a);
}

static sprax_status write_and_read(const sprax_comm *comm, void *path)
{
    sprax_matrix *a = NULL, *b = NULL;
    sprax_status status = sprax_gallery_shared(comm, "poisson5:3", NULL, &a);
    if (status == SPRAX_OK) status = sprax_matrix_write(a, path, NULL);
    if (status == SPRAX_OK) status = sprax_matrix_read_shared(comm, path, NULL, &b, NULL);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&b);
    return status;
}

RANK_TEST(any_allocation_may_fail)
{
    meet_in_folder(comm);
    if (comm->size > 2) return;
    fail_allocations_on_one_rank(comm, 5, write_and_read, "a.mtx");
    fail_allocations_on_one_rank(comm, 7, write_and_read, "a.npz");
}

RUN_RANK_TESTS(ON_RANKS(every_format_is_written_and_read_alike),
               ON_RANKS(texts_are_accepted_and_refused_alike),
               ON_RANKS(generated_rows_are_those_of_one_process),
               ON_RANKS(generated_columns_pass_32_bits), ON_RANKS(any_allocation_may_fail))
