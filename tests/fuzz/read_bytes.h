/* Any bytes must be read to a sound matrix or vector, or be refused with their name. */
#ifndef TESTS_FUZZ_READ_BYTES_H
#define TESTS_FUZZ_READ_BYTES_H

#include "base/options.h"
#include "base/scalar.h"
#include "io/formats/matlab_check.h"
#include "io/reading.h"

#include <stdlib.h>
#include <string.h>

/* In small pieces, as from a pipe. */
static sprax_status pull_bytes(void *origin, char *to, size_t room, size_t *got)
{
    spx_span *rest = origin;
    *got = (size_t)spx_min(spx_min((int64_t)room, 257), rest->end - rest->begin);
    memcpy(to, rest->begin, *got);
    rest->begin += *got;
    return SPRAX_OK;
}

static bool is_sound(const sprax_csr *a)
{
    bool sound = a->start[0] == 0;
    for (int64_t i = 0; i < a->rows; i++) {
        sound &= a->start[i] <= a->start[i + 1];
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            sound &= a->col[k] > (k > a->start[i] ? a->col[k - 1] : -1) && a->col[k] < a->cols;
    }
    return sound;
}

static bool reads_or_refuses(spx_span bytes, spx_wanted wanted, const char *settings)
{
    sprax_options *options = NULL;
    if (sprax_options_create(NULL, &options) || sprax_options_parse(options, settings)) abort();
    spx_source source = spx_source_from("input", pull_bytes, &bytes, -1);
    if (wanted == SPX_WANT_MATRIX) /* as from a file */
        source = spx_source_unpacked(&source, bytes.begin, bytes.end - bytes.begin);
    spx_reading reading = {.options = options,
                           .real = spx_option_precision(options),
                           .wanted = wanted,
                           .wants_rhs = true};
    sprax_status status = spx_read_any(&source, &reading);
    if (status == SPRAX_OK) status = spx_reading_convert(&source, &reading);
    bool good = status == SPRAX_ERROR_MEMORY || strncmp(sprax_last_error(), "input", 5) == 0;
    if (status == SPRAX_OK)
        good = reading.sparse.start ? is_sound(&reading.sparse) : reading.dense.value != NULL;
    spx_reading_clear(&reading);
    spx_source_close(&source);
    sprax_options_destroy(&options);
    return good;
}

static bool survives(const char *bytes, size_t count)
{
    const spx_span span = {bytes, bytes + count};
    spx_source whole = spx_source_from("input", NULL, NULL, 0);
    whole.at = (char *)bytes;
    whole.end = (char *)span.end;
    whole.ended = true;
    spx_matlab_inflated inflated = {0};
    spx_check_matlab(&whole, &inflated); /* the fuzzer has no matio, and would not get here */
    spx_matlab_inflated_free(&inflated);
    return reads_or_refuses(span, SPX_WANT_EITHER, "") &&
           reads_or_refuses(span, SPX_WANT_VECTOR, "precision=single") &&
           reads_or_refuses(span, SPX_WANT_MATRIX,
                            "precision=extended index_base=1 edges=undirected edge_weights=off");
}

#endif
