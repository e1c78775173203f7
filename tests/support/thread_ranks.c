/* A transport between threads of one process. Its ranks sleep while they wait, so many of them are
 * cheap on few cores, and the sanitizers see every one. */
#include "support/ranks.h"

#include <pthread.h>
#include <sprax/transport.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 64, SUM_TAG = -1 };

typedef struct letter {
    struct letter *next;
    int from, tag;
    char bytes[];
} letter;

typedef struct {
    int size;
    pthread_barrier_t barrier;
    pthread_mutex_t lock;
    pthread_cond_t posted[MOST_RANKS];
    letter *mailbox[MOST_RANKS];
    const void *shown[MOST_RANKS];
    bool alarmed;
    void (*work)(const sprax_comm *comm, void *data);
    void *data;
} team;

typedef struct {
    team *team;
    int rank, tags;
} member;

typedef struct {
    const sprax_messages *messages;
    int tag;
} channel;

/* Every rank may read what the others show, until it meets them again. */
static const void *const *show(const member *m, const void *own)
{
    m->team->shown[m->rank] = own;
    pthread_barrier_wait(&m->team->barrier);
    return m->team->shown;
}

static sprax_status meet(const member *m)
{
    pthread_barrier_wait(&m->team->barrier);
    return SPRAX_OK;
}

static void post(const member *m, int to, int tag, const void *bytes, int64_t count)
{
    letter *l = malloc(sizeof *l + (size_t)count), **last = &m->team->mailbox[to];
    *l = (letter){NULL, m->rank, tag};
    memcpy(l->bytes, bytes, (size_t)count);
    pthread_mutex_lock(&m->team->lock);
    while (*last) last = &(*last)->next;
    *last = l;
    pthread_cond_signal(&m->team->posted[to]);
    pthread_mutex_unlock(&m->team->lock);
}

/* False where an alarm came instead. */
static bool collect(const member *m, int from, int tag, void *bytes, int64_t count)
{
    team *t = m->team;
    letter *l = NULL;
    pthread_mutex_lock(&t->lock);
    for (;;) {
        letter **link = &t->mailbox[m->rank];
        while (*link && ((*link)->from != from || (*link)->tag != tag)) link = &(*link)->next;
        l = *link;
        if (l) *link = l->next;
        if (l || t->alarmed) break;
        pthread_cond_wait(&t->posted[m->rank], &t->lock);
    }
    pthread_mutex_unlock(&t->lock);
    if (!l) return false;
    memcpy(bytes, l->bytes, (size_t)count);
    free(l);
    return true;
}

static sprax_status merge(void *self, sprax_packet *packet)
{
    const member *m = self;
    const sprax_packet own = *packet, *const *all = (const sprax_packet *const *)show(m, &own);
    *packet = *all[0];
    for (int r = 1; r < m->team->size; r++) sprax_packet_merge(all[r], packet);
    for (int r = 0; r < m->team->size && packet->failures == 0; r++)
        if (all[r]->how != own.how || all[r]->count != own.count)
            fail_msg("ranks %d and %d are in different collective calls", m->rank, r);
    return meet(m);
}

static sprax_status start_merge(void *self, const sprax_packet *packet)
{
    const member *m = self;
    for (int r = 0; r < m->team->size; r++) post(m, r, SUM_TAG, packet, sizeof *packet);
    return SPRAX_OK;
}

static sprax_status finish_merge(void *self, sprax_packet *packet, bool *alarmed)
{
    const member *m = self;
    *alarmed = !collect(m, 0, SUM_TAG, packet, sizeof *packet);
    for (int r = 1; r < m->team->size && !*alarmed; r++) {
        sprax_packet next;
        *alarmed = !collect(m, r, SUM_TAG, &next, sizeof next);
        if (!*alarmed) sprax_packet_merge(&next, packet);
    }
    return SPRAX_OK;
}

static sprax_status sum(void *self, int count, long double *values)
{
    const member *m = self;
    const long double *const *all = (const long double *const *)show(m, values);
    long double *total = calloc((size_t)count, sizeof *total);
    for (int r = 0; r < m->team->size; r++)
        for (int i = 0; i < count; i++) total[i] += all[r][i];
    meet(m);
    memcpy(values, total, (size_t)count * sizeof *total);
    free(total);
    return SPRAX_OK;
}

static sprax_status broadcast(void *self, int root, int64_t bytes, void *values)
{
    const member *m = self;
    const void *const *all = show(m, values);
    if (m->rank != root && bytes > 0) memcpy(values, all[root], (size_t)bytes);
    return meet(m);
}

static sprax_status tell_each(void *self, const int64_t *told, int64_t *heard)
{
    const member *m = self;
    const int64_t *const *all = (const int64_t *const *)show(m, told);
    for (int r = 0; r < m->team->size; r++) heard[r] = all[r][m->rank];
    return meet(m);
}

static sprax_status deliver(void *self, const sprax_messages *own)
{
    const member *m = self;
    const sprax_messages *const *all = (const sprax_messages *const *)show(m, own);
    for (const sprax_span *in = own->receive; in < own->receive + own->receives; in++) {
        const sprax_span *out = all[in->rank]->send;
        while (out->rank != m->rank) out++;
        assert_int_equal(out->bytes, in->bytes);
        memcpy((char *)own->incoming + in->offset,
               (const char *)all[in->rank]->outgoing + out->offset, (size_t)in->bytes);
    }
    return meet(m);
}

