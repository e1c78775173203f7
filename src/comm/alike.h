/* Refusing ranks that differ in an argument which all must give alike. They would otherwise wait
 * for each other for ever, or mix the parts of different problems. Each is one reduction, and
 * `what` completes the message "the ranks disagree on". */
#ifndef SPX_COMM_ALIKE_H
#define SPX_COMM_ALIKE_H

#include "comm/comm.h"

sprax_status spx_ranks_check_alike(const sprax_comm *comm, int64_t value, const char *what);
sprax_status spx_ranks_check_bytes(const sprax_comm *comm, size_t count, const void *bytes,
                                   const char *what);
sprax_status spx_ranks_check_text(const sprax_comm *comm, const char *text, const char *what);

/* All but those that say how one rank does its own work, such as `threads` and `format`. Inner
 * options are left to the solver that takes them. */
sprax_status spx_ranks_check_options(const sprax_comm *comm, const sprax_options *options);

#endif
