/* Products, on the layouts that src/format/device/ builds. Each row is ended by one thread, which
 * adds its terms in a fixed order, so there are no atomic sums. */

FUNCTION int32_t column_at(const spx_arguments *a, bool is_wide, spx_columns columns, int64_t k)
{
    GLOBAL const uint16_t *index = ARRAY(uint16_t, a->index) + columns.at;
    return is_wide ? STREAMED((GLOBAL const int32_t *)index + k)
                   : columns.base + STREAMED(index + k);
}

/* CSR and COO */

FUNCTION scalar tile_term(const spx_arguments *a, spx_device_tile tile, bool is_wide, int k)
{
    return times(STREAMED(ARRAY(scalar, a->value) + tile.first + k),
                 ARRAY(scalar, a->x)[column_at(a, is_wide, tile.columns, k)]);
}

/* This thread's share of one long row, or of a piece of it. */
FUNCTION scalar long_share(const spx_arguments *a, spx_device_tile tile)
{
    scalar sum = zero();
    if (tile.in_pieces) {
        for (int k = THREAD; k < tile.columns.count; k += SPX_GROUP)
            sum = plus(sum, ARRAY(scalar, a->carry)[tile.first + k]);
    } else if (tile.columns.base < 0) {
        UNROLL_4
        for (int k = THREAD; k < tile.columns.count; k += SPX_GROUP)
            sum = plus(sum, tile_term(a, tile, true, k));
    } else {
        UNROLL_4
        for (int k = THREAD; k < tile.columns.count; k += SPX_GROUP)
            sum = plus(sum, tile_term(a, tile, false, k));
    }
    return sum;
}

/* Before `tiles`: a group sums one piece of a row that is too long for one group. */
KERNEL(pieces)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    const scalar mine = long_share(&a, ARRAY(spx_device_tile, a.head)[GROUP]);
    const wide sum = group_merge(false, widen(mine), room);
    if (THREAD == 0) ARRAY(scalar, a.carry)[GROUP] = narrow(sum);
}

/* Threads past the end take the last entry again, so that no branch parts the loads. */
FUNCTION void multiply_tile(const spx_arguments *a, spx_device_tile tile, bool is_wide,
                            LOCAL scalar *term)
{
    scalar mine[SPX_TILE / SPX_GROUP];
    for (int j = 0; j < SPX_TILE / SPX_GROUP; j++)
        mine[j] = tile_term(a, tile, is_wide, min(j * SPX_GROUP + THREAD, tile.columns.count - 1));
    for (int j = 0; j < SPX_TILE / SPX_GROUP; j++) term[j * SPX_GROUP + THREAD] = mine[j];
}

