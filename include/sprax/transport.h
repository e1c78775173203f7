/* For modules: the table behind a communicator. Programs need only ranks.h.
 *
 * A rank that fails cannot know which call the others are in. So every call that all ranks make,
 * but for a channel's, begins with a `merge` of packets, and the failed rank merges too. Those that
 * wait on a channel instead are woken by its `alarm`. Then all of them `recover`. */
#ifndef SPRAX_TRANSPORT_H
#define SPRAX_TRANSPORT_H

#include <sprax/ranks.h>

enum { SPRAX_PACKET_VALUES = 8 };

typedef struct {
    int32_t failed; /* the first rank that has failed, or INT32_MAX */
    int32_t failures;
    int32_t how, count; /* a sprax_reduction of that many values */
    long double value[SPRAX_PACKET_VALUES];
} sprax_packet;

/* Commutative, to the last bit. */
SPRAX_API void sprax_packet_merge(const sprax_packet *from, sprax_packet *into);

/* A stretch of a buffer that goes to, or comes from, another rank. */
typedef struct {
    int rank;
    int64_t offset, bytes;
} sprax_span;

/* Messages of fixed sizes that are exchanged again and again. The spans ascend by rank, and all of
 * this outlives the channel. */
typedef struct {
    int sends, receives;
    const sprax_span *send, *receive;
    const void *outgoing;
    void *incoming;
    bool on_device; /* both buffers are a GPU's: only where `reaches_device` */
} sprax_messages;

typedef struct {
    const char *name;
    int rank, size;
    int node_rank, node_size; /* among the ranks of this machine */
    int cpu_sharers;          /* the ranks that may run on this one's CPUs, itself included */
    bool reaches_device;      /* it can send from CUDA memory */
    int handle;          /* the Fortran handle of its MPI communicator, where it has an adapter */
    const char *adapter; /* the MPI library's family, as in the adapter's file name, or "" */
    void *self;

    /* Leaves the merger of all ranks' packets in each. */
    sprax_status (*merge)(void *self, sprax_packet *packet);
    /* The same in two halves, which wait as a channel does. It never meets a `merge`. */
    sprax_status (*start_merge)(void *self, const sprax_packet *packet);
    sprax_status (*finish_merge)(void *self, sprax_packet *packet, bool *alarmed);

    sprax_status (*sum)(void *self, int count, long double *values);
    sprax_status (*broadcast)(void *self, int root, int64_t bytes, void *values);
    /* Tells rank r the number told[r], and hears one from each. */
    sprax_status (*tell_each)(void *self, const int64_t *told, int64_t *heard);
    /* Exchanges these messages once. */
    sprax_status (*deliver)(void *self, const sprax_messages *messages);

    /* `prepare` is this rank's own work, and `connect` that of all together. Closing is local. */
    sprax_status (*prepare_channel)(void *self, const sprax_messages *messages, void **channel);
    sprax_status (*connect_channel)(void *self, void *channel);
    sprax_status (*start)(void *self, void *channel);
    /* Waits until both buffers are the caller's again, or else sets *alarmed. */
    sprax_status (*finish)(void *self, void *channel, bool *alarmed);
    void (*close_channel)(void *self, void *channel);

    /* Memory that other ranks read without its owner's help. All ranks open and close a window
     * together. Before the barrier that lets others read, the owner calls `publish_window`. */
    sprax_status (*open_window)(void *self, int64_t bytes, void **base, void **window);
    sprax_status (*publish_window)(void *self, void *window);
    sprax_status (*read_window)(void *self, void *window, sprax_span from, void *into);
    void (*close_window)(void *self, void *window);

    sprax_status (*alarm)(void *self);
    /* Ends every channel's transfers and forgets the alarms. */
    sprax_status (*recover)(void *self);

    void (*destroy)(void *self);
} sprax_transport;

/* Copies the table. It takes over `self` even on failure. */
SPRAX_API sprax_status sprax_comm_from_transport(const sprax_transport *transport,
                                                 sprax_comm **comm);
SPRAX_API const sprax_transport *sprax_comm_transport(const sprax_comm *comm);

/* An MPI adapter links neither libsprax nor another adapter. It exports sprax_mpi_open, which fills
 * in a table for the communicator with this Fortran handle, or for NULL starts MPI and takes all
 * ranks. */
typedef struct {
    const char *version;
    bool one_sided;
    sprax_status (*fail)(sprax_status status, const char *format, ...);
    void (*merge)(const sprax_packet *from, sprax_packet *into);
} sprax_adapter_request;

typedef sprax_status sprax_adapter_entry(const sprax_adapter_request *request, const int *handle,
                                         sprax_transport *transport);

#endif
