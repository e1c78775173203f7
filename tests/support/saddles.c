#include "support/saddles.h"

static int unknown(flow f, int kind, int i, int j)
{
    const int cell = i * f.side + j;
    return f.interleaved ? 3 * cell + kind : kind * f.side * f.side + cell;
}

/* Velocity `kind` of cell (i, j) is on its east or north face; those on the wall are fixed. */
static void add_face(flow f, int kind, int i, int j, triplets *entries)
{
    const int row = unknown(f, kind, i, j), last = f.side - 1;
    const sprax_scalar phase = sprax_type_is_complex(f.type) ? cexpl(0.7L * I) : 1;
    triplets_add(entries, row, row, f.sign * (4 + f.mass));
    if ((kind ? j : i) == last) return;
    for (int d = 0; d < 4; d++) {
        const int ni = i + (d == 0) - (d == 1), nj = j + (d == 2) - (d == 3);
        if (ni < 0 || nj < 0 || ni > last - !kind || nj > last - kind) continue;
        triplets_add(entries, row, unknown(f, kind, ni, nj), -f.sign);
    }
    for (int ahead = 0; ahead < 2; ahead++) {
        const int p = unknown(f, 2, i + (ahead && !kind), j + (ahead && kind));
        const sprax_scalar value = f.sign * (ahead ? phase : -phase);
        triplets_add(entries, row, p, value);
        triplets_add(entries, p, row, f.skew ? -conjl(value) : conjl(value));
    }
}

sprax_matrix *flow_matrix(flow f)
{
    const int cells = f.side * f.side, n = 3 * cells + f.zero_mean;
    triplets entries = {0};
    for (int c = 0; c < cells; c++) {
        const int i = c / f.side, j = c % f.side, p = unknown(f, 2, i, j);
        add_face(f, 0, i, j, &entries);
        add_face(f, 1, i, j, &entries);
        triplets_add(&entries, p, p, f.sign * (f.skew ? f.compliance : -f.compliance));
        if (f.zero_mean) triplets_add(&entries, p, n - 1, f.sign);
        if (f.zero_mean) triplets_add(&entries, n - 1, p, f.sign);
    }
    return triplets_finish(&entries, f.type, n, n, "");
}

sprax_matrix *held_membrane(int side, int first, int count, double stiffness)
{
    const int n = side * side;
    triplets entries = {0};
    for (int i = 0; i < n; i++)
        for (int step = 1; step <= side; step += side - 1) {
            const int j = i + step;
            if (j >= n || (step == 1 && j % side == 0)) continue;
            for (int e = 0; e < 4; e++)
                triplets_add(&entries, e & 1 ? i : j, e & 2 ? i : j,
                             e % 3 ? -stiffness : stiffness);
        }
    for (int c = 0; c < count; c++) {
        triplets_add(&entries, n + c, first + c, 0.01);
        triplets_add(&entries, first + c, n + c, 0.01);
    }
    return triplets_finish(&entries, SPRAX_DOUBLE, n + count, n + count, "");
}