/* Where the tile's first `rows` rows end. COO has to search the entries' rows for it. */
FUNCTION int end_of_rows(const spx_arguments *a, spx_device_tile tile, int rows)
{
    if (rows == 0) return 0;
    if (tile.rows == 1) return SPX_GROUP; /* the threads' shares */
    if (a->end) return ARRAY(uint16_t, a->end)[(int64_t)tile.row + rows - 1];
    int low = 0, high = tile.columns.count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (ARRAY(uint8_t, a->row)[tile.first + middle] < rows)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* CSR-Adaptive (Greathouse and Daga 2014): a group multiplies a tile's entries into shared memory
 * with adjacent loads, whatever rows they are in, and then a thread adds up each row. We also sum
 * the terms in chunks first, so that a long row among short ones holds up no group. */
KERNEL(tiles)
{
    enum { CHUNK = 16 };
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    SHARED scalar term[SPX_TILE], chunk[SPX_TILE / CHUNK];
    const spx_device_tile tile = ARRAY(spx_device_tile, a.head)[GROUP];
    const bool has_row = THREAD < tile.rows;
    const int first = has_row ? end_of_rows(&a, tile, THREAD) : 0;
    const int last = has_row ? end_of_rows(&a, tile, THREAD + 1) : 0;
    const int terms = tile.rows == 1 ? SPX_GROUP : tile.columns.count;
    if (tile.rows == 1)
        term[THREAD] = long_share(&a, tile);
    else if (terms > 0 && tile.columns.base < 0)
        multiply_tile(&a, tile, true, term);
    else if (terms > 0)
        multiply_tile(&a, tile, false, term);
    BARRIER();

    if (THREAD < terms / CHUNK) {
        scalar sum = zero(); /* each thread starts in another bank */
        for (int k = 0; k < CHUNK; k++)
            sum = plus(sum, term[THREAD * CHUNK + (THREAD + k) % CHUNK]);
        chunk[THREAD] = sum;
    }
    BARRIER();

    ending e = begin(&a);
    scalar sum = zero();
    int k = first;
    for (; k < last && k % CHUNK != 0; k++) sum = plus(sum, term[k]);
    for (; k + CHUNK <= last; k += CHUNK) sum = plus(sum, chunk[k / CHUNK]);
    for (; k < last; k++) sum = plus(sum, term[k]);
    if (has_row) finish(&a, &e, (int64_t)tile.row + THREAD, sum);
    store_partial(&a, e.sum, room);
}

/* ELL, SELL and blocks */

/* One lane's row of a slice. A step holds a column for each node, and `width` values for each lane.
 * `is_wide` and `width` are constants, so that the loop has no branch inside. */
FUNCTION scalar walk_slice(const spx_arguments *a, spx_device_slice slice, bool is_wide, int height,
                           int width, int lane)
{
    const int nodes = SPX_WARP / height, lanes = nodes * height;
    GLOBAL const scalar *value = ARRAY(scalar, a->value) + slice.first + lane;
    scalar sum = zero();
    UNROLL_4
    for (int64_t s = 0; s < slice.columns.count; s++) {
        GLOBAL const scalar *x =
            ARRAY(scalar, a->x) + column_at(a, is_wide, slice.columns, s * nodes + lane / height);
        for (int c = 0; c < width; c++)
            sum = add_if_present(sum, STREAMED(value + (s * width + c) * lanes), x[c]);
    }
    return sum;
}

FUNCTION scalar slice_row(const spx_arguments *a, spx_device_slice slice, int height, int width,
                          int lane)
{
    return slice.columns.base < 0 ? walk_slice(a, slice, true, height, width, lane)
                                  : walk_slice(a, slice, false, height, width, lane);
}

FUNCTION scalar block_row(const spx_arguments *a, spx_device_slice slice, int lane)
{
    switch (a->is.width) {
    case 2:
        return slice_row(a, slice, a->is.height, 2, lane);
    case 3:
        return slice_row(a, slice, a->is.height, 3, lane);
    case 4:
        return slice_row(a, slice, a->is.height, 4, lane);
    case 5:
        return slice_row(a, slice, a->is.height, 5, lane);
    default:
        return slice_row(a, slice, a->is.height, SPX_WIDEST_BLOCK, lane);
    }
}

/* A group takes a window of nodes, and each of its warps a slice. */
FUNCTION wide slice_windows(const spx_arguments *a, bool in_blocks)
{
    const int height = in_blocks ? a->is.height : 1;
    const int nodes = SPX_WARP / height, lane = THREAD % SPX_WARP, warp = THREAD / SPX_WARP;
    const int warps = SPX_GROUP / SPX_WARP;
    ending e = begin(a);
    for (int64_t window = GROUP; lane < nodes * height; window += GROUPS) {
        const int64_t first = window * warps * nodes, place = first + warp * nodes + lane / height;
        if (place * height >= a->is.n) break;
        const spx_device_slice slice = ARRAY(spx_device_slice, a->head)[window * warps + warp];
        const int64_t node = a->row ? first + ARRAY(uint8_t, a->row)[place] : place;
        finish(a, &e, node * height + lane % height,
               in_blocks ? block_row(a, slice, lane) : slice_row(a, slice, 1, 1, lane));
    }
    return e.sum;
}

KERNEL(slices)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    store_partial(&a, slice_windows(&a, false), room);
}

