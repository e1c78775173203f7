/* Making, moving, copying and updating shared vectors and matrices. */
#include "linalg/ranks/shared.h"
#include "shares.h"

#include <sprax/plot.h>
#include <sprax/tune.h>
#include <stdio.h>
#include <unistd.h>

RANK_TEST(matrices_and_vectors_move_between_any_two_distributions)
{
    sprax_matrix *whole = random_matrix(SPRAX_DOUBLE, 31, 23, 5, 1, "");
    sprax_vector *all = random_vector(SPRAX_COMPLEX_FLOAT, 31, 2, 2);
    for (int from = 0; from < KINDS; from++) {
        sprax_matrix *a = share_of(comm, whole, from, (from + 1) % KINDS);
        sprax_vector *x = NULL;
        assert_ok(sprax_vector_redistribute(all, a->rows.map, &x));
        for (int to = 0; to < KINDS; to++) {
            sprax_matrix *b = share_of(comm, a, to, (to + from) % KINDS);
            sprax_vector *y = NULL;
            assert_holds(b, whole);
            assert_ok(sprax_vector_redistribute(x, b->rows.map, &y));
            for (int64_t k = 0, n = y->rows.local; k < 2 * n; k++)
                assert_near(
                    vector_at(y, k),
                    vector_at(all, k / n * 31 + sprax_distribution_to_global(b->rows.map, k % n)),
                    0);
            sprax_vector_destroy(&y);
            sprax_matrix_destroy(&b);
        }
        sprax_vector_destroy(&x);
        sprax_matrix_destroy(&a);
    }
    sprax_vector_destroy(&all);
    sprax_matrix_destroy(&whole);
}

enum { ROOM = 512 };

typedef struct {
    int64_t row[ROOM], col[ROOM];
    double value[ROOM];
    sprax_arrays arrays;
} own_arrays;

static void read_rows(const sprax_matrix *a, own_arrays *own)
{
    own->arrays = (sprax_arrays){
        SPRAX_CSR,   SPRAX_DOUBLE, a->rows.local, a->cols.global, sprax_matrix_local_entries(a),
        SPRAX_INT64, SPRAX_INT64,  own->row,      own->col,       own->value};
    assert_in_range(own->arrays.entries, 0, ROOM);
    assert_ok(sprax_matrix_local_rows(a, own->row, own->col, own->value));
}

RANK_TEST(rows_that_are_read_back_make_the_same_matrix)
{
    sprax_matrix *whole = random_matrix(SPRAX_DOUBLE, 31, 40, 7, 3, "");
    for (int kind = 0; kind < KINDS * KINDS; kind++) {
        sprax_matrix *a = share_of(comm, whole, kind / KINDS, kind % KINDS), *b = NULL;
        own_arrays own;
        int32_t narrow[ROOM];
        read_rows(a, &own);
        for (int64_t k = 0; k < own.arrays.entries; k++) narrow[k] = (int32_t)own.col[k];
        if (comm->rank % 2 == 0) own.arrays.col = narrow, own.arrays.col_type = SPRAX_INT32;
        assert_ok(sprax_matrix_from_local(&own.arrays, a->rows.map, a->cols.map, NULL, &b));
        assert_holds(b, whole);
        sprax_matrix_destroy(&a);
        sprax_matrix_destroy(&b);
    }
    sprax_matrix_destroy(&whole);
}

/* Each entry is given in two halves, by two ranks that take no notice of its owner. The arrays of
 * `whole` are those of the columns of its transpose. */
static void deal_halves(const sprax_comm *comm, const sprax_matrix *whole, sprax_layout layout,
                        own_arrays *own)
{
    const sprax_csr *csr = spx_matrix_csr(whole);
    int64_t count = 0;
    for (int64_t j = 0; j < csr->rows; j++) {
        if (layout == SPRAX_CSC) own->col[j] = count;
        for (int64_t half = 2 * csr->start[j]; half < 2 * csr->start[j + 1]; half++) {
            if (half % comm->size != comm->rank) continue;
            if (layout == SPRAX_TRIPLETS) own->col[count] = j;
            own->row[count] = csr->col[half / 2];
            own->value[count++] = ((const double *)csr->value)[half / 2] / 2;
        }
    }
    if (layout == SPRAX_CSC) own->col[csr->rows] = count;
    own->arrays = (sprax_arrays){layout,      SPRAX_DOUBLE, csr->cols, csr->rows, count,
                                 SPRAX_INT64, SPRAX_INT64,  own->row,  own->col,  own->value};
}

