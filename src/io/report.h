/* Writing text that was built up in memory. */
#ifndef SPX_IO_REPORT_H
#define SPX_IO_REPORT_H

#include "base/text.h"

/* The file appears whole or not at all. The text is released in any case. */
sprax_status spx_report_write(spx_text *text, const char *path);

#endif
