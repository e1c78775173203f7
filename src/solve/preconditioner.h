/* Preconditioners by name, as operators. Each is a sprax_preconditioner table (sprax/plugin.h). */
#ifndef SPX_SOLVE_PRECONDITIONER_H
#define SPX_SOLVE_PRECONDITIONER_H

#include "base/registry.h"
#include "linalg/matrix.h"

/* The built-in ones: one line each in preconditioners.def. */
#define PRECONDITIONER(table) extern const sprax_preconditioner table;
#include "solve/preconditioners.def"
#undef PRECONDITIONER

spx_registry *spx_preconditioners(void);

/* The operator that applies it. It keeps `problem->a` alive, and has its own copy of the options.
 * On a shared matrix it is collective, and a failure may be one rank's alone. */
sprax_status spx_preconditioner_create(const sprax_preconditioner *kind,
                                       const sprax_problem *problem, sprax_matrix **m);

/* The same for a matrix that follows the one `earlier` was made for, perhaps with another size.
 * `earlier` may be NULL, or any other preconditioner. */
sprax_status spx_preconditioner_create_after(const sprax_preconditioner *kind,
                                             const sprax_matrix *earlier,
                                             const sprax_problem *problem, sprax_matrix **m);

/* The same with `make` in place of the table's `create`. If it leaves *self NULL, so is *m. */
typedef sprax_status (*spx_preconditioner_maker)(const sprax_problem *problem, void *data,
                                                 void **self);
sprax_status spx_preconditioner_wrap(const sprax_preconditioner *kind, const sprax_problem *problem,
                                     spx_preconditioner_maker make, void *data, sprax_matrix **m);

/* The table and the state behind such an operator; both NULL for any other matrix. */
void *spx_preconditioner_self(const sprax_matrix *m, const sprax_preconditioner **kind);

/* Follows new values on the same pattern, by the table's `refresh` or else afresh. After a failure
 * `m` can only be destroyed. */
sprax_status spx_preconditioner_refresh(sprax_matrix *m, const sprax_problem *problem);

/* Whether the matrix that it was built on owns its arrays and has not been updated since: only
 * then may it serve on after the caller has moved to another matrix. */
bool spx_preconditioner_outlives_caller(const sprax_matrix *m);

/* One line on what was built. */
void spx_preconditioner_describe(const sprax_matrix *m, char *line, size_t size);

#endif
