/* Call paths. A loop may be safe, or worth replicating, on one path and not on another, so each
 * path has a number which the rewritten program passes along with the call. */
#ifndef SPRAX_CC_PATHS_H
#define SPRAX_CC_PATHS_H

#include "points_to.h"

/* Every way in which the function is called. Path 0, if there is one, has no known caller. */
list paths_of(function *f);

/* Makes `sprax_path` in the function hold the number of its path, and declares what that needs. */
void track_paths(function *f, text *preamble);

/* The statement or expression around this node, in the caller where there is none. */
node *enclosing(const node *n, const path **p);

/* Whether running this code may call the function, as far as we can see. */
bool may_call(node *n, function *f);

/* Whether code that we cannot see may call the function while it runs. */
bool is_reentrant(function *f);

const char *describe_path(const path *p);

#endif
