#include "io/report.h"

#include "base/status.h"

#include <sprax/io.h>

sprax_status spx_report_write(spx_text *text, const char *path)
{
    char *finished = NULL;
    SPX_TRY(spx_text_finish(text, &finished));
    const sprax_status status = sprax_text_write(finished, path);
    sprax_text_destroy(&finished);
    return status;
}
