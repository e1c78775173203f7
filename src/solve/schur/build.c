/* Approximating the Schur complement of K = [A G; H C] from its entries. D is A's diagonal, and
 * L = -H D^-1 G. There are two kinds of constraint (Benzi, Golub and Liesen 2005, section 10).
 *
 * A field, such as a pressure, reaches most of A. On its rough modes S is near C + diag(L). Where
 * A is mostly a mass matrix, or along a narrow channel, S is near C + L / theta, with theta the
 * least eigenvalue of D^-1 A. As Cahouet and Chabard (1988) do, we add the two inverses.
 *
 * Multipliers on a surface reach little of A, and no local matrix is near their S. So they are
 * added to A as springs, A - G W^-1 H with W = C + diag(L) / stiffness, which makes W the Schur
 * complement to a constant factor (Golub and Greif 2003), and makes A regular where only the
 * constraints hold a body. The row operation behind that is folded into G. */
#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "kernel/vector_kernels.h"
#include "solve/schur/main_block.h"

#include <math.h>

/* A spring's stiffness against A's diagonal. Stiffer ones help S and hinder multigrid. */
static const double stiffness = 3;

/* A multigrid is kept while the springs have changed on at most one in so many of their rows. */
enum { STEADY_RATIO = 3 };

/* The most work that forming L or the springs may take, in entries of K. */
enum { MOST_WORK = 32 };

/* A divergence has more entries a row than this; a bound on one node does not. */
enum { SHORT_ROW = 3 };

enum { EXPECTED_PRODUCTS = 50 };

/* Over all ranks' own rows of a block. */
typedef struct {
    long double entries, squared_lengths, filled_rows;
} lengths;

typedef struct {
    const sprax_problem *problem;
    const spx_saddle_kernels *kernels;
    spx_split split;
    spx_side main, field, constraints;
    spx_range border;
    int32_t *order; /* of this rank's own rows */
    sprax_type type;
    /* In the new order: K's diagonal; -1 / D and then -1 / W; and working room. */
    void *d, *weight, *sum;
    lengths g; /* its filled rows are the main rows that meet the field */
} builder;

static void *at(const builder *b, void *values, spx_range range)
{
    return spx_element(b->type, values, range.first);
}

static sprax_status measure(const builder *b, const spx_side *rows, const sprax_csr *block,
                            lengths *found)
{
    int64_t entries = 0, filled = 0;
    double squares = 0;
    for (int64_t i = 0; i < block->rows; i++) {
        if (!spx_split_owns(&b->split, rows->range.first + i)) continue;
        const int64_t length = block->start[i + 1] - block->start[i];
        entries += length;
        squares += (double)length * (double)length;
        filled += length > 0;
    }
    long double sum[] = {(long double)entries, squares, (long double)filled};
    SPX_TRY(spx_comm_reduce(b->split.near.comm, SPRAX_SUM, 3, sum));
    *found = (lengths){sum[0], sum[1], sum[2]};
    return SPRAX_OK;
}

/* sum = d + factor (the round trips through `via`), on `rows`. */
static void eliminated_diagonal(const builder *b, spx_range rows, spx_range via, double factor)
{
    sprax_scalar scale = 0, one = 0;
    spx_scalar_store(b->type, factor, &scale, 0);
    spx_scalar_store(b->type, 1, &one, 0);
    spx_split_round_trips(&b->split, rows, via, b->weight, b->sum);
    const spx_vector_kernels *vector = spx_kernels(&spx_vector_group, b->type);
    vector->combine(rows.count, &scale, at(b, b->sum, rows), &one, at(b, b->d, rows),
                    at(b, b->sum, rows));
}

static void weigh(const builder *b, spx_range rows, void *diagonal)
{
    b->kernels->invert(rows.count, -1, at(b, diagonal, rows), at(b, b->weight, rows));
}

/* The border is eliminated after the field, since it may meet nothing else. */
static sprax_status find_scaling(const builder *b, spx_schur_parts *parts)
{
    weigh(b, b->main.range, b->d);
    eliminated_diagonal(b, b->field.range, b->main.range, parts->augmented ? 1 / stiffness : 1);
    weigh(b, b->field.range, b->sum);
    SPX_TRY(spx_split_fill(&b->split, sprax_type_size(b->type), b->weight));
    eliminated_diagonal(b, b->border, (spx_range){0, b->border.first}, 1);
    weigh(b, b->border, b->sum);
    SPX_TRY(spx_split_fill(&b->split, sprax_type_size(b->type), b->weight));
    SPX_TRY(spx_side_vector(&b->split, &b->constraints, b->weight, &parts->scaling));
    return sprax_vector_assign(-1, parts->scaling, parts->scaling);
}

