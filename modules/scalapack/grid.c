/* Process grids, and MPI for a process that has no use for it but ScaLAPACK. */
#include "scalapack.h"

#include <stdlib.h>

static bool has_ended(void)
{
    int ended = 0;
    MPI_Finalized(&ended);
    return ended;
}

static void end_mpi(void)
{
    if (!has_ended()) MPI_Finalize();
}

/* Without a launcher, Open MPI would start a daemon and listen on every network interface. */
static bool start_mpi(void)
{
    static const char *const alone[][2] = {{"OMPI_MCA_ess_singleton_isolated", "1"},
                                           {"OMPI_MCA_btl", "self"},
                                           {"OMPI_MCA_pml", "ob1"}};
    enum { SETTINGS = sizeof alone / sizeof *alone };
    const bool launched = getenv("PMIX_RANK") || getenv("PMI_RANK");
    bool added[SETTINGS];
    int granted = 0;
    for (int k = 0; k < SETTINGS; k++)
        added[k] = !launched && !getenv(alone[k][0]) && setenv(alone[k][0], alone[k][1], 0) == 0;
    const int code = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted);
    for (int k = 0; k < SETTINGS; k++)
        if (added[k]) unsetenv(alone[k][0]);
    return code == MPI_SUCCESS && atexit(end_mpi) == 0;
}

const char *spx_open_grid(int handle, const sprax_lu_layout *layout, int *grid)
{
    int started = 0;
    MPI_Initialized(&started);
    if (has_ended()) return "MPI has been finalised";
    if (!started && !start_mpi()) return "MPI did not start";
    const int system = Csys2blacs_handle(handle < 0 ? MPI_COMM_SELF : MPI_Comm_f2c(handle));
    *grid = system;
    Cblacs_gridinit(grid, layout->placement == SPRAX_ROW_WISE ? "Column-major" : "Row-major",
                    layout->p, layout->q);
    Cfree_blacs_system_handle(system);
    return NULL;
}

void spx_close_grid(int grid)
{
    if (!has_ended()) Cblacs_gridexit(grid);
}
