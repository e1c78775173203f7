/* Seeded matrices of every shape that a storage format might trip over. */
#ifndef TESTS_ZOO_H
#define TESTS_ZOO_H

#include "format/csr.h"

typedef enum { ZOO_GENERAL, ZOO_SYMMETRIC, ZOO_HERMITIAN } zoo_symmetry;

typedef struct zoo_animal zoo_animal;
struct zoo_animal {
    const char *name;
    int64_t rows, cols;
    bool (*has)(const zoo_animal *self, int64_t row,
                int64_t col); /* for col >= row, if symmetric */
    zoo_symmetry symmetry;
    int height, width; /* of blocks, for patterns that have them */
    int distinct;      /* values are this many small integers, by offset; 0 for random ones */
    int64_t stride;    /* off the diagonal, only columns at multiples of this are asked about */
};

extern const zoo_animal zoo[];
extern const int zoo_size;

const zoo_animal *zoo_find(const char *name);

/* Free it with spx_csr_free. */
sprax_csr zoo_matrix(const zoo_animal *animal, sprax_type type);

#endif
