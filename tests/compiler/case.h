/* What the small programs in cases/ and the random ones share. Each is compiled with its `main`
 * renamed, and runner.c runs them all in one launch, once for each kind of distribution. */
#include <sprax/global.h>

#include <assert.h>
#include <math.h>
#include <string.h>

enum { N = 331, STEPS = 4 };

typedef SPRAX_GLOBAL(double) reals;
typedef SPRAX_GLOBAL(int) integers;

/* Of N indices. The first kind is blocks. */
sprax_distribution *distribution(int kind);
extern sprax_distribution *d;

/* Adds to the program's result. */
void record(const void *bytes, size_t count);

/* In another file: it moves every index on by one. */
void shift_elsewhere(int *indices);
void do_nothing_elsewhere(void);

static inline int scatter(int64_t i, int seed)
{
    return (int)((i * i * 7 + i * 13 + 101 * (int64_t)seed) % N);
}

#define RANK sprax_comm_rank(sprax_distribution_comm(d))

/* Macros, so that each array has a call of its own that makes it. */
#define INDICES(name, seed)                                                                        \
    int *name = malloc(N * sizeof *name);                                                          \
    for (int k_ = 0; k_ < N; k_++) name[k_] = scatter(k_, seed)

#define GLOBAL(T, name, value)                                                                     \
    SPRAX_GLOBAL(T) name;                                                                          \
    SPRAX_CREATE(&name, d);                                                                        \
    for (int64_t l_ = 0, i = 0; (i = sprax_distribution_to_global(d, l_)) >= 0; l_++)              \
    SPRAX_AT(name, i) = value

#define REALS(name, seed) GLOBAL(double, name, 1 / (1.0 + scatter(i, seed)))
#define INTEGERS(name, seed) GLOBAL(int, name, scatter(i, seed))

/* Records the owned elements, and destroys the array. */
#define FINISH(name)                                                                               \
    do {                                                                                           \
        const sprax_distribution *own_ = sprax_global_distribution(name);                          \
        for (int64_t l_ = 0, i_ = 0; (i_ = sprax_distribution_to_global(own_, l_)) >= 0; l_++) {   \
            const __typeof__(**name) element_ = SPRAX_AT(name, i_);                                \
            record(&element_, sizeof element_);                                                    \
        }                                                                                          \
        __typeof__(name) last_ = name;                                                             \
        sprax_global_destroy(&last_);                                                              \
    } while (0)

#define REPEAT for (int step = 0; step < STEPS; step++)

/* New values in x, so that stale replicas show. */
#define MIX(x, y)                                                                                  \
    SPRAX_FORALL (i, d) SPRAX_AT(x, i) = 0.5 * SPRAX_AT(x, i) + 0.25 * SPRAX_AT(y, i)
