/* What the MPI adapter's files share. */
#ifndef SPX_MPI_ADAPTER_H
#define SPX_MPI_ADAPTER_H

#include <mpi.h>
#include <sprax/transport.h>

/* MPI counts in ints, so longer messages go in pieces. */
enum { PIECE_BYTES = 1 << 30, ALARM_TAG = 0 };

typedef struct {
    /* Collective calls; channels and alarms; sums that are under way. */
    MPI_Comm all, channels, sums;
    int rank, size;
    bool on_one_node;
    int end_key; /* of the attribute that tells of MPI's end */
    MPI_Datatype packet_type;
    MPI_Op packet_op;
    MPI_Request *requests; /* two a rank, for `deliver` and then for alarms */

    MPI_Request listening, summing;
    bool alarmed, has_alarmed;
    sprax_packet sum;
    int64_t sums_started;

    /* Messages on `channels` so far, by rank; and room for a third such list. */
    int64_t *sent, *received, *expected;
    int next_tag;
    struct message_channel *message_channels;
    struct arenas *arenas; /* of the one-sided transport */
} adapter;

extern sprax_adapter_request spx_core;

/* Turns an MPI error code into a status and a message. */
sprax_status spx_mpi_status(int code);

#define MPI_TRY(call)                                                                              \
    do {                                                                                           \
        const int code_ = (call);                                                                  \
        if (code_ != MPI_SUCCESS) return spx_mpi_status(code_);                                    \
    } while (0)

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const sprax_status status_ = (call);                                                       \
        if (status_ != SPRAX_OK) return status_;                                                   \
    } while (0)

static inline int piece_at(int64_t bytes, int64_t at)
{
    return (int)(bytes - at < PIECE_BYTES ? bytes - at : PIECE_BYTES);
}

/* Whether MPI has ended, after which its objects are gone and no call may be made. */
bool spx_mpi_ended(void);

/* collectives.c */
void spx_use_collectives(sprax_transport *transport);

/* windows.c. A window is locked for all its life; `base` is the address of a pointer. */
sprax_status spx_window_allocate(const adapter *mpi, int64_t bytes, const char *purpose, void *base,
                                 MPI_Win *window);
void spx_window_free(MPI_Win window);
void spx_use_windows(sprax_transport *transport);

/* alarm.c */
sprax_status spx_listen(adapter *mpi);
sprax_status spx_stop_listening(adapter *mpi);
sprax_status spx_raise_alarm(void *self);
sprax_status spx_poll_alarm(adapter *mpi);
sprax_status spx_wait_for_all(int count, MPI_Request *requests);
/* Waits for the request, unless an alarm has come or comes first. */
sprax_status spx_wait_unless_alarmed(adapter *mpi, MPI_Request *request);
/* Takes in every message that was sent and not received, ends any sum, and listens again. */
sprax_status spx_drain(adapter *mpi);

/* two_sided.c and one_sided.c */
void spx_use_two_sided(sprax_transport *transport);
sprax_status spx_use_one_sided(sprax_transport *transport);
void spx_free_arenas(adapter *mpi);

#endif
