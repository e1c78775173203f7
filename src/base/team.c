/* The pool's threads start at first need and then stay. Each waits at its own post, spinning for a
 * moment and then asleep. Work that its thread has not taken up by the time the caller is free, the
 * caller does itself: so a thread that is slow to wake, or that never starts, holds nothing up. */
#include "base/team.h"
#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

/* A millisecond or two, as in libgomp: longer than the gaps between a program's products. */
enum { SPINS = 1 << 22 };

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
    for (int spin = 0; spin < SPINS; spin++)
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
    for (int member = 1; member < hired; member++) work_if_offered(&posts[member]);
    for (int member = 1; member < hired; member++) {
        await(&posts[member], FREE);
        sum += posts[member].result;
    }
    if (has_pool) pthread_mutex_unlock(&in_use);
    return sum;
}

double spx_team_run(int members, spx_team_task task, const void *data)
{
#ifdef SPX_HAVE_OPENMP
    double sum = 0;
#pragma omp parallel for num_threads(members) schedule(static, 1) reduction(+ : sum)
    for (int member = 0; member < members; member++) sum += task(data, member, members);
    return sum;
#else
    return spx_pool_run(members, task, data);
#endif
}