static sprax_status prepare_channel(void *self, const sprax_messages *messages, void **made)
{
    (void)self;
    channel *c = *made = malloc(sizeof *c);
    *c = (channel){messages, 0};
    return SPRAX_OK;
}

static sprax_status connect_channel(void *self, void *own)
{
    ((channel *)own)->tag = ((member *)self)->tags++;
    return SPRAX_OK;
}

static sprax_status start(void *self, void *own)
{
    const channel *c = own;
    const sprax_messages *m = c->messages;
    for (const sprax_span *s = m->send; s < m->send + m->sends; s++)
        post(self, s->rank, c->tag, (const char *)m->outgoing + s->offset, s->bytes);
    return SPRAX_OK;
}

static sprax_status finish(void *self, void *own, bool *alarmed)
{
    const channel *c = own;
    const sprax_messages *m = c->messages;
    *alarmed = false;
    for (const sprax_span *s = m->receive; s < m->receive + m->receives && !*alarmed; s++)
        *alarmed = !collect(self, s->rank, c->tag, (char *)m->incoming + s->offset, s->bytes);
    return SPRAX_OK;
}

static void close_channel(void *self, void *own)
{
    (void)self;
    free(own);
}

static sprax_status set_alarm(team *t, bool alarmed)
{
    pthread_mutex_lock(&t->lock);
    t->alarmed = alarmed;
    for (int r = 0; r < t->size; r++) pthread_cond_signal(&t->posted[r]);
    pthread_mutex_unlock(&t->lock);
    return SPRAX_OK;
}

/* A window is the list of every rank's memory. */
static sprax_status open_window(void *self, int64_t bytes, void **base, void **window)
{
    const member *m = self;
    const size_t size = (size_t)m->team->size * sizeof *base;
    *base = calloc((size_t)bytes + 1, 1);
    *window = memcpy(malloc(size), show(m, *base), size);
    return meet(m);
}

static sprax_status publish_window(void *self, void *window)
{
    (void)self, (void)window;
    return SPRAX_OK;
}

static sprax_status read_window(void *self, void *window, sprax_span from, void *into)
{
    (void)self;
    memcpy(into, ((char **)window)[from.rank] + from.offset, (size_t)from.bytes);
    return SPRAX_OK;
}

static void close_window(void *self, void *window)
{
    meet(self);
    free(((void **)window)[((member *)self)->rank]);
    free(window);
}

static sprax_status raise_alarm(void *self)
{
    return set_alarm(((member *)self)->team, true);
}

static sprax_status recover(void *self)
{
    const member *m = self;
    for (letter **first = &m->team->mailbox[m->rank]; *first;) {
        letter *l = *first;
        *first = l->next;
        free(l);
    }
    set_alarm(m->team, false);
    return meet(m);
}

static void destroy(void *self)
{
    ((member *)self)->team = NULL;
}

static void *run_member(void *self)
{
    member *m = self;
    const team *t = m->team;
    const sprax_transport transport = {.name = "threads",
                                       .rank = m->rank,
                                       .size = t->size,
                                       .node_rank = m->rank,
                                       .node_size = t->size,
                                       .cpu_sharers = t->size,
                                       .handle = -1,
                                       .adapter = "",
                                       .self = m,
                                       .merge = merge,
                                       .start_merge = start_merge,
                                       .finish_merge = finish_merge,
                                       .sum = sum,
                                       .broadcast = broadcast,
                                       .tell_each = tell_each,
                                       .deliver = deliver,
                                       .prepare_channel = prepare_channel,
                                       .connect_channel = connect_channel,
                                       .start = start,
                                       .finish = finish,
                                       .close_channel = close_channel,
                                       .open_window = open_window,
                                       .publish_window = publish_window,
                                       .read_window = read_window,
                                       .close_window = close_window,
                                       .alarm = raise_alarm,
                                       .recover = recover,
                                       .destroy = destroy};
    sprax_comm *comm = NULL;
    assert_ok(sprax_comm_from_transport(&transport, &comm));
    t->work(comm, t->data);
    sprax_comm_destroy(&comm);
    if (m->team)
        fail_msg("rank %d has not destroyed all that it made on its communicator", m->rank);
    return NULL;
}

void on_thread_ranks(int ranks, void (*work)(const sprax_comm *comm, void *data), void *data)
{
    team t = {.size = ranks, .lock = PTHREAD_MUTEX_INITIALIZER, .work = work, .data = data};
    member members[MOST_RANKS];
    pthread_t threads[MOST_RANKS];
    assert_in_range(ranks, 1, MOST_RANKS);
    setenv("CMOCKA_TEST_ABORT", "1", true); /* cmocka cannot unwind another thread */
    pthread_barrier_init(&t.barrier, NULL, (unsigned)ranks);
    for (int r = 0; r < ranks; r++) pthread_cond_init(&t.posted[r], NULL);
    for (int r = 0; r < ranks; r++) {
        members[r] = (member){&t, r, 0};
        assert_int_equal(pthread_create(&threads[r], NULL, run_member, &members[r]), 0);
    }
    for (int r = 0; r < ranks; r++) pthread_join(threads[r], NULL);
    for (int r = 0; r < ranks; r++) assert_null(t.mailbox[r]);
    pthread_barrier_destroy(&t.barrier);
}