/* The springs come from subtracting G W^-1 times the constraints from the main rows. That takes
 * G p from their right-hand side, and leaves G (I - W^-1 C) as their coupling. */
static sprax_status make_coupling(const builder *b, sprax_csr *g, spx_schur_parts *parts)
{
    if (parts->augmented || parts->constraints.global > parts->field.global) {
        for (int64_t i = b->constraints.range.first; i < b->split.k->rows; i++) {
            const bool sprung = parts->augmented && spx_range_holds(b->field.range, i);
            const sprax_scalar share =
                spx_scalar_load(b->type, b->weight, i) * spx_scalar_load(b->type, b->d, i);
            spx_scalar_store(b->type, sprung ? 2 + share : 1, b->sum, i);
        }
        spx_csr_free(g);
        const spx_block block = {b->main.range, b->constraints.range, .weight = b->sum, .scale = 1};
        SPX_TRY(spx_split_block(&b->split, &block, g));
    }
    SPX_TRY(spx_sides_matrix(&b->split, &b->main, &b->constraints, g, spx_options_default(),
                             &parts->g));
    return spx_matrix_prepare(parts->g, SPRAX_NO_TRANSPOSE, EXPECTED_PRODUCTS, true);
}

static sprax_status invert_main(const builder *b, const sprax_csr *h, const spx_schur_main *earlier,
                                double drift, spx_schur_parts *parts)
{
    spx_schur_main *a = &parts->a;
    spx_block block = {b->main.range, b->main.range, .scale = 1};
    if (parts->augmented) {
        block = (spx_block){b->main.range, b->main.range, b->field.range, h, b->weight, .scale = 1};
        eliminated_diagonal(b, b->main.range, b->field.range, 1);
    }
    SPX_TRY(spx_side_vector(&b->split, &b->main, parts->augmented ? b->sum : b->d, &a->diagonal));
    SPX_TRY(spx_schur_probe(b->problem->a, b->order, parts->main, &a->probe));
    SPX_TRY(spx_schur_inherit(earlier, drift,
                              parts->augmented ? (int64_t)b->g.filled_rows / STEADY_RATIO : 0, a));
    a->served++;
    return a->inverse
               ? SPRAX_OK
               : spx_schur_invert_block(b->problem, &b->split, &b->main, &block, &a->inverse);
}

/* (C + L / theta)^-1 = theta (theta C + L)^-1. The boost makes it regular where a constant
 * pressure is free, and bounds its gain over the diagonal at about a thousand. */
static sprax_status invert_field(const builder *b, const sprax_csr *g, spx_schur_parts *parts)
{
    const double least_boost = 1e-6; /* what multigrid in single precision still sees */
    if (b->g.squared_lengths > MOST_WORK * (long double)b->problem->a->entry_count) return SPRAX_OK;
    SPX_TRY(spx_schur_find_theta(&parts->a));
    const double theta = parts->a.theta;
    const spx_block block = {b->field.range,
                             b->field.range,
                             b->main.range,
                             g,
                             b->weight,
                             theta,
                             fmax(theta / 1000, least_boost)};
    if (theta == 0) return SPRAX_OK;
    const sprax_comm *comm = b->split.near.comm;
    SPX_TRY(spx_comm_check(comm));
    const sprax_status status =
        spx_comm_agree(comm, spx_schur_invert_block(b->problem, &b->split, &b->field, &block,
                                                    &parts->field_inverse));
    if (status != SPRAX_OK) sprax_matrix_destroy(&parts->field_inverse);
    return status == SPRAX_ERROR_NUMERIC ? SPRAX_OK : status; /* the diagonal alone may do */
}

/* Springs suit constraints that reach little of A, or that add few entries to it. */
static sprax_status choose_kind(builder *b, const sprax_csr *g, sprax_csr *h, bool *augmented)
{
    const long double entries = (long double)b->problem->a->entry_count;
    const int64_t field = b->field.extent.global;
    lengths of_h;
    SPX_TRY(measure(b, &b->main, g, &b->g));
    const bool thin = 2 * b->g.filled_rows < (long double)b->main.extent.global;
    if (!thin && b->g.entries > SHORT_ROW * (long double)field) return SPRAX_OK;
    SPX_TRY(spx_split_block(&b->split, &(spx_block){b->field.range, b->main.range, .scale = 1}, h));
    SPX_TRY(measure(b, &b->field, h, &of_h));
    *augmented = field > 0 && of_h.squared_lengths <= (thin ? MOST_WORK : 0.25) * entries;
    return SPRAX_OK;
}

