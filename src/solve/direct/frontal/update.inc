/* The update C -= L (D U) within a front, by packed tiles (Goto and van de Geijn 2008). It is not
 * left to BLAS because most fronts are too small to repay a call, only a triangle is wanted, and
 * the bits must not depend on another library's threads. A complex product runs through the real
 * tile: a column l is packed as the two columns l and i l (Van Zee 2020). */

enum {
#ifdef __wasm__ /* with no fused multiply-add, and fewer registers to spare */
    TILE_VECS = 2,
#else
    TILE_VECS = 3,
#endif
    TILE_COLS = 4,
    TILE_ROWS = TILE_VECS * VEC_SCALARS,
    BLOCK_ROWS = SPX_FRONT_ROWS / REALS_PER_SCALAR,
    BLOCK_DEPTH = SPX_FRONT_DEPTH / REALS_PER_SCALAR,
    RUN_COLS = 4 * TILE_COLS /* parts take turns at runs of columns */
};

typedef struct {
    int32_t begin, end;
} range;

typedef struct {
    const spx_front *f;
    range rows, cols, pivots;
} update;

/* Rows outside the range become zeros, so tiles can start and end on whole vectors. */
static void pack_rows(const update *u, int32_t first, int32_t end, real *restrict to)
{
    for (int32_t top = first; top < end; top += TILE_ROWS)
        for (int32_t q = u->pivots.begin; q < u->pivots.end; q++) {
            const scalar *l = column(u->f, q) + top;
            scalar *tile = (scalar *)to;
            if (top >= u->rows.begin && top + TILE_ROWS <= u->rows.end)
                memcpy(tile, l, TILE_ROWS * sizeof *l);
            else
                for (int i = 0; i < TILE_ROWS; i++)
                    tile[i] = top + i >= u->rows.begin && top + i < u->rows.end ? l[i] : 0;
            for (int i = 0; SPX_COMPLEX && i < TILE_ROWS; i++)
                tile[TILE_ROWS + i] = make_scalar(-imaginary_part(tile[i]), real_part(tile[i]));
            to += (ptrdiff_t)TILE_VECS * VEC_LANES * REALS_PER_SCALAR;
        }
}

/* Row q of D U, in TILE_COLS columns from j. Columns past the front's end get stray values. */
ALWAYS_INLINE void pivot_row(const spx_front *f, int32_t q, int32_t j, scalar row[TILE_COLS])
{
    if (f->kind == SPX_GENERAL) {
        for (int c = 0; c < TILE_COLS; c++) row[c] = j + c < f->size ? column(f, j + c)[q] : 0;
        return;
    }
    const scalar *d = (const scalar *)f->d + 2 * (ptrdiff_t)q, *l = column(f, q) + j;
    for (int c = 0; c < TILE_COLS; c++) row[c] = times(d[0], mirror(f->kind, l[c]));
    if (d[1] != 0)
        for (int c = 0; c < TILE_COLS; c++)
            row[c] += mirror(f->kind, times(d[1], l[f->stride + c]));
    if (q > 0 && d[-1] != 0)
        for (int c = 0; c < TILE_COLS; c++)
            row[c] += times(d[-1], mirror(f->kind, l[c - f->stride]));
}

static void pack_columns(const update *u, int32_t j, real *restrict to)
{
    for (int32_t q = u->pivots.begin; q < u->pivots.end; q++) {
        scalar row[TILE_COLS];
        pivot_row(u->f, q, j, row);
        for (int c = 0; c < TILE_COLS; c++) *to++ = real_part(row[c]);
        for (int c = 0; SPX_COMPLEX && c < TILE_COLS; c++) *to++ = imaginary_part(row[c]);
    }
}

