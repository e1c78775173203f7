/* The pool's threads start at first need and then stay. Each waits at its own post, spinning for a
 * moment and then asleep. Work that its thread has not taken up by the time the caller is free, the
 * caller does itself: so a thread that is slow to wake, or that never starts, holds nothing up. */
#include "base/team.h"
#include "base/clock.h"
#include "base/granted.h"
#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

/* A millisecond or two, as in libgomp: longer than the gaps between a program's products. */
enum { SPINS = 1 << 22 };

/* ThreadSanitizer finds a race only between parts that different threads have run. */
#ifdef __SANITIZE_THREAD__
static const bool hands_over = true;
#else
static const bool hands_over = false;
#endif

enum { FREE, OFFERED, TAKEN };

typedef struct {
    _Alignas(64) atomic_int state;
    atomic_int sleepers;
    pthread_cond_t changed;
    spx_team_task task;
    const void *data;
    int member, members;
    double result;
} post;

static pthread_mutex_t in_use = PTHREAD_MUTEX_INITIALIZER, bedroom = PTHREAD_MUTEX_INITIALIZER;
static post posts[SPX_MAX_THREADS]; /* by member */
static int staffed = 1;

static void await(post *p, int state)
{
    for (int spin = 0; spin < SPINS && !hands_over; spin++)
        if (p->state == state) return;
    pthread_mutex_lock(&bedroom);
    p->sleepers++;
    while (p->state != state) pthread_cond_wait(&p->changed, &bedroom);
    p->sleepers--;
    pthread_mutex_unlock(&bedroom);
}

static void announce(post *p, int state)
{
    p->state = state;
    if (p->sleepers == 0) return;
    pthread_mutex_lock(&bedroom);
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&bedroom);
}

static void work_if_offered(post *p)
{
    int expected = OFFERED;
    if (!atomic_compare_exchange_strong(&p->state, &expected, TAKEN)) return;
    p->result = p->task(p->data, p->member, p->members);
    announce(p, FREE);
}

static void *serve(void *own)
{
    for (;;) {
        await(own, OFFERED);
        work_if_offered(own);
    }
    return NULL;
}

/* Returns how many of the members have a thread, the caller included. */
static int hire(int members)
{
    for (; staffed < members; staffed++) {
        post *p = &posts[staffed];
        pthread_t thread;
        if (pthread_cond_init(&p->changed, NULL) != 0) return staffed;
        if (pthread_create(&thread, NULL, serve, p) != 0) {
            pthread_cond_destroy(&p->changed);
            return staffed;
        }
        pthread_detach(thread);
    }
    return members;
}

/* The pool serves one caller at a time. Any other works alone. */
double spx_pool_run(int members, spx_team_task task, const void *data)
{
    const bool has_pool = pthread_mutex_trylock(&in_use) == 0;
    const int hired = has_pool ? hire(members) : 1;
    for (int member = 1; member < hired; member++) {
        post *p = &posts[member];
        p->task = task, p->data = data, p->member = member, p->members = members;
        announce(p, OFFERED);
    }
    double sum = task(data, 0, members);
    for (int member = hired; member < members; member++) sum += task(data, member, members);
    for (int member = 1; member < hired && !hands_over; member++) work_if_offered(&posts[member]);
    for (int member = 1; member < hired; member++) {
        await(&posts[member], FREE);
        sum += posts[member].result;
    }
    if (has_pool) pthread_mutex_unlock(&in_use);
    return sum;
}

static void *pass_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* How many of that many further threads can exist at once. */
static int startable(int wanted)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_t trial[2 * SPX_MAX_THREADS];
    int started = 0;
    pthread_mutex_lock(&gate);
    while (started < wanted && pthread_create(&trial[started], NULL, pass_gate, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++) pthread_join(trial[i], NULL);
    pthread_mutex_destroy(&gate);
    return started;
}

/* It takes half of what can be started: that leaves room for data, and for trial threads that the
 * system still counts. libgomp lets threads go when a team shrinks, and their room may be taken. */
int spx_team_affordable(int threads)
{
    static _Thread_local struct {
        int last, helpers; /* the size last asked for; the further threads known to start */
        double refused_until;
    } own;
    const int wanted = threads - 1;
    if (wanted < own.helpers && threads != own.last && spx_address_space_is_capped())
        own.helpers = wanted;
    own.last = threads;
    if (wanted > own.helpers && spx_seconds() >= own.refused_until) {
        own.helpers += startable(2 * (wanted - own.helpers)) / 2;
        if (own.helpers < wanted) own.refused_until = spx_seconds() + 10;
    }
    return wanted < own.helpers ? threads : own.helpers + 1;
}

double spx_team_run(int members, spx_team_task task, const void *data)
{
#ifdef SPX_HAVE_OPENMP
    double sum = 0;
#pragma omp parallel for num_threads(spx_team_affordable(members)) schedule(static, 1) reduction(+ : sum)
    for (int member = 0; member < members; member++) sum += task(data, member, members);
    return sum;
#else
    return spx_pool_run(members, task, data);
#endif
}
