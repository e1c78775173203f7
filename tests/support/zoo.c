#include "support/zoo.h"

#include "linalg/matrix.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

/* Uniform in [-1, 1), and a function of the position alone. */
static double noise(int64_t row, int64_t col, uint64_t salt)
{
    uint64_t h = (uint64_t)row * 0x9E3779B97F4A7C15U + (uint64_t)col * 0xC2B2AE3D27D4EB4FU + salt;
    h = (h ^ h >> 31) * 0xBF58476D1CE4E5B9U;
    h = (h ^ h >> 29) * 0x94D049BB133111EBU;
    return (double)(h >> 11) * 0x1p-52 - 1;
}

static bool chance(int64_t row, int64_t col, double probability)
{
    return noise(row, col, 1) < 2 * probability - 1;
}

#define PATTERN(name)                                                                              \
    static bool name(const zoo_animal *self __attribute__((unused)), int64_t i, int64_t j)

PATTERN(nothing)
{
    return i + j < 0;
}
PATTERN(full)
{
    return i + j >= 0;
}
PATTERN(diagonal)
{
    return i == j;
}
PATTERN(scattered)
{
    return chance(i, j, 9.0 / (double)self->cols);
}
PATTERN(gaps)
{
    return i % 7 > 1 && i / 100 != 3 && chance(i, j, (double)(i % 13) / (double)self->cols);
}
PATTERN(dense_rows)
{
    return i == j || i == 5 || (i > 300 && i < 312 && j % (i - 300) == 0);
}
PATTERN(dense_column)
{
    return i == j || j == 5;
}
PATTERN(arrow)
{
    return i == j || i == 0 || j == self->cols - 1;
}
PATTERN(band)
{
    return i == j || (llabs(i - j) < 40 && chance(i, j, 0.15));
}
PATTERN(patchy_diagonal)
{
    return i == j ? i < 300 || i % 3 : band(self, i, j);
}
PATTERN(upper)
{
    return j > i && chance(i, j, 0.05);
}

PATTERN(five_points)
{
    const int64_t side = 27, distance = llabs(i - j);
    return distance == 0 || distance == side || (distance == 1 && i / side == j / side);
}

PATTERN(holed_blocks)
{
    const int64_t node = i / self->height, other = j / self->width;
    return (node == other || (llabs(node - other) < 12 && chance(node, other, 0.3))) && node != 9 &&
           !chance(i, j + self->cols, 0.03);
}

PATTERN(far_apart)
{
    return i == j ? i % 50 == 0 : chance(i, j, i < 30 || self->rows < 1000 ? 0.6 : 0.002);
}

