/* The public face of the gallery. */
#include "gallery/gallery.h"

#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/matrix.h"

static sprax_status hand_over(spx_generated *made, sprax_matrix **a)
{
    if (!made->comm) return spx_matrix_adopt(&made->csr, made->options, a);
    sprax_arrays arrays = spx_csr_arrays(&made->csr);
    if (made->wide_col) {
        arrays.col = made->wide_col;
        arrays.col_type = SPRAX_INT64;
    }
    return sprax_matrix_from_local(&arrays, made->rows, NULL, made->options, a);
}

static sprax_status check_alike(const sprax_comm *comm, const char *spec,
                                const sprax_options *options)
{
    SPX_TRY(spx_ranks_check_text(comm, spec, "the matrix to generate"));
    return spx_ranks_check_options(comm, options);
}

static sprax_status generate(const sprax_comm *comm, const char *spec, const sprax_options *options,
                             sprax_matrix **a)
{
    if (!a) return spx_fail_null("a");
    *a = NULL;
    if (!spec) return spx_fail_null("spec");
    sprax_options *resolved = NULL;
    SPX_TRY(sprax_options_create(options, &resolved));

    const spx_scope outer = spx_scope_enter(resolved);
    spx_generated made = {.comm = comm, .options = resolved};
    sprax_status status = comm ? check_alike(comm, spec, resolved) : SPRAX_OK;
    if (status == SPRAX_OK)
        status = spx_gallery_generate_rows(spec, spx_option_precision(resolved), &made);
    if (status == SPRAX_OK) status = hand_over(&made, a);
    spx_generated_free(&made);
    spx_scope_leave(outer);
    sprax_options_destroy(&resolved);
    return status;
}

sprax_status sprax_gallery_shared(const sprax_comm *comm, const char *spec,
                                  const sprax_options *options, sprax_matrix **a)
{
    if (!comm) return generate(NULL, spec, options, a);
    spx_collective_begin(comm);
    return spx_matrix_made(comm, generate(comm, spec, options, a), a);
}

sprax_status sprax_gallery(const char *spec, const sprax_options *options, sprax_matrix **a)
{
    return generate(NULL, spec, options, a);
}

const sprax_gallery_info *sprax_gallery_at(int index)
{
    return spx_gallery_at(index);
}
