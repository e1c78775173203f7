/* The exchange plan: which of other ranks' items this rank reads, found once and used many times.
 * It serves halos, redistribution, multigrid and global arrays. Items are bytes of any one size.
 *
 * Every call but _destroy is collective, even on a rank that has nothing to send. */
#ifndef SPX_COMM_EXCHANGE_H
#define SPX_COMM_EXCHANGE_H

#include "comm/distribution.h"

typedef struct {
    sprax_distribution *owners;
    /* The items that are read, its *ghosts*: those of rank r are [from[r], from[r + 1]). */
    int64_t ghosts, *from;
    /* The local indices that others read: rank r reads those in sent[to[r]] to sent[to[r + 1]]. */
    int64_t sends, *to;
    int32_t *sent;
    struct spx_lane *lanes; /* buffers and a channel, for each direction and size of item */
} spx_exchange;

/* Sorts places and drops repeats, in place; *count becomes how many are left. Unless it is NULL,
 * slot[k] receives where the k-th place that was given now is. */
sprax_status spx_places_compact(int64_t *count, int64_t *places, int32_t *slot);

/* The places ascend and are distinct. They may include this rank's own. */
sprax_status spx_exchange_create(const sprax_distribution *owners, int64_t count,
                                 const int64_t *places, spx_exchange **plan);
/* The same plan with no buffers yet. It is not collective. */
sprax_status spx_exchange_copy(const spx_exchange *plan, spx_exchange **copy);
void spx_exchange_destroy(spx_exchange **handle);

/* Forward, owners' items become ghosts. Backward, the ghosts' values go to their owners. */
typedef enum { SPX_FORWARD, SPX_BACKWARD } spx_direction;

/* For repeated use, with work in between. Forward, `items` are this rank's own, and are copied at
 * once; `arrived` is the ghosts. Backward, `items` are ghosts, and arrived[k] belongs to sent[k].
 * `arrived` lasts until the next start. Finish whatever was started, even after a failure, and make
 * no other collective call in between but for other plans' starts and finishes. */
sprax_status spx_exchange_start(spx_exchange *plan, spx_direction way, size_t item_size,
                                const void *items);
sprax_status spx_exchange_finish(spx_exchange *plan, spx_direction way, size_t item_size,
                                 const void **arrived);

/* What a forward start sends: outgoing[k] = items[sent[k]]. It is not collective. */
void spx_exchange_pack(const spx_exchange *plan, size_t item_size, const void *items,
                       void *outgoing);

/* For callers that pack for themselves: the buffer that a start with NULL `items` sends. */
sprax_status spx_exchange_outbox(spx_exchange *plan, spx_direction way, size_t item_size,
                                 void **outgoing);

/* Gives the lane buffers of the caller's, such as pinned memory or a GPU's, before its first use.
 * They hold `sends` and `ghosts` items (backward, the reverse), and outlive the plan. */
sprax_status spx_exchange_use_buffers(spx_exchange *plan, spx_direction way, size_t item_size,
                                      void *outgoing, void *incoming, bool on_device);

/* For one use, as in a set-up: it keeps no buffers. */
sprax_status spx_exchange_fetch(const spx_exchange *plan, size_t item_size, const void *owned,
                                void *ghosts);
sprax_status spx_exchange_return(const spx_exchange *plan, size_t item_size, const void *ghosts,
                                 void *arrived);

/* A reusable move from one distribution to another of the same size. Either may be replicated. */
typedef struct spx_move spx_move;

sprax_status spx_move_create(const sprax_distribution *from, const sprax_distribution *to,
                             spx_move **move);
void spx_move_destroy(spx_move **move);

/* Forward from `from` to `to`; backward the reverse, unless one of them is replicated. */
sprax_status spx_move_items(const spx_move *move, spx_direction way, size_t item_size,
                            const void *source, void *target);

#endif
