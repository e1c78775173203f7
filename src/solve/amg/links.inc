/* For coarsening_kernels.inc: how strongly rows, or nodes, link to their neighbours. */

/* A row whose other entries add up to less than this share of its diagonal is solved by the
 * smoother alone. */
static const real negligible = (real)0.1;

typedef uint8_t bytes __attribute__((vector_size(VEC_LANES)));

/* By way of halves, or GCC would take the lanes one by one. */
ALWAYS_INLINE bytes low_bytes(vec_mask v)
{
    typedef uint16_t halves __attribute__((vector_size(2 * VEC_LANES)));
    return __builtin_convertvector(__builtin_convertvector(v, halves), bytes);
}

/* Some neighbouring entries of a row. */
typedef struct {
    vec link;     /* negative for an entry with the diagonal's sign; 0 for the diagonal itself */
    vec tempered; /* likewise */
    vec_mask much_stiffer;
} links;

/* A neighbour's diagonal tempers its link by at most a factor of 2: a soft node must still follow a
 * stiff one, and a Dirichlet row's tiny diagonal must not outshine the other links. */
ALWAYS_INLINE links links_at(const int32_t *col, const scalar *value, int64_t count, int64_t i,
                             scalar turn, const float *scale)
{
#define COLUMN(l) col[l]
#define LINK(l) real_part(times(turn, value[l]))
#define SCALE(l) scale[col[l]]
    const vec_mask linked =
        (lane_number < (int32_t)count) & ((vec_mask){EACH_LANE(COLUMN)} != (int32_t)i);
    const vec link =
        where(linked, SPX_COMPLEX ? (vec){EACH_LANE(LINK)} : real_part(turn) * vec_load(value));
    if (!scale) return (links){link, link, {0}};
    const vec other = {EACH_LANE(SCALE)}, own = all(scale[i]);
    return (links){link, link * each_larger(own / 2, -each_larger(-other, -2 * own)),
                   other < own / 4};
}

/* The same for entries from k on, reading nothing past the matrix's last. */
ALWAYS_INLINE links load_links(const sprax_csr a, int64_t k, int64_t i, scalar turn,
                               const float *scale)
{
    const int64_t count = spx_min(a.start[i + 1] - k, VEC_LANES);
    const scalar *value = (const scalar *)a.value + k;
    if (k + VEC_LANES <= a.start[a.rows]) return links_at(a.col + k, value, count, i, turn, scale);
    int32_t last_cols[VEC_LANES] = {0};
    scalar last_values[VEC_LANES] = {0};
    memcpy(last_cols, a.col + k, (size_t)count * sizeof *last_cols);
    memcpy(last_values, value, (size_t)count * sizeof *last_values);
    return links_at(last_cols, last_values, count, i, turn, scale);
}

/* Stretched elements have links across the stiff direction that mean nothing, since entries of the
 * other sign cancel them. So a strong link must also outweigh those, up to a little over half the
 * strongest. It may write anything between the row's end and `limit`. */
ALWAYS_INLINE void weigh_row(const sprax_csr a, int64_t i, scalar turn, const float *scale,
                             real threshold, int64_t limit, uint8_t *restrict strength)
{

    enum { KEPT = 16 };
    const int64_t first = a.start[i], end = a.start[i + 1];
    links kept[KEPT];
    vec most = {0}, against = {0}, total = {0};
    for (uint64_t k = first, v = 0; (int64_t)k < end; k += VEC_LANES, v++) {
        const links some = kept[v % KEPT] = load_links(a, k, i, turn, scale);
        total += where(some.link > 0, some.link);
        most = each_larger(most, some.tempered);
        against = each_larger(against, -some.tempered);
    }
    const real strongest = largest_lane(most);
    const real unit = sum_of_lanes(total) > negligible && strongest > 0 ? 255 / strongest : 0;
    const real cancelled = (real)1.1 * unit * largest_lane(against), cap = 140;
    const real least = larger(255 * threshold, cancelled < cap ? cancelled : cap);
    for (int64_t k = first, v = 0; k < end; k += VEC_LANES, v++) {
        const links some =
            end - first <= KEPT * VEC_LANES ? kept[v] : load_links(a, k, i, turn, scale);
        const vec weight = unit * some.tempered;
        const vec_mask whole = __builtin_convertvector(where(weight >= least, weight), vec_mask);
        const vec_mask one_way = some.much_stiffer & (whole > 0);
        const bytes packed = low_bytes((whole & ~one_way) | (SPX_ONE_WAY & one_way));
        if (k + VEC_LANES <= limit)
            memcpy(strength + k, &packed, sizeof packed);
        else
            for (int l = 0; l < limit - k; l++) strength[k + l] = packed[l];
    }
}

