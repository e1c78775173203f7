/* Pictures, as SVG files. A file appears whole or not at all. `title` may be NULL. */
#ifndef SPRAX_PLOT_H
#define SPRAX_PLOT_H

#include <sprax/matrix.h>

/* Where the entries lie. Cells that cover many positions are shaded by how full they are. */
SPRAX_API sprax_status sprax_plot_pattern(const sprax_matrix *a, const char *title,
                                          const char *path);

/* Relative residual against iteration, as sprax_solver_history gives it. */
SPRAX_API sprax_status sprax_plot_convergence(const double *history, int64_t count,
                                              const char *title, const char *path);

#endif
