/* Communicators. Every sum over a vector passes through its communicator, so code written on
 * vectors is the same on one process and on many. On one rank all of this costs next to nothing.
 *
 * Failures need no care between ranks: return them, with SPX_TRY as anywhere. The failed rank
 * reaches spx_collective_end, and the next collective call of each other rank then fails with its
 * status and message, so that they unwind too. Three rules keep that true:
 *
 *   - A public collective call is bracketed by spx_collective_begin and spx_collective_end.
 *   - A failure that is caught, to try something else, must be every rank's:
 *         SPX_TRY(spx_comm_check(comm));
 *         status = spx_comm_agree(comm, attempt());
 *     unless the attempt and its fallback make no collective call.
 *   - Whatever decides which collective calls follow is the same on all ranks: never a local count,
 *     a clock or free memory, unless it is reduced first. */
#ifndef SPX_COMM_COMM_H
#define SPX_COMM_COMM_H

#include <sprax/transport.h>

struct sprax_comm {
    int rank, size;
    sprax_transport transport; /* its functions are called only where size > 1 */
    struct spx_comm_state *state;
};

/* Another reference, for sprax_comm_destroy. */
sprax_comm *spx_comm_retain(const sprax_comm *comm);

/* They nest, and only the outermost end communicates: it returns every rank's status. */
void spx_collective_begin(const sprax_comm *comm);
sprax_status spx_collective_end(const sprax_comm *comm, sprax_status status);

/* A barrier, which fails if any rank has. */
sprax_status spx_comm_check(const sprax_comm *comm);

/* Every rank's status and message, at any depth. Afterwards the ranks may go on. */
sprax_status spx_comm_agree(const sprax_comm *comm, sprax_status status);

/* Reductions in place, with the same bits on every rank. A NaN wins a maximum or minimum. */
sprax_status spx_comm_reduce(const sprax_comm *comm, sprax_reduction how, int count,
                             long double *values);
sprax_status spx_comm_sum(const sprax_comm *comm, int count, sprax_scalar *values);
sprax_status spx_comm_reduce_integers(const sprax_comm *comm, sprax_reduction how, int count,
                                      int64_t *values);
sprax_status spx_comm_any(const sprax_comm *comm, bool *flag);
sprax_status spx_comm_all(const sprax_comm *comm, bool *flag);

/* A sum of at most SPRAX_PACKET_VALUES values, under way while the caller works. One at a time,
 * each finished into the same values unless a failure ends it. Any collective call may come
 * between. */
sprax_status spx_comm_start_sum(const sprax_comm *comm, int count, const long double *values);
sprax_status spx_comm_finish_sum(const sprax_comm *comm, long double *values);

sprax_status spx_comm_broadcast(const sprax_comm *comm, int root, int64_t bytes, void *values);

/* Items in order of rank: those of rank r are [start[r], start[r + 1]). */
typedef struct {
    int64_t count;
    int64_t *start;
    void *items;
} spx_parcels;

void spx_parcels_free(spx_parcels *parcels);

/* Sends items [start[r], start[r + 1]) to each rank r. `received` is all zeros on failure. */
sprax_status spx_comm_all_to_all(const sprax_comm *comm, size_t item_size, const int64_t *start,
                                 const void *items, spx_parcels *received);

/* Sends item k to rank to[k], or nowhere if that is negative. Each sender's order is kept. */
sprax_status spx_comm_route(const sprax_comm *comm, size_t item_size, int64_t count, const int *to,
                            const void *items, spx_parcels *received);

/* Every rank's items, on `root` or for SPX_EVERY_RANK on all. The others receive none. */
enum { SPX_EVERY_RANK = -1 };
sprax_status spx_comm_gather(const sprax_comm *comm, int root, size_t item_size, int64_t count,
                             const void *items, spx_parcels *received);

/* The sums of `count` over the ranks before this one, and over all. */
sprax_status spx_count_shares(const sprax_comm *comm, int64_t count, int64_t *before, int64_t *all);

/* The MPI family that is loaded, or else named by the option `mpi` or the launcher; or NULL. */
const char *spx_mpi_family(const sprax_options *options);

/* For code that calls the transport itself. The failure that is being unwound, if any: nothing may
 * be sent or awaited while there is one. And the failure that an alarm announced. */
sprax_status spx_comm_standing(const sprax_comm *comm);
sprax_status spx_comm_answer_alarm(const sprax_comm *comm);

#endif
