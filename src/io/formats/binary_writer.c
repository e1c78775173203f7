/* The arrays of binary files, piece by piece. */
#include "base/scalar.h"
#include "base/status.h"
#include "io/stream/binary.h"
#include "io/writing.h"

static spx_encoding encoding_for(const spx_piece *piece)
{
    return *(const spx_encoding *)piece->data;
}

sprax_status spx_put_values(const spx_sink *sink, const spx_piece *piece)
{
    const sprax_csr *a = piece->writing->sparse;
    const spx_dense *x = piece->writing->dense;
    const sprax_type type = a ? a->type : x->type;
    const int64_t begin = a ? a->start[piece->begin] : piece->begin;
    const int64_t count = (a ? a->start[piece->end] : piece->end) - begin;
    if (count == 0) return SPRAX_OK;
    return spx_put_encoded(sink, spx_encoding_of(type),
                           spx_element(type, a ? a->value : x->value, begin),
                           count * (sprax_type_is_complex(type) ? 2 : 1), encoding_for(piece));
}

sprax_status spx_put_indices(const spx_sink *sink, const spx_piece *piece)
{
    const sprax_csr *a = piece->writing->sparse;
    const int64_t begin = a->start[piece->begin], count = a->start[piece->end] - begin;
    return count == 0 ? SPRAX_OK
                      : spx_put_encoded(sink, spx_integer_encoding(4), a->col + begin, count,
                                        encoding_for(piece));
}

static sprax_status put_counts(const spx_sink *sink, const spx_piece *piece, bool cumulative)
{
    enum { RUN = 1024 };
    const int64_t *start = piece->writing->sparse->start;
    const int64_t origin = start[piece->begin] - piece->entries_before;
    for (int64_t first = piece->begin; first < piece->end; first += RUN) {
        int64_t counts[RUN];
        const int64_t rows = spx_min(RUN, piece->end - first);
        for (int64_t i = 0; i < rows; i++)
            counts[i] = start[first + i + 1] - (cumulative ? origin : start[first + i]);
        SPX_TRY(spx_put_encoded(sink, spx_integer_encoding(8), counts, rows, encoding_for(piece)));
    }
    return SPRAX_OK;
}

sprax_status spx_put_lengths(const spx_sink *sink, const spx_piece *piece)
{
    return put_counts(sink, piece, false);
}

sprax_status spx_put_ends(const spx_sink *sink, const spx_piece *piece)
{
    return put_counts(sink, piece, true);
}