static sprax_status build(builder *b, const spx_schur_main *earlier, double drift,
                          spx_schur_parts *parts)
{
    sprax_csr g = {0}, h = {0};
    sprax_status status =
        spx_split_block(&b->split, &(spx_block){b->main.range, b->field.range, .scale = 1}, &g);
    if (status == SPRAX_OK) status = choose_kind(b, &g, &h, &parts->augmented);
    if (status == SPRAX_OK) status = find_scaling(b, parts);
    if (status == SPRAX_OK) status = invert_main(b, &h, earlier, drift, parts);
    spx_csr_free(&h);
    if (status == SPRAX_OK && !parts->augmented && parts->field.global > 0)
        status = invert_field(b, &g, parts);
    if (status == SPRAX_OK) status = make_coupling(b, &g, parts);
    spx_csr_free(&g);
    return status;
}

static sprax_status find_side(builder *b, spx_side side, spx_side *own, spx_extent *kept)
{
    *own = side;
    SPX_TRY(spx_side_create(b->problem->a, &b->split, own));
    *kept = own->extent;
    return SPRAX_OK;
}

static sprax_status start(const sprax_matrix *k, builder *b, spx_schur_parts *parts)
{
    if (k->rows.global != k->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "schur needs a square matrix");
    SPX_TRY(spx_split_find(k, true, &b->split));
    const int64_t n = b->split.k->rows, main = b->split.main, field = b->split.field;
    SPX_TRY(find_side(b, (spx_side){{0, main}, .is_main = true}, &b->main, &parts->main));
    SPX_TRY(find_side(b, (spx_side){.range = {main, field}}, &b->field, &parts->field));
    SPX_TRY(
        find_side(b, (spx_side){.range = {main, n - main}}, &b->constraints, &parts->constraints));
    b->border = (spx_range){main + field, n - main - field};
    if (parts->main.global == 0)
        return sprax_fail(SPRAX_ERROR_NUMERIC, "schur: no rows have the diagonal of a main block");
    SPX_TRY(spx_split_own_order(&b->split, &b->order));
    b->d = spx_alloc(3 * n, sprax_type_size(k->type));
    if (!b->d) return SPRAX_ERROR_MEMORY;
    b->weight = spx_element(k->type, b->d, n);
    b->sum = spx_element(k->type, b->d, 2 * n);
    const spx_vector_kernels *vector = spx_kernels(&spx_vector_group, k->type);
    vector->gather(n, b->split.order, b->split.diagonal, b->d);
    return SPRAX_OK;
}

static sprax_status make_room(builder *b, spx_schur_parts *parts)
{
    const int64_t n = b->problem->a->rows.local;
    int64_t ordered = 0;
    while (ordered < n && b->order[ordered] == ordered) ordered++;
    SPX_TRY(spx_matrix_output(b->problem->a, SPRAX_NO_TRANSPOSE, &parts->work));
    if (ordered == n) return SPRAX_OK;
    parts->order = b->order;
    b->order = NULL;
    SPX_TRY(spx_vector_like(parts->work, &parts->in));
    return spx_vector_like(parts->work, &parts->out);
}

sprax_status spx_schur_build(const sprax_problem *problem, const spx_schur_main *earlier,
                             double drift, spx_schur_parts *parts)
{
    const sprax_matrix *k = problem->a;
    *parts = (spx_schur_parts){0};

    builder b = {problem, spx_kernels(&spx_saddle_group, k->type), .type = k->type};
    sprax_status status = start(k, &b, parts);
    if (status == SPRAX_OK) status = build(&b, earlier, drift, parts);
    if (status == SPRAX_OK) status = make_room(&b, parts);
    spx_free(b.d);
    spx_free(b.order);
    spx_split_free(&b.split);
    return status;
}

void spx_schur_free(spx_schur_parts *parts)
{
    sprax_vector **vectors[] = {&parts->a.diagonal, &parts->a.probe, &parts->scaling,
                                &parts->work,       &parts->in,      &parts->out};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) sprax_vector_destroy(vectors[i]);
    sprax_matrix_destroy(&parts->a.inverse);
    sprax_matrix_destroy(&parts->g);
    sprax_matrix_destroy(&parts->field_inverse);
    spx_free(parts->order);
    spx_extent_release(&parts->main);
    spx_extent_release(&parts->field);
    spx_extent_release(&parts->constraints);
    *parts = (spx_schur_parts){0};
}
