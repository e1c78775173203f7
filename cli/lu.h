/* What the actions of `sprax lu` share. */
#ifndef CLI_LU_H
#define CLI_LU_H

#include "cli.h"

/* clang-format off */
#define CLI_LU_CHOICE_FLAGS \
    {"block", "NB", "The block size. By default the best one.", 0}, \
    {"grid", "PxQ", "The grid of ranks. By default the best one.", 0}, \
    {"model", "NAME", "refined (the default), paper, or a baseline: guide or lawn43.", 0}
#define CLI_LU_NODE_FLAGS \
    {"per-node", "R", "The ranks of a node, whose messages to each other count as free.", 0}, \
    {"placement", "HOW", "Whether a node's ranks take consecutive rows or columns.", 0}, \
    {"profile", "FILE", "The model's parameters: by default ~/.config/sprax/lu-profile.json.", 0}
/* clang-format on */

/* Sets the option lu_NAME for each such flag. */
sprax_status cli_lu_take_flags(const cli_call *call);

/* Members of an open object. */
void cli_lu_json_layout(const sprax_lu_layout *layout);

extern const cli_command cli_lu_solve;

#endif
