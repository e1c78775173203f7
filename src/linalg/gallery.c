/* The public face of the gallery. */
#include "gallery/gallery.h"

#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"
#include "linalg/matrix.h"

sprax_status sprax_gallery(const char *spec, const sprax_options *options, sprax_matrix **a)
{
    if (!a) return spx_fail_null("a");
    *a = NULL;
    if (!spec) return spx_fail_null("spec");
    sprax_options *resolved = NULL;
    SPX_TRY(sprax_options_create(options, &resolved));

    const spx_scope outer = spx_scope_enter(resolved);
    sprax_csr csr = {0};
    sprax_status status = spx_gallery_generate(spec, spx_option_precision(resolved), &csr);
    if (status == SPRAX_OK) status = spx_matrix_adopt(&csr, resolved, a);
    spx_scope_leave(outer);
    sprax_options_destroy(&resolved);
    return status;
}

const sprax_gallery_info *sprax_gallery_at(int index)
{
    return spx_gallery_at(index);
}
