/* Loading plug-ins. */
#ifndef SPX_RUNTIME_PLUGINS_H
#define SPX_RUNTIME_PLUGINS_H

#include <sprax/options.h>

/* Loads those that the `plugins` option names. Call it before looking up a name from options. */
sprax_status spx_plugins_load(const sprax_options *options);

#endif
