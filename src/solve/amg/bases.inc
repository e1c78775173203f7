/* For coarsening_kernels.inc: the QR factors of the modes within an aggregate. */

/* The sum of conj(mode u) mode v over an aggregate. */
static double _Complex overlap(const int32_t *member, int64_t count, int size, spx_modes modes,
                               int u, int v)
{
    double re = 0, im = 0;
    for (int64_t m = 0; m < count; m++)
        for (int c = 0; c < size; c++) {
            const scalar *row =
                (scalar *)modes.value + ((int64_t)member[m] * size + c) * modes.count;
            const scalar term = times(conjugate(row[u]), row[v]);
            re += real_part(term);
            im += imaginary_part(term);
        }
    return __builtin_complex(re, im);
}

/* Mode v becomes `keep` times itself, less `along` times mode u. */
static void mix(const int32_t *member, int64_t count, int size, spx_modes modes, int u,
                scalar along, int v, real keep)
{
    for (int64_t m = 0; m < count; m++)
        for (int c = 0; c < size; c++) {
            scalar *row = (scalar *)modes.value + ((int64_t)member[m] * size + c) * modes.count;
            row[v] = keep * row[v] - times(along, row[u]);
        }
}

/* Modified Gram-Schmidt. */
static void factor_modes(const int32_t *member, int64_t count, int size, spx_modes modes,
                         void *coarse)
{
    const int k = modes.count;
    scalar *r = coarse;
    for (int v = 0; v < k; v++) {
        const double before = sqrt(creal(overlap(member, count, size, modes, v, v)));
        for (int u = 0; u < k; u++) {
            r[u * k + v] = u < v ? (scalar)overlap(member, count, size, modes, u, v) : 0;
            if (u < v) mix(member, count, size, modes, u, r[u * k + v], v, 1);
        }
        const double left = sqrt(creal(overlap(member, count, size, modes, v, v)));
        const bool independent = left > 100 * REAL_EPSILON * before;
        r[v * k + v] = independent ? (real)left : 0;
        mix(member, count, size, modes, v, 0, v, independent ? (real)(1 / left) : 0);
    }
}

static void divide_modes(int64_t begin, int64_t end, const int32_t *label, const void *coarse,
                         spx_modes modes)
{
    const int k = modes.count;
    for (int64_t i = begin; i < end; i++) {
        if (label[i] < 0) continue;
        const scalar *r = (const scalar *)coarse + (int64_t)label[i] * k * k;
        scalar *row = (scalar *)modes.value + i * k;
        for (int v = 0; v < k; v++) {
            const real length = real_part(r[v * k + v]);
            scalar left = row[v];
            for (int u = 0; u < v; u++) left -= times(row[u], r[u * k + v]);
            row[v] = length > 0 ? left / length : 0;
        }
    }
}