const zoo_animal zoo[] = {
    {"no rows or columns", 0, 0, nothing, ZOO_SYMMETRIC, 1, 1, 0, 1},
    {"no rows", 0, 5, nothing, ZOO_GENERAL, 1, 1, 0, 1},
    {"no columns", 5, 0, nothing, ZOO_GENERAL, 1, 1, 0, 1},
    {"no entries", 70, 70, nothing, ZOO_SYMMETRIC, 1, 1, 0, 1},
    {"one entry", 1, 1, full, ZOO_SYMMETRIC, 1, 1, 0, 1},
    {"one row", 1, 37, full, ZOO_GENERAL, 1, 1, 0, 1},
    {"one column", 37, 1, full, ZOO_GENERAL, 1, 1, 0, 1},
    {"dense", 23, 23, full, ZOO_HERMITIAN, 1, 1, 0, 1},
    {"diagonal", 131, 131, diagonal, ZOO_SYMMETRIC, 1, 1, 0, 1},
    {"scattered", 401, 401, scattered, ZOO_GENERAL, 1, 1, 0, 1},
    {"wide", 90, 700, scattered, ZOO_GENERAL, 1, 1, 3, 1},
    {"tall, with empty rows", 1300, 61, gaps, ZOO_GENERAL, 1, 1, 0, 1},
    {"dense rows", 523, 523, dense_rows, ZOO_GENERAL, 1, 1, 0, 1},
    {"dense column", 523, 523, dense_column, ZOO_GENERAL, 1, 1, 0, 1},
    {"strictly upper", 200, 200, upper, ZOO_GENERAL, 1, 1, 0, 1},
    {"arrow", 389, 389, arrow, ZOO_SYMMETRIC, 1, 1, 0, 1},
    {"symmetric band", 1201, 1201, band, ZOO_SYMMETRIC, 1, 1, 0, 1},
    {"Hermitian, patchy diagonal", 601, 601, patchy_diagonal, ZOO_HERMITIAN, 1, 1, 0, 1},
    {"Hermitian, scattered", 331, 331, scattered, ZOO_HERMITIAN, 1, 1, 5, 1},
    {"constant stencil", 729, 729, five_points, ZOO_SYMMETRIC, 1, 1, 4, 1},
    {"constant unsymmetric stencil", 729, 729, five_points, ZOO_GENERAL, 1, 1, 7, 1},
    {"varying stencil", 729, 729, five_points, ZOO_HERMITIAN, 1, 1, 0, 1},
    {"2 x 2 blocks", 202, 202, holed_blocks, ZOO_HERMITIAN, 2, 2, 0, 1},
    {"3 x 3 blocks", 393, 393, holed_blocks, ZOO_SYMMETRIC, 3, 3, 0, 1},
    {"4 x 4 blocks", 140, 140, holed_blocks, ZOO_SYMMETRIC, 4, 4, 0, 1},
    {"5 x 5 blocks", 175, 175, holed_blocks, ZOO_HERMITIAN, 5, 5, 0, 1},
    {"6 x 6 blocks", 210, 210, holed_blocks, ZOO_SYMMETRIC, 6, 6, 0, 1},
    {"2 x 3 blocks", 70, 105, holed_blocks, ZOO_GENERAL, 2, 3, 0, 1},
    {"3 x 2 blocks", 105, 70, holed_blocks, ZOO_GENERAL, 3, 2, 0, 1},
    {"3 x 6 blocks", 105, 150, holed_blocks, ZOO_GENERAL, 3, 6, 0, 1},
    {"6 x 3 blocks", 120, 105, holed_blocks, ZOO_GENERAL, 6, 3, 0, 1},
    {"many columns", 100, 140001, far_apart, ZOO_GENERAL, 1, 1, 0, 7000},
    {"many rows and columns", 66601, 66601, far_apart, ZOO_HERMITIAN, 1, 1, 0, 7400},
};

const int zoo_size = COUNT(zoo);

const zoo_animal *zoo_find(const char *name)
{
    for (int i = 0; i < zoo_size; i++)
        if (strcmp(zoo[i].name, name) == 0) return &zoo[i];
    fail_msg("no matrix is called '%s'", name);
    return NULL;
}

/* One entry in fifty is a stored zero. */
static sprax_scalar value_at(const zoo_animal *animal, int64_t i, int64_t j)
{
    if (animal->distinct)
        return CMPLXL(llabs(j - i + 2) % animal->distinct + 1, llabs(j - i) % animal->distinct);
    if (noise(i, j, 2) > 0.96) return 0;
    return CMPLXL(noise(i, j, 3), noise(i, j, 4));
}

static void add_if_present(const zoo_animal *animal, int64_t i, int64_t j, bool is_complex,
                           triplets *entries)
{
    if (j >= animal->cols || (animal->symmetry && j < i) || !animal->has(animal, i, j)) return;
    const bool hermitian = animal->symmetry == ZOO_HERMITIAN;
    sprax_scalar value = value_at(animal, i, j);
    if (!is_complex || (hermitian && i == j)) value = creall(value);
    triplets_add(entries, i, j, value);
    if (animal->symmetry && i != j) triplets_add(entries, j, i, hermitian ? conjl(value) : value);
}

sprax_csr zoo_matrix(const zoo_animal *animal, sprax_type type)
{
    triplets entries = {0};
    for (int64_t i = 0; i < animal->rows; i++) {
        for (int64_t j = 0; j < animal->cols; j += animal->stride)
            add_if_present(animal, i, j, sprax_type_is_complex(type), &entries);
        if (i % animal->stride) add_if_present(animal, i, i, sprax_type_is_complex(type), &entries);
    }
    sprax_matrix *matrix = triplets_finish(&entries, type, animal->rows, animal->cols, "");
    sprax_csr a;
    assert_ok(spx_csr_copy(spx_matrix_csr(matrix), type, 1, &a));
    sprax_matrix_destroy(&matrix);
    return a;
}
