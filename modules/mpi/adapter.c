/* The MPI adapter: starting MPI, and a duplicate of the caller's communicator as a transport. */
#include "adapter.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
static const char family[] = "openmpi";
#else
static const char family[] = "mpich";
#endif

sprax_adapter_request spx_core;

sprax_status spx_mpi_status(int code)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (code == MPI_SUCCESS) return SPRAX_OK;
    MPI_Error_string(code, text, &length);
    spx_core.fail(SPRAX_ERROR_RANKS, "MPI failed: %s", text);
    return SPRAX_ERROR_RANKS;
}

bool spx_mpi_ended(void)
{
    int ended = 0;
    MPI_Finalized(&ended);
    return ended;
}

static void end_mpi(void)
{
    if (!spx_mpi_ended()) MPI_Finalize();
}

static sprax_status find_communicator(const int *handle, MPI_Comm *given)
{
    int started = 0, granted = 0;
    MPI_Initialized(&started);
    if (spx_mpi_ended()) return spx_core.fail(SPRAX_ERROR_RANKS, "MPI has been finalised");
    if (!started && handle)
        return spx_core.fail(SPRAX_ERROR_RANKS,
                             "MPI is not initialised, or is not the %s that sprax was built on",
                             family);
    if (!started) {
        MPI_TRY(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted));
        if (atexit(end_mpi) != 0) return spx_core.fail(SPRAX_ERROR_MEMORY, "out of memory");
    }
    *given = handle ? MPI_Comm_f2c(*handle) : MPI_COMM_WORLD;
    int is_inter = 0;
    if (*given == MPI_COMM_NULL || !*given)
        return spx_core.fail(SPRAX_ERROR_INPUT, "the communicator is null");
    MPI_TRY(MPI_Comm_test_inter(*given, &is_inter));
    return is_inter ? spx_core.fail(SPRAX_ERROR_INPUT, "an intercommunicator cannot be used")
                    : SPRAX_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
static void merge_packets(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++) { /* MPI's own buffers need not be aligned */
        sprax_packet a, b;
        memcpy(&a, (char *)from + i * sizeof a, sizeof a);
        memcpy(&b, (char *)into + i * sizeof b, sizeof b);
        spx_core.merge(&a, &b);
        memcpy((char *)into + i * sizeof b, &b, sizeof b);
    }
}

/* Of the ranks on this machine, those that may run on the first CPU that this one may. */
static sprax_status count_cpu_sharers(MPI_Comm node, sprax_transport *transport)
{
    transport->cpu_sharers = transport->node_size;
#ifdef CPU_SETSIZE
    cpu_set_t own;
    int users[CPU_SETSIZE];
    CPU_ZERO(&own);
    (void)sched_getaffinity(0, sizeof own, &own);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) users[cpu] = CPU_ISSET(cpu, &own) != 0;
    MPI_TRY(MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, node));
    for (int cpu = CPU_SETSIZE - 1; cpu >= 0; cpu--)
        if (CPU_ISSET(cpu, &own)) transport->cpu_sharers = users[cpu];
#endif
    return SPRAX_OK;
}