static void weigh_links(const sprax_csr *matrix, int64_t begin, int64_t end, const void *d,
                        const float *scale, double threshold, uint8_t *strength)
{
    const sprax_csr a = *matrix;

    for (int64_t i = begin; i < end; i++)
        weigh_row(a, i, d ? -((const scalar *)d)[i] : 1, d ? scale : NULL, (real)threshold,
                  a.start[end], strength);
}

typedef struct {
    float squares; /* of the scaled entries; not 0 once the block is listed */
    float pull;    /* minus its trace, with each row over its diagonal */
} block_sums;

/* Lists the nodes that `rows` twin rows from i on reach, and adds to the sums of their blocks. */
ALWAYS_INLINE int64_t add_to_blocks(const spx_node_view view, const sprax_csr a, int64_t i,
                                    int rows, int32_t *list, int64_t count, block_sums *sums)
{
    const scalar *value = a.value, *d = view.inverse_diagonal;
    const int64_t first = a.start[i], end = a.start[i + 1], component = i % view.size;
    for (int64_t k = first; k < end; k++) {
        const uint32_t other = (uint32_t)a.col[k] / (uint32_t)view.size;
        const int64_t on_trace = a.col[k] - (int64_t)other * view.size - component;
        real squares = FLT_MIN, pull = 0;
        for (int c = 0; c < rows; c++) {
            const scalar entry = value[k + c * (end - first)];
            squares += squared_magnitude(entry * view.scale[i + c] * view.scale[a.col[k]]);
            if (c == on_trace) pull = -real_part(times(d[i + c], entry));
        }
        list[count] = (int32_t)other;
        count += sums[other].squares == 0;
        sums[other].squares += (float)squares;
        sums[other].pull += (float)pull;
    }
    return count;
}

static void node_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *out)
{
    const spx_node_view *view = data;
    const sprax_csr a = *view->a;
    const int size = view->size;
    block_sums *sums = spx_row_buffer_scratch(out, a.cols / size, sizeof *sums);
    for (int64_t node = begin; node < end && out->status == SPRAX_OK; node++) {
        if (!spx_row_buffer_reserve(out, a.start[(node + 1) * size] - a.start[node * size] + 1))
            return;
        int32_t *list = out->col + out->count;
        int64_t count = 0;
        sums[node].squares = 1; /* so that it is never listed */
        for (int64_t i = node * size, end_row = i + size, rows; i < end_row; i += rows) {
            rows = i + 3 <= end_row && spx_rows_are_twins(&a, i, 3) ? 3 : 1;
            count = rows == 3 ? add_to_blocks(*view, a, i, 3, list, count, sums)
                              : add_to_blocks(*view, a, i, 1, list, count, sums);
        }
        for (int64_t k = 0; k < count; k++) {
            const block_sums block = sums[list[k]];
            ((float *)out->value)[out->count + k] =
                (view->signs && block.pull < 0 ? -1.0F : 1.0F) * sqrtf(block.squares);
            sums[list[k]] = (block_sums){0, 0};
        }
        sums[node] = (block_sums){0, 0};
        out->end[node] = out->count += count;
    }
}
