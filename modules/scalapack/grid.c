/* Process grids, and MPI for a process that has no use for it but ScaLAPACK. */
#include "scalapack.h"

#include <stdlib.h>
#include <unistd.h>

/* Open MPI keeps memory for good, from plug-ins that are gone when a suppression would name them.
 */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define NOT_OUR_LEAKS(statement) __lsan_disable(), statement, __lsan_enable()
#else
#define NOT_OUR_LEAKS(statement) statement
#endif

static bool has_ended(void)
{
    int ended = 0;
    MPI_Finalized(&ended);
    return ended;
}

static void end_mpi(void)
{
    if (!has_ended()) NOT_OUR_LEAKS(MPI_Finalize());
}

/* Without a launcher, Open MPI would start a daemon, listen on every network interface and take
 * over signals. It also leaves variables behind that would mislead a child's mpiexec, so the
 * environment is put back. */
static int start_alone(int *granted)
{
    static const char *const settings[][2] = {{"OMPI_MCA_ess_singleton_isolated", "1"},
                                              {"OMPI_MCA_btl", "self"},
                                              {"OMPI_MCA_pml", "ob1"},
                                              {"OMPI_MCA_opal_signal", ""}};
    static char **before;
    size_t count = 0;
    while (environ && environ[count]) count++;
    before = (char **)calloc(count + 1, sizeof *before);
    if (!before) return MPI_ERR_NO_MEM;
    for (size_t k = 0; k < count; k++) before[k] = environ[k];
    for (size_t k = 0; k < sizeof settings / sizeof *settings; k++)
        setenv(settings[k][0], settings[k][1], 0);
    const int code = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, granted);
    environ = before;
    return code;
}

static bool start_mpi(void)
{
    int granted = 0;
    const int code = getenv("PMIX_RANK") || getenv("PMI_RANK")
                         ? MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted)
                         : start_alone(&granted);
    return code == MPI_SUCCESS && atexit(end_mpi) == 0;
}

const char *spx_open_grid(const int *handle, const sprax_lu_layout *layout, int *grid)
{
    int started = 0;
    MPI_Initialized(&started);
    if (has_ended()) return "MPI has been finalised";
    if (!started) NOT_OUR_LEAKS(started = start_mpi());
    if (!started) return "MPI did not start";
    const int system = Csys2blacs_handle(handle ? MPI_Comm_f2c(*handle) : MPI_COMM_SELF);
    *grid = system;
    const char *order = layout->placement == SPRAX_ROW_WISE ? "Column-major" : "Row-major";
    Cblacs_gridinit(grid, order, layout->p, layout->q);
    Cfree_blacs_system_handle(system);
    return NULL;
}

void spx_close_grid(int grid)
{
    if (!has_ended()) Cblacs_gridexit(grid);
}