static sprax_status look_at_machine(const adapter *mpi, sprax_transport *transport)
{
    MPI_Comm node;
    MPI_TRY(MPI_Comm_split_type(mpi->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    MPI_Comm_rank(node, &transport->node_rank);
    MPI_Comm_size(node, &transport->node_size);
    const sprax_status status = count_cpu_sharers(node, transport);
    MPI_Comm_free(&node);
    int (*takes_cuda)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    transport->reaches_device = takes_cuda && takes_cuda();
    return status;
}

/* A program may end MPI while it still holds handles, and no receive may be pending then. So this
 * deletes an attribute of MPI_COMM_SELF, which is the first thing that MPI_Finalize does. */
static int fall_silent(MPI_Comm alone, int key, void *self, void *unused)
{
    adapter *mpi = self;
    (void)alone, (void)key, (void)unused;
    (void)spx_stop_listening(mpi);
    if (mpi->packet_op != MPI_OP_NULL) MPI_Op_free(&mpi->packet_op);
    if (mpi->packet_type != MPI_DATATYPE_NULL) MPI_Type_free(&mpi->packet_type);
    return MPI_Comm_free_keyval(&mpi->end_key);
}

static void destroy(void *self)
{
    adapter *mpi = self;
    spx_free_arenas(mpi);
    if (!spx_mpi_ended()) {
        if (mpi->end_key != MPI_KEYVAL_INVALID) MPI_Comm_delete_attr(MPI_COMM_SELF, mpi->end_key);
        MPI_Comm *duplicates[] = {&mpi->sums, &mpi->channels, &mpi->all};
        for (int i = 0; i < 3; i++)
            if (*duplicates[i] != MPI_COMM_NULL) MPI_Comm_free(duplicates[i]);
    }
    free(mpi->requests);
    free(mpi->sent);
    free(mpi);
}

static sprax_status set_up(MPI_Comm given, bool one_sided, adapter *mpi, sprax_transport *transport)
{
    MPI_TRY(MPI_Comm_dup(given, &mpi->all));
    MPI_TRY(MPI_Comm_set_errhandler(mpi->all, MPI_ERRORS_RETURN));
    MPI_TRY(MPI_Comm_dup(mpi->all, &mpi->channels));
    MPI_TRY(MPI_Comm_dup(mpi->all, &mpi->sums));
    MPI_TRY(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, fall_silent, &mpi->end_key, NULL));
    MPI_TRY(MPI_Comm_set_attr(MPI_COMM_SELF, mpi->end_key, mpi));
    MPI_TRY(MPI_Type_contiguous(sizeof(sprax_packet), MPI_BYTE, &mpi->packet_type));
    MPI_TRY(MPI_Type_commit(&mpi->packet_type));
    MPI_TRY(MPI_Op_create(merge_packets, true, &mpi->packet_op));
    TRY(spx_listen(mpi));
    *transport = (sprax_transport){.rank = mpi->rank,
                                   .size = mpi->size,
                                   .handle = (int)MPI_Comm_c2f(mpi->all),
                                   .adapter = family,
                                   .self = mpi,
                                   .alarm = spx_raise_alarm,
                                   .destroy = destroy};
    TRY(look_at_machine(mpi, transport));
    mpi->on_one_node = transport->node_size == mpi->size;
    spx_use_collectives(transport);
    spx_use_windows(transport);
    int votes = one_sided;
    MPI_TRY(MPI_Allreduce(MPI_IN_PLACE, &votes, 1, MPI_INT, MPI_SUM, mpi->all));
    if (votes > 0 && votes < mpi->size)
        return spx_core.fail(SPRAX_ERROR_INPUT, "the ranks disagree on the option 'transport'");
    if (one_sided) return spx_use_one_sided(transport);
    spx_use_two_sided(transport);
    return SPRAX_OK;
}

SPRAX_API sprax_adapter_entry sprax_mpi_open;

sprax_status sprax_mpi_open(const sprax_adapter_request *request, const int *handle,
                            sprax_transport *transport)
{
    if (strcmp(request->version, SPRAX_VERSION) != 0)
        return request->fail(SPRAX_ERROR_RANKS, "the MPI adapter is from sprax %s, not %s",
                             SPRAX_VERSION, request->version);
    spx_core = *request;
    MPI_Comm given = MPI_COMM_NULL;
    TRY(find_communicator(handle, &given));
    adapter *mpi = malloc(sizeof *mpi);
    if (!mpi) return spx_core.fail(SPRAX_ERROR_MEMORY, "out of memory");
    *mpi = (adapter){MPI_COMM_NULL,
                     MPI_COMM_NULL,
                     MPI_COMM_NULL,
                     .end_key = MPI_KEYVAL_INVALID,
                     .packet_type = MPI_DATATYPE_NULL,
                     .packet_op = MPI_OP_NULL,
                     .listening = MPI_REQUEST_NULL,
                     .summing = MPI_REQUEST_NULL};
    MPI_Comm_rank(given, &mpi->rank);
    MPI_Comm_size(given, &mpi->size);
    mpi->requests = calloc(2 * (size_t)mpi->size, sizeof(MPI_Request));
    mpi->sent = calloc(3 * (size_t)mpi->size, sizeof *mpi->sent);
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (mpi->requests && mpi->sent) {
        mpi->received = mpi->sent + mpi->size;
        mpi->expected = mpi->received + mpi->size;
        status = set_up(given, request->one_sided, mpi, transport);
    } else {
        spx_core.fail(status, "out of memory");
    }
    if (status != SPRAX_OK) destroy(mpi);
    return status;
}
