/* Finding out which MPI a process runs under, and loading that family's adapter. */
#include "base/options.h"
#include "base/status.h"
#include "comm/comm.h"
#include "runtime/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const char open_mpi[] = "openmpi", mpich[] = "mpich";

/* What launchers tell their processes. Slurm's serves either family. */
static const struct {
    const char *size_variable, *family;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", open_mpi}, {"PMI_SIZE", mpich}, {"SLURM_STEP_NUM_TASKS", NULL}};

/* The family of the MPI library that is loaded, or NULL. Python loads one out of dlsym's sight. */
static const char *loaded_family(void)
{
    static const char *const files[] = {NULL, "libmpi.so.40", "libmpich.so.12", "libmpi.so.12"};
    const char *family = NULL;
    for (size_t f = 0; f < sizeof files / sizeof *files && !family; f++) {
        void *library = dlopen(files[f], RTLD_LAZY | RTLD_NOLOAD);
        if (!library) continue;
        if (dlsym(library, "MPI_Init"))
            family = dlsym(library, "ompi_mpi_comm_world") ? open_mpi : mpich;
        dlclose(library);
    }
    return family;
}

static sprax_status open_adapter(const char *family, const int *handle,
                                 const sprax_options *options, sprax_comm **comm)
{
    const char *needs = strcmp(family, open_mpi) == 0 ? "libopenmpi-dev" : "libmpich-dev";
    void *symbol = NULL;
    const sprax_status status =
        spx_library_symbol(&(spx_library){family, needs, SPRAX_ERROR_RANKS, .global = true},
                           "sprax_mpi_open", &symbol);
    if (status != SPRAX_OK) return spx_fail_within(status, "cannot run under MPI");
    const sprax_adapter_request request = {
        SPRAX_VERSION, spx_option_is(options, SPX_OPTION_TRANSPORT, "one-sided"), sprax_fail,
        sprax_packet_merge};
    sprax_transport transport;
    SPX_TRY(((sprax_adapter_entry *)symbol)(&request, handle, &transport));
    return sprax_comm_from_transport(&transport, comm);
}

/* How many processes a launcher started, or 0. */
static long find_launcher(const char **family)
{
    long launched = 0;
    for (size_t l = 0; l < sizeof launchers / sizeof *launchers && !launched; l++) {
        const char *size = getenv(launchers[l].size_variable);
        launched = size ? strtol(size, NULL, 10) : 0;
        *family = launchers[l].family;
        if (!*family && launched == 1) launched = 0; /* a shell within a Slurm job, say */
    }
    return launched;
}

const char *spx_mpi_family(const sprax_options *options)
{
    const char *family = loaded_family();
    if (!family && spx_option_is(options, SPX_OPTION_MPI, open_mpi)) family = open_mpi;
    if (!family && spx_option_is(options, SPX_OPTION_MPI, mpich)) family = mpich;
    if (!family) find_launcher(&family);
    return family;
}

static sprax_status join_world(const sprax_options *options, sprax_comm **comm)
{
    const char *family = NULL;
    const long launched = find_launcher(&family);
    const bool named = !spx_option_is(options, SPX_OPTION_MPI, "auto");
    if (named ? spx_option_is(options, SPX_OPTION_MPI, "off") : launched == 0) {
        *comm = spx_comm_retain(sprax_comm_self());
        return SPRAX_OK;
    }
    family = spx_mpi_family(options);
    if (!family) family = spx_library_exists(open_mpi) ? open_mpi : mpich;
    SPX_TRY(open_adapter(family, NULL, options, comm));
    if (sprax_comm_size(*comm) > 1 || launched <= 1) return SPRAX_OK;
    sprax_comm_destroy(comm);
    return sprax_fail(SPRAX_ERROR_RANKS,
                      "%ld processes were launched, but to %s each is alone: use that MPI's own "
                      "mpiexec, or set mpi=off to run separate copies",
                      launched, family);
}

static sprax_status duplicate(int handle, const sprax_options *options, sprax_comm **comm)
{
    const char *family = loaded_family();
    if (family) return open_adapter(family, &handle, options, comm);
    return sprax_fail(SPRAX_ERROR_RANKS, "this process has loaded no MPI library");
}

static sprax_status create(const int *handle, const sprax_options *given, sprax_comm **comm)
{
    if (!comm) return spx_fail_null("comm");
    *comm = NULL;
    sprax_options *options = NULL;
    sprax_status status = sprax_options_create(given, &options);
    if (status == SPRAX_OK)
        status = handle ? duplicate(*handle, options, comm) : join_world(options, comm);
    sprax_options_destroy(&options);
    return status;
}

sprax_status sprax_comm_world(const sprax_options *options, sprax_comm **comm)
{
    return create(NULL, options, comm);
}

sprax_status sprax_comm_from_handle(int handle, const sprax_options *options, sprax_comm **comm)
{
    return create(&handle, options, comm);
}
