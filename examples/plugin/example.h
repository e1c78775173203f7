/* An example plug-in, with one of each thing that can be plugged in. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <sprax/plugin.h>

extern const sprax_format example_pairs;
extern const sprax_method example_minimal_residual;
extern const sprax_preconditioner example_neumann;

sprax_status example_register_kernels(void);

#endif
