/* The pool's threads start at first need and then stay. Each waits at its own post: spinning, then
 * yielding its core to whoever wants it, and then asleep. Work that its thread has not taken up by
 * the time the caller is free, the caller does itself: so a thread that is slow to wake, or that
 * never starts, holds nothing up. */
#include "base/thread_pool.h"
#include "base/clock.h"
#include "base/granted.h"
#include "base/scalar.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

#ifdef SPX_HAVE_OPENMP
#include <omp.h>
#endif

/* In seconds. The second is longer than the gaps between a program's products. */
static const double spinning = 3e-5, awake = 1e-3;

/* The seconds after a thread was refused in which no other is asked for. */
static const double between_tries = 10;

/* ThreadSanitizer finds a race only between parts that different threads have run. */
#ifdef __SANITIZE_THREAD__
static const bool hands_over = true;
#else
static const bool hands_over = false;
#endif

enum { FREE, OFFERED, TAKEN };

/* Moving a cache line between cores takes as long as a thousand entries of a product, so all that
 * passes between a caller and a member lies in one. Processors fetch lines in pairs. */
typedef struct {
    _Alignas(128) atomic_uchar state;
    atomic_uchar sleepers;
    short members;
    atomic_int callers_cpu;
    spx_loop loop;
    double begun, ended;
    _Alignas(128) pthread_mutex_t bedroom;
    pthread_cond_t changed;
} post;

static pthread_mutex_t in_use = PTHREAD_MUTEX_INITIALIZER;
static post posts[SPX_MAX_THREADS]; /* by member */
static int staffed = 1;
static bool passive;

static bool comes_soon(const post *p, int state)
{
    enum { LOOKS = 64 };
    for (double begun = 0;;) {
        for (int look = 0; look < LOOKS; look++) {
            if (p->state == state) return true;
#ifdef __x86_64__
            __builtin_ia32_pause();
#endif
        }
        const double now = spx_seconds();
        if (begun == 0) begun = now;
        if (passive || hands_over || now - begun > awake) return false;
        if (now - begun > spinning) sched_yield();
    }
}

static void await(post *p, int state)
{
    if (comes_soon(p, state)) return;
    pthread_mutex_lock(&p->bedroom);
    p->sleepers++;
    while (p->state != state) pthread_cond_wait(&p->changed, &p->bedroom);
    p->sleepers--;
    pthread_mutex_unlock(&p->bedroom);
}

static void announce(post *p, unsigned char state)
{
    p->state = state;
    if (p->sleepers == 0) return;
    pthread_mutex_lock(&p->bedroom);
    pthread_mutex_unlock(&p->bedroom);
    pthread_cond_broadcast(&p->changed);
}

static void work_if_offered(post *p)
{
    unsigned char expected = OFFERED;
    if (p->state != OFFERED || !atomic_compare_exchange_strong(&p->state, &expected, TAKEN)) return;
    const spx_loop loop = p->loop;
    __builtin_prefetch(loop.data);
    __builtin_prefetch((const char *)loop.data + 64);
    const double begun = spx_seconds();
    spx_loop_run_share(&loop, (int)(p - posts), p->members);
    p->ended = spx_seconds();
    p->begun = begun;
    announce(p, FREE);
}

#ifdef __linux__

static int current_cpu(void)
{
    return sched_getcpu();
}

/* Where no core is idle, Linux leaves a thread that mostly yields on its caller's, for long. */
static void leave_cpu(int cpu)
{
    cpu_set_t allowed, others;
    if (cpu < 0 || cpu >= CPU_SETSIZE || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    others = allowed;
    CPU_CLR(cpu, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

#else

static int current_cpu(void)
{
    return -1;
}

static void leave_cpu(int cpu)
{
    (void)cpu;
}

#endif

static void *serve(void *own)
{
    for (post *p = own;;) {
        const int cpu = p->callers_cpu;
        if (!passive && cpu == current_cpu()) leave_cpu(cpu);
        await(p, OFFERED);
        work_if_offered(p);
    }
    return NULL;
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
 * system still counts. */
int spx_thread_room_grow(spx_thread_room *room, int wanted)
{
    if (wanted > room->threads && spx_seconds() >= room->refused_until) {
        room->threads += startable(2 * (wanted - room->threads)) / 2;
        if (room->threads < wanted) room->refused_until = spx_seconds() + between_tries;
    }
    return wanted < room->threads ? wanted : room->threads;
}

/* Where OMP_PROC_BIND or OMP_PLACES ask for it, binds a new thread as OpenMP would bind that member
 * of the caller's team. It would otherwise inherit the caller's one place. */
static void place_thread(pthread_t thread, int member, int members)
{
#if defined(SPX_HAVE_OPENMP) && defined(__linux__)
    const int places = omp_get_num_places();
    if (omp_get_proc_bind() == omp_proc_bind_false || places == 0) return;
    const bool spread = omp_get_proc_bind() == omp_proc_bind_spread && members < places;
    const int step = spread ? member * places / members : member;
    const int place = ((int)spx_max(omp_get_place_num(), 0) + step) % places;
    const int count = omp_get_place_num_procs(place);
    int cpus[CPU_SETSIZE];
    if (count > CPU_SETSIZE) return;
    omp_get_place_proc_ids(place, cpus);
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int k = 0; k < count; k++) CPU_SET(cpus[k], &set);
    pthread_setaffinity_np(thread, sizeof set, &set);
#else
    (void)thread, (void)member, (void)members;
#endif
}

/* Returns how many of the members have a thread, the caller included. */
static int hire(int members)
{
    static spx_thread_room room;
    if (members <= staffed) return members;
    if (spx_seconds() < room.refused_until) return staffed;
    if (staffed == 1) {
        const char *policy = getenv("OMP_WAIT_POLICY");
        passive = policy && strcasecmp(policy, "passive") == 0;
    }
    if (spx_address_space_is_capped()) members = 1 + spx_thread_room_grow(&room, members - 1);
    for (; staffed < members; staffed++) {
        post *p = &posts[staffed];
        pthread_t thread;
        p->callers_cpu = -1;
        p->bedroom = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        p->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        if (pthread_create(&thread, NULL, serve, p) != 0) {
            room.refused_until = spx_seconds() + between_tries;
            break;
        }
        place_thread(thread, staffed, members);
        pthread_detach(thread);
    }
    return staffed;
}

bool spx_thread_pool_run(int members, const spx_loop *loop, spx_team_times *times)
{
    if (pthread_mutex_trylock(&in_use) != 0) return false;
    members = hire(members);
    post *const first = posts + 1, *const end = posts + members;
    for (post *p = first; p < end; p++) {
        p->loop = *loop;
        p->members = (short)members;
        atomic_store_explicit(&p->callers_cpu, current_cpu(), memory_order_relaxed);
        announce(p, OFFERED);
    }
    const double begun = spx_seconds();
    spx_loop_run_share(loop, 0, members);
    *times = (spx_team_times){.worked = spx_seconds() - begun};
    for (post *p = first; p < end && !hands_over; p++) work_if_offered(p);
    for (post *p = first; p < end; p++) {
        await(p, FREE);
        times->worked += p->ended - p->begun;
        if (!passive) times->late = fmax(times->late, p->begun - begun);
    }
    pthread_mutex_unlock(&in_use);
    return true;
}
