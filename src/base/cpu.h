/* What this processor and this process's limits allow. */
#ifndef SPX_BASE_CPU_H
#define SPX_BASE_CPU_H

#include <sprax/core.h>

/* A machine that runs one of these runs those before it. */
typedef enum { SPX_ISA_PORTABLE, SPX_ISA_AVX2, SPX_ISA_AVX512, SPX_ISA_COUNT } spx_isa;

spx_isa spx_best_isa(void);
const char *spx_isa_name(spx_isa isa);

/* The CPUs that control groups grant, rounded up; INT_MAX where they set no quota. */
int spx_cpu_quota(void);

/* OMP_NUM_THREADS if set; else the least of the affinity mask and the CPU quota. */
int spx_default_threads(void);

/* This many processes of one job run on the same CPUs, so the default is a share of them. */
void spx_share_cpus(int processes);

#endif
