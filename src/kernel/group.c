#include "kernel/group.h"
#include "base/scope.h"

const void *spx_kernels(const spx_kernel_group *group, sprax_type type)
{
    spx_isa isa = spx_active_isa();
    while (isa > SPX_ISA_PORTABLE && !group->instance[type][isa]) isa--;
    return group->instance[type][isa];
}