KERNEL(blocks)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    store_partial(&a, slice_windows(&a, true), room);
}

/* The host's layouts: see kernel/classic_kernels.h and kernel/diagonal_kernels.h */

KERNEL(jagged)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    GLOBAL const int64_t *start = ARRAY(int64_t, a.head);
    ending e = begin(&a);
    FOR_MY_ITEMS (place, a.is.n) {
        scalar sum = zero();
        for (int64_t k = 0; k < a.is.count && start[k] + place < start[k + 1]; k++) {
            const int32_t col = STREAMED(ARRAY(int32_t, a.index) + start[k] + place);
            sum = plus(sum, times(STREAMED(ARRAY(scalar, a.value) + start[k] + place),
                                  ARRAY(scalar, a.x)[col]));
        }
        finish(&a, &e, ARRAY(int32_t, a.row)[place], sum);
    }
    store_partial(&a, e.sum, room);
}

/* Outside the matrix it loads element 0 and drops it, so that no branch parts the loads. */
KERNEL(diagonals)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    ending e = begin(&a);
    FOR_MY_ITEMS (i, a.is.n) {
        scalar sum = zero();
        UNROLL_4
        for (int64_t d = 0; d < a.is.count; d++) {
            const int64_t col = i + ARRAY(int32_t, a.index)[d], at = ARRAY(int64_t, a.head)[d] + i;
            const bool is_inside = col >= 0 && col < a.is.cols;
            const scalar value = ARRAY(scalar, a.value)[is_inside ? at : 0];
            const scalar with_term = add_if_present(
                sum, a.is.is_conjugating && d < a.is.mirrored ? conjugate(value) : value,
                ARRAY(scalar, a.x)[is_inside ? col : 0]);
            sum = is_inside ? with_term : sum;
        }
        finish(&a, &e, i, sum);
    }
    store_partial(&a, e.sum, room);
}

/* A warp takes a row. */
KERNEL(dense)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    SHARED scalar share[SPX_GROUP];
    const int64_t i = (GROUP * SPX_GROUP + THREAD) / SPX_WARP;
    scalar sum = zero();
    UNROLL_4
    for (int64_t j = THREAD % SPX_WARP; j < (i < a.is.n ? a.is.cols : 0); j += SPX_WARP)
        sum = add_if_present(sum, STREAMED(ARRAY(scalar, a.value) + i * a.is.cols + j),
                             ARRAY(scalar, a.x)[j]);
    share[THREAD] = sum;
    BARRIER();
    ending e = begin(&a);
    if (THREAD % SPX_WARP == 0 && i < a.is.n) {
        for (int k = 1; k < SPX_WARP; k++) sum = plus(sum, share[THREAD + k]);
        finish(&a, &e, i, sum);
    }
    store_partial(&a, e.sum, room);
}

/* The dictionary of repeated rows. Neighbouring rows are mostly of one kind, so a warp reads each
 * term once, from the cache. */
KERNEL(dictionary)
{
    const spx_arguments a = ARGUMENTS;
    SHARED wide room[SPX_GROUP];
    ending e = begin(&a);
    FOR_MY_ITEMS (i, a.is.n) {
        const int32_t kind =
            a.is.kind_bytes == 1 ? ARRAY(uint8_t, a.row)[i] : ARRAY(int32_t, a.row)[i];
        const int64_t first = ARRAY(int64_t, a.head)[kind];
        const int terms = (int)(ARRAY(int64_t, a.head)[kind + 1] - first);
        GLOBAL const scalar *value = ARRAY(scalar, a.value) + first, *x = ARRAY(scalar, a.x) + i;
        GLOBAL const int32_t *offset = ARRAY(int32_t, a.index) + first;
        scalar sum = zero();
        UNROLL_4
        for (int k = 0; k < terms; k++) sum = plus(sum, times(value[k], x[offset[k]]));
        finish(&a, &e, i, sum);
    }
    store_partial(&a, e.sum, room);
}