RANK_TEST(entries_go_to_their_owners_and_add_up)
{
    sprax_matrix *whole = random_matrix(SPRAX_DOUBLE, 27, 34, 7, 4, ""), *transposed = NULL;
    assert_ok(sprax_matrix_copy(whole, SPRAX_TRANSPOSE, SPRAX_DOUBLE, NULL, &transposed));
    for (int kind = 0; kind < 2 * KINDS; kind++) {
        sprax_distribution *rows = any_distribution(comm, kind % KINDS, 34);
        sprax_distribution *cols = kind < KINDS ? NULL : any_distribution(comm, kind % KINDS, 27);
        sprax_matrix *a = NULL;
        own_arrays own;
        deal_halves(comm, whole, (kind + comm->rank) % 2 ? SPRAX_CSC : SPRAX_TRIPLETS, &own);
        assert_ok(sprax_matrix_from_local(&own.arrays, rows, cols, NULL, &a));
        sprax_distribution_destroy(&cols);

        sprax_vector *x = NULL;
        const int64_t at[] = {33, comm->rank, 33};
        assert_ok(sprax_vector_from_local(SPRAX_DOUBLE, rows, 2, NULL, SPRAX_COPY, &x));
        assert_ok(sprax_vector_add_entries(3, at, (double[]){1, 5, 2}, 1, x));
        for (int64_t i = 0; i < rows->local; i++) {
            const int64_t global = sprax_distribution_to_global(rows, i);
            assert_near(vector_at(x, i), 0, 0);
            assert_near(vector_at(x, rows->local + i),
                        global == 33          ? 3 * comm->size
                        : global < comm->size ? 5
                                              : 0,
                        0);
        }
        sprax_distribution_destroy(&rows);
        assert_holds(a, transposed);
        sprax_vector_destroy(&x);
        sprax_matrix_destroy(&a);
    }
    sprax_matrix_destroy(&transposed);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(copies_transpose_and_change_type)
{
    sprax_matrix *whole = random_matrix(SPRAX_COMPLEX_DOUBLE, 19, 26, 6, 5, "");
    for (int k = 0; k < 3 * KINDS; k++) {
        const sprax_type type = k % 2 ? SPRAX_COMPLEX_FLOAT : SPRAX_COMPLEX_DOUBLE;
        sprax_matrix *a = share_of(comm, whole, k / 3, (k + k / 3) % KINDS), *b = NULL,
                     *expected = NULL;
        assert_ok(sprax_matrix_copy(a, k % 3, type, NULL, &b));
        assert_ok(sprax_matrix_copy(whole, k % 3, type, NULL, &expected));
        assert_ptr_equal(b->rows.map, k % 3 ? a->cols.map : a->rows.map);
        sprax_matrix_destroy(&a);
        assert_holds(b, expected);
        assert_multiplies(b, expected, SPRAX_NO_TRANSPOSE, type, 1);
        sprax_matrix_destroy(&b);
        sprax_matrix_destroy(&expected);
    }
    sprax_matrix_destroy(&whole);
}

RANK_TEST(an_update_keeps_the_plan_unless_the_pattern_changes)
{
    sprax_matrix *steps[] = {grid_matrix(SPRAX_DOUBLE, 7, 0, 0),
                             grid_matrix(SPRAX_DOUBLE, 7, 2, 0.5),
                             random_matrix(SPRAX_DOUBLE, 49, 49, 5, 6, "")};
    for (int kind = 0; kind < KINDS; kind++) {
        sprax_matrix *a = share_of(comm, steps[0], kind, kind);
        if (kind % 2) assert_ok(sprax_matrix_set_format(a, "csc"));
        assert_ok(sprax_matrix_tune(a, 1000, 0));
        for (int step = 0; step < COUNT(steps); step++) {
            sprax_matrix *next = share_of(comm, steps[step], kind, kind);
            const spx_plan *plan = spx_matrix_local(a)->multiplier[SPRAX_NO_TRANSPOSE].plan;
            own_arrays own;
            read_rows(next, &own);
            assert_ok(sprax_matrix_update(a, &own.arrays, SPRAX_BORROW));
            assert_int_equal(a->pattern_version, step == 2);
            if (step < 2)
                assert_ptr_equal(spx_matrix_local(a)->multiplier[SPRAX_NO_TRANSPOSE].plan, plan);
            assert_multiplies(a, steps[step], SPRAX_NO_TRANSPOSE, SPRAX_DOUBLE, 1);
            assert_multiplies(a, steps[step], SPRAX_TRANSPOSE, SPRAX_DOUBLE, 1);
            sprax_matrix_destroy(&next);
        }
        sprax_matrix_destroy(&a);
    }
    for (int step = 0; step < COUNT(steps); step++) sprax_matrix_destroy(&steps[step]);
}

RANK_TEST(a_matrix_reordered_within_ranks_gathers_to_the_permuted_one)
{
    enum { N = 30 };
    sprax_matrix *whole = random_matrix(SPRAX_DOUBLE, N, N, 6, 7, ""),
                 *a = share_of(comm, whole, 3, 3);
    sprax_matrix *reversed = NULL, *gathered = NULL, *expected = NULL;
    const int64_t *first = a->rows.map->first;
    int32_t order[N], all[N];
    sprax_csr permuted;
    for (int i = 0; i < a->rows.local; i++) order[i] = (int32_t)(a->rows.local - 1 - i);
    for (int r = 0; r < comm->size; r++)
        for (int64_t i = first[r]; i < first[r + 1]; i++)
            all[i] = (int32_t)(first[r] + first[r + 1] - 1 - i);
    assert_ok(spx_csr_permute(spx_matrix_csr(whole), all, all, &permuted));
    assert_ok(spx_matrix_adopt(&permuted, NULL, &expected));
    assert_ok(spx_matrix_permute_within(a, order, NULL, &reversed));
    assert_multiplies(reversed, expected, SPRAX_NO_TRANSPOSE, SPRAX_DOUBLE, 1);
    assert_ok(spx_matrix_gather(reversed, comm->size - 1, NULL, &gathered));
    assert_true(!gathered == (comm->rank < comm->size - 1));
    if (gathered) assert_holds(gathered, expected);
    sprax_matrix *matrices[] = {whole, a, reversed, gathered, expected};
    for (int m = 0; m < COUNT(matrices); m++) sprax_matrix_destroy(&matrices[m]);
}

RANK_TEST(columns_are_counted_in_64_bits)
{
    if (comm->size < 3) return;
    const int64_t n = (INT64_C(1) << 32) + 1000,
                  cols[] = {comm->rank, (INT64_C(1) << 31) + 7, n - 1};
    const sprax_arrays arrays = {SPRAX_CSR, SPRAX_DOUBLE,       1,           n,
                                 3,         SPRAX_INT64,        SPRAX_INT64, (int64_t[]){0, 3},
                                 cols,      (double[]){1, 2, 3}};
    sprax_distribution *rows = test_distribution(comm, 0, comm->size);
    sprax_matrix *a = NULL, *whole = NULL;
    own_arrays own;
    assert_ok(sprax_matrix_from_local(&arrays, rows, NULL, NULL, &a));
    assert_true(sprax_matrix_cols(a) == n);
    read_rows(a, &own);
    assert_memory_equal(own.col, cols, sizeof cols);
    assert_fails(sprax_matrix_redistribute(a, NULL, NULL, &whole), SPRAX_ERROR_UNSUPPORTED,
                 "limit");
    sprax_matrix_destroy(&a);
    sprax_distribution_destroy(&rows);
}

/* The plot that the first rank wrote, and nothing on the others. */
static size_t plot_of(const sprax_matrix *a, char *text, size_t room)
{
    char path[] = "/tmp/sprax-pattern-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    assert_ok(sprax_plot_pattern(a, NULL, path));
    FILE *file = fopen(path, "r");
    const size_t length = fread(text, 1, room, file);
    assert_true(fclose(file) == 0 && remove(path) == 0 && length < room);
    return length;
}

RANK_TEST(the_pattern_plots_as_on_one_process_and_plans_are_refused)
{
    char text[2][1 << 15];
    sprax_matrix *whole = random_matrix(SPRAX_DOUBLE, 14, 20, 4, 8, ""),
                 *a = share_of(comm, whole, 4, 1);
    const size_t length = plot_of(a, text[0], sizeof text[0]);
    assert_int_equal(length, comm->rank == 0 ? plot_of(whole, text[1], sizeof text[1]) : 0);
    assert_true(memcmp(text[0], text[1], length) == 0);
    if (a->shared)
        assert_fails(sprax_matrix_load_plan(a, "plan.json"), SPRAX_ERROR_UNSUPPORTED,
                     "shared among");
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(bad_input_on_one_rank_fails_on_all_and_changes_nothing)
{
    static const char *const words[] = {"column index 36", "not finite", "offsets", "rows",
                                        "holds float"};
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 6, 0, 0), *a = share_of(comm, whole, 1, 4),
                 *b = NULL;
    const bool culprit = comm->rank == comm->size - 1;
    own_arrays own;
    for (int fault = 0; fault < COUNT(words); fault++) {
        read_rows(a, &own);
        if (culprit && fault == 0) own.col[2] = 36;
        if (culprit && fault == 1) own.value[1] = NAN;
        if (culprit && fault == 2) own.row[1] = -1;
        if (culprit && fault == 3) own.arrays.rows++;
        if (culprit && fault == 4) own.arrays.type = SPRAX_FLOAT;
        assert_fails(sprax_matrix_update(a, &own.arrays, SPRAX_COPY), SPRAX_ERROR_INPUT,
                     words[fault]);
        if (fault < 4 || comm->size > 1)
            assert_fails(sprax_matrix_from_local(&own.arrays, a->rows.map, NULL, NULL, &b),
                         SPRAX_ERROR_INPUT, fault < 4 ? words[fault] : "disagree");
        assert_null(b);
    }
    assert_fails(sprax_matrix_set_format(a, culprit ? "none" : "ell"), SPRAX_ERROR_INPUT, "none");
    assert_fails(sprax_matrix_tune(a, culprit ? -1 : 1, 0), SPRAX_ERROR_INPUT, "negative");
    assert_multiplies(a, whole, SPRAX_NO_TRANSPOSE, SPRAX_DOUBLE, 1);

    sprax_vector *x = NULL;
    long double norm = 1;
    assert_ok(sprax_vector_from_local(SPRAX_DOUBLE, a->rows.map, 1, NULL, SPRAX_COPY, &x));
    assert_fails(sprax_vector_add_entries(1, &(int64_t){culprit ? 36 : 0}, &(double){1}, 0, x),
                 SPRAX_ERROR_INPUT, "index 36");
    assert_ok(sprax_vector_norm(x, SPRAX_NORM_MAX, &norm));
    assert_true(norm == 0);
    sprax_vector_destroy(&x);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

typedef struct {
    sprax_matrix *lasting; /* it must survive every failure */
    sprax_distribution *other;
    own_arrays own;
    sprax_vector *x, *y;
} fixture;

static sprax_status use_everything(const sprax_comm *comm, void *data)
{
    fixture *f = data;
    sprax_matrix *a = NULL, *b = NULL, *c = NULL;
    sprax_vector *z = NULL;
    char *text = NULL;
    (void)comm;
    sprax_status status =
        sprax_matrix_from_local(&f->own.arrays, f->lasting->rows.map, NULL, NULL, &a);
    if (status == SPRAX_OK) status = sprax_matrix_apply(a, SPRAX_NO_TRANSPOSE, 2, f->x, 0, f->y);
    if (status == SPRAX_OK) status = sprax_matrix_redistribute(a, f->other, NULL, &b);
    if (status == SPRAX_OK) status = sprax_matrix_copy(b, SPRAX_TRANSPOSE, SPRAX_FLOAT, NULL, &c);
    if (status == SPRAX_OK) status = sprax_vector_redistribute(f->y, f->other, &z);
    if (status == SPRAX_OK) status = sprax_matrix_set_format(f->lasting, "csc");
    if (status == SPRAX_OK) status = sprax_matrix_multiply(f->lasting, f->x, f->y);
    if (status == SPRAX_OK) status = sprax_matrix_update(f->lasting, &f->own.arrays, SPRAX_COPY);
    if (status == SPRAX_OK) status = sprax_matrix_explain(f->lasting, SPRAX_AS_JSON, &text);
    sprax_text_destroy(&text);
    sprax_vector_destroy(&z);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&b);
    sprax_matrix_destroy(&c);
    return status;
}

RANK_TEST(every_allocation_may_fail_on_one_rank)
{
    if (comm->size != 2) return;
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 4, 0, 0.5), *transposed = NULL;
    fixture f = {share_of(comm, whole, 1, 1), test_distribution(comm, 4, 16), .x = NULL};
    assert_ok(sprax_matrix_copy(whole, SPRAX_TRANSPOSE, SPRAX_DOUBLE, NULL, &transposed));
    deal_halves(comm, transposed, SPRAX_TRIPLETS, &f.own);
    assert_ok(
        sprax_vector_from_local(SPRAX_DOUBLE, f.lasting->rows.map, 1, NULL, SPRAX_COPY, &f.x));
    assert_ok(sprax_vector_clone(f.x, &f.y));
    fail_allocations_on_one_rank(comm, 1, use_everything, &f);
    assert_multiplies(f.lasting, whole, SPRAX_NO_TRANSPOSE, SPRAX_DOUBLE, 1);
    sprax_vector_destroy(&f.x);
    sprax_vector_destroy(&f.y);
    sprax_distribution_destroy(&f.other);
    sprax_matrix_destroy(&f.lasting);
    sprax_matrix_destroy(&transposed);
    sprax_matrix_destroy(&whole);
}

RUN_RANK_TESTS(ON_RANKS(matrices_and_vectors_move_between_any_two_distributions),
               ON_RANKS(rows_that_are_read_back_make_the_same_matrix),
               ON_RANKS(entries_go_to_their_owners_and_add_up),
               ON_RANKS(copies_transpose_and_change_type),
               ON_RANKS(an_update_keeps_the_plan_unless_the_pattern_changes),
               ON_RANKS(a_matrix_reordered_within_ranks_gathers_to_the_permuted_one),
               ON_RANKS(columns_are_counted_in_64_bits),
               ON_RANKS(the_pattern_plots_as_on_one_process_and_plans_are_refused),
               ON_RANKS(bad_input_on_one_rank_fails_on_all_and_changes_nothing),
               ON_RANKS(every_allocation_may_fail_on_one_rank))
