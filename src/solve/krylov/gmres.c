/* Restarted GMRES (Saad and Schultz 1986), preconditioned on the right (Algorithm 9.5), and its
 * flexible form (Algorithm 9.6), which differs only in keeping each z_j = M^-1 v_j.
 *
 * Modified Gram-Schmidt is done in two passes over the basis, in the form of Swirydowicz, Langou,
 * Ananthan, Yang and Thomas (2021): with L the strict lower triangle of V^H V, the coefficients
 * solve (I + L) h = V^H w. Basis vectors stay unnormalised, which saves a third pass. */
#include "base/options.h"
#include "base/scalar.h"
#include "solve/krylov/methods.h"

#include <complex.h>
#include <math.h>

/* Basis vectors whose sums are queued before any is read. */
enum { BATCH = 32 };

typedef struct {
    sprax_vector *v, *z_space;
    const sprax_vector *z;
    long double length; /* of v */
    sprax_scalar *h;    /* this column of the Hessenberg matrix, and once rotated of R */
    sprax_scalar *l;    /* this row of L */
    sprax_scalar c, s;  /* the rotation that clears h[j + 1] */
    sprax_scalar g, y;  /* of the small problem R y = g */
} column;

typedef struct {
    column *at;
    int64_t made, done; /* columns that have their memory; columns that x still lacks */
    bool flexible;
    sprax_vector *sum, *space;
    double epsilon;
} basis;

/* Columns get their memory as they come into use. */
static bool provide(sprax_iteration *it, basis *k, int64_t j)
{
    if (j < k->made) return true;
    column *next = &k->at[j];
    next->v = sprax_iteration_vector(it, SPRAX_LIKE_B);
    next->z_space = k->flexible ? sprax_iteration_vector(it, SPRAX_LIKE_B) : k->space;
    next->h = sprax_iteration_memory(it, 2 * j + 1, sizeof *next->h);
    if (!next->h) return false;
    next->l = next->h + j + 1;
    k->made++;
    return true;
}

/* Takes from w its parts along v_0 to v_j, which become column j of H. Returns what is left. */
static long double orthogonalise(sprax_iteration *it, column *at, int64_t j, sprax_vector *w)
{
    sprax_scalar *h = at[j].h;
    for (int64_t first = 0; first <= j; first += BATCH) {
        const int64_t end = spx_min(first + BATCH, j + 1);
        sprax_number with_w[BATCH], with_v[BATCH];
        for (int64_t i = first; i < end; i++) {
            with_w[i - first] = sprax_step_dot(it, at[i].v, w);
            with_v[i - first] = sprax_step_dot(it, at[i].v, at[j].v);
        }
        for (int64_t i = first; i < end; i++) {
            h[i] = sprax_step_read(it, with_w[i - first]) / at[i].length;
            const sprax_scalar overlap = sprax_step_read(it, with_v[i - first]);
            if (i < j) at[j].l[i] = conjl(overlap) / (at[i].length * at[j].length);
        }
    }
    for (int64_t i = 0; i <= j; i++) {
        for (int64_t e = 0; e < i; e++) h[i] -= at[i].l[e] * h[e];
        sprax_step_add(it, sprax_known(-h[i] / at[i].length), at[i].v, w);
    }
    return sprax_step_norm(it, w);
}

/* Turns column j of H, whose last entry is `below`, into one of R. Returns its norm. */
static long double rotate(column *at, int64_t j, long double below)
{
    sprax_scalar *h = at[j].h;
    long double norm = 0;
    for (int64_t i = 0; i < j; i++) {
        const sprax_scalar upper = conjl(at[i].c) * h[i] + at[i].s * h[i + 1];
        h[i + 1] = at[i].c * h[i + 1] - at[i].s * h[i];
        h[i] = upper;
        norm += creall(upper * conjl(upper));
    }
    const long double diagonal = hypotl(cabsl(h[j]), below);
    at[j].c = diagonal > 0 ? h[j] / diagonal : 1;
    at[j].s = diagonal > 0 ? below / diagonal : 0;
    h[j] = diagonal;
    at[j + 1].g = -at[j].s * at[j].g;
    at[j].g *= conjl(at[j].c);
    return sqrtl(norm + diagonal * diagonal);
}

/* x = x + Z y, or x + M^-1 V y. */
static void form(sprax_iteration *it, void *data)
{
    const basis *k = data;
    column *at = k->at;
    if (k->done == 0) return;
    const bool kept = k->flexible || at[0].z == at[0].v;
    for (int64_t j = k->done - 1; j >= 0; j--) {
        at[j].y = at[j].g;
        for (int64_t e = j + 1; e < k->done; e++) at[j].y -= at[e].h[j] * at[e].y;
        at[j].y /= at[j].h[j];
        const sprax_number weight = sprax_known(at[j].y / at[j].length);
        if (kept)
            sprax_step_advance(it, weight, at[j].z);
        else
            sprax_step_combine(it, weight, at[j].v, sprax_known(j < k->done - 1), k->sum, k->sum);
    }
    if (kept) return;
    sprax_step_advance(it, sprax_known(1),
                       sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, k->sum, k->space));
}

/* One cycle from the residual in v_0. Returns whether to restart. */
static bool cycle(sprax_iteration *it, basis *k, int64_t length)
{
    column *at = k->at;
    at[0].g = at[0].length = sprax_step_norm(it, at[0].v);
    if (at[0].length == 0) return false;
    for (int64_t j = 0; j < length; j++) {
        if (!provide(it, k, j + 1)) return false;
        sprax_vector *w = at[j + 1].v;
        at[j].z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, at[j].v, at[j].z_space);
        sprax_step_apply(it, SPRAX_NO_TRANSPOSE, sprax_known(1 / at[j].length), at[j].z,
                         sprax_known(0), w);
        at[j + 1].length = orthogonalise(it, at, j, w);
        const long double noise = k->epsilon * rotate(at, j, at[j + 1].length);
        if (creall(at[j].h[j]) <= noise) return false; /* singular on this space */
        k->done = j + 1;
        if (!sprax_iteration_next(it, cabsl(at[j + 1].g))) return false;
        if (at[j + 1].length <= noise) break; /* the space is invariant */
    }
    return true;
}

static void iterate(sprax_iteration *it, const sprax_vector *b, bool flexible)
{
    const int64_t length = spx_option_integer(sprax_iteration_options(it), SPX_OPTION_RESTART, 0);
    basis *k = sprax_iteration_memory(it, 1, sizeof *k);
    column *at = sprax_iteration_memory(it, length + 1, sizeof *at);
    if (!k || !at) return;
    *k = (basis){.at = at, .flexible = flexible, .epsilon = spx_type_epsilon(sprax_vector_type(b))};
    k->sum = sprax_iteration_vector(it, SPRAX_LIKE_B);
    k->space = sprax_iteration_vector(it, SPRAX_LIKE_B);
    if (!provide(it, k, 0)) return;
    sprax_iteration_defer(it, form, k);

    sprax_step_copy(it, b, at[0].v);
    while (cycle(it, k, length)) {
        form(it, k);
        k->done = 0;
        sprax_step_residual(it, at[0].v);
    }
}

static void run_fixed(sprax_iteration *it, const sprax_vector *b)
{
    iterate(it, b, false);
}

static void run_flexible(sprax_iteration *it, const sprax_vector *b)
{
    iterate(it, b, true);
}

const sprax_method spx_method_gmres = {.name = "gmres", .run = run_fixed};
const sprax_method spx_method_fgmres = {.name = "fgmres", .flexible = true, .run = run_flexible};
