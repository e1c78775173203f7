/* Plans as files. One holds a format's name and no data, so that the worst a stale or forged plan
 * can do is to choose a slow format. */
#ifndef SPX_TUNE_SAVED_PLAN_H
#define SPX_TUNE_SAVED_PLAN_H

#include "base/text.h"
#include "format/formats.h"

void spx_saved_plan_render(const sprax_csr *a, const char *format, spx_text *json);

/* The format that the file names, if the plan is sound and was made for this pattern. */
sprax_status spx_saved_plan_read(const sprax_csr *a, const char *path,
                                 char format[SPX_FORMAT_NAME_ROOM]);

#endif