ALWAYS_INLINE void update_tile(int vecs, int cols, int64_t depth, const real *a, const real *b,
                               scalar *c, int64_t stride)
{
    vec sum[TILE_COLS][TILE_VECS] = {0};
    for (int64_t q = 0; q < depth; q++, a += (ptrdiff_t)TILE_VECS * VEC_LANES, b += TILE_COLS) {
        UNROLLED
        for (int j = 0; j < TILE_COLS; j++) {
            UNROLLED
            for (ptrdiff_t v = 0; v < vecs; v++)
                sum[j][v] += vec_load((const scalar *)(a + v * VEC_LANES)) * b[j];
        }
    }
    UNROLLED
    for (int j = 0; j < TILE_COLS; j++, c += stride) {
        if (j >= cols) continue;
        UNROLLED
        for (ptrdiff_t v = 0; v < vecs; v++)
            vec_store(vec_load(c + v * VEC_SCALARS) - sum[j][v], c + v * VEC_SCALARS);
    }
}

/* Rows [first, end) of the columns from j. A triangle skips the vectors above its diagonal. */
static void update_strip(const update *u, int32_t first, int32_t end, int32_t j, const real *a,
                         const real *b)
{
    const int64_t depth = (int64_t)(u->pivots.end - u->pivots.begin) * REALS_PER_SCALAR;
    const int64_t stride = u->f->stride;
    const int cols = (int)spx_min(TILE_COLS, u->cols.end - j);
    const int32_t wanted = u->f->kind == SPX_GENERAL ? first : whole_vectors(j);
    for (int32_t top = first; top < end; top += TILE_ROWS, a += depth * TILE_VECS * VEC_LANES) {
        const int32_t from = top > wanted ? top : wanted;
        const int64_t rows = spx_min(top + TILE_ROWS, end) - from;
        if (rows <= 0) continue;
        const real *l = a + (ptrdiff_t)(from - top) * REALS_PER_SCALAR;
        scalar *c = column(u->f, j) + from;
        if (rows > TILE_ROWS - VEC_SCALARS)
            update_tile(TILE_VECS, cols, depth, l, b, c, stride);
        else if (rows > VEC_SCALARS)
            update_tile(2, cols, depth, l, b, c, stride);
        else
            update_tile(1, cols, depth, l, b, c, stride);
    }
}

static void update_part(void *data, spx_part part)
{
    const update *u = data;
    const int64_t tile = (int64_t)(u->pivots.end - u->pivots.begin) * REALS_PER_SCALAR * TILE_COLS;
    real *a = u->f->pack + part.index * spx_front_pack_size(u->f->stride);
    const int32_t top = whole_vectors(u->rows.begin);
    for (int32_t first = top; first < u->rows.end; first += BLOCK_ROWS) {
        const int32_t end = (int32_t)spx_min(first + BLOCK_ROWS, u->rows.end);
        real *b = a + (ptrdiff_t)SPX_FRONT_DEPTH * SPX_FRONT_ROWS;
        pack_rows(u, first, end, a);
        for (int32_t run = u->cols.begin + part.index * RUN_COLS; run < u->cols.end;
             run += part.count * RUN_COLS)
            for (int32_t j = run; j < run + RUN_COLS && j < u->cols.end;
                 j += TILE_COLS, b += tile) {
                if (first == top) pack_columns(u, j, b);
                update_strip(u, first, end, j, a, b);
            }
    }
}

static sprax_status update_block(const spx_front *f, range rows, range cols, range pivots)
{
    const double worth_sharing = 2e5, worth_polling = 1e7; /* multiplications */
    if (rows.begin >= rows.end || cols.begin >= cols.end) return SPRAX_OK;
    for (int32_t q = pivots.begin; q < pivots.end; q += BLOCK_DEPTH) {
        update u = {f, rows, cols, {q, (int32_t)spx_min(q + BLOCK_DEPTH, pivots.end)}};
        const double work = (double)(rows.end - rows.begin) * (cols.end - cols.begin) *
                            (u.pivots.end - q) * REALS_PER_SCALAR;
        if (f->parts > 1 && work > worth_sharing)
            spx_parallel_for(f->parts, f->parts, update_part, &u);
        else
            update_part(&u, (spx_part){.count = 1});
        if (work > worth_polling) SPX_TRY(spx_poll_interrupt());
    }
    return SPRAX_OK;
}
