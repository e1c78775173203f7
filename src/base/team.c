/* Loops run on our own pool, which starts and joins in a third of the time that libgomp takes with
 * its two system calls. But two pools fight: idle OpenMP threads spin for milliseconds, on the
 * cores that ours need. So where the program or a library keeps using OpenMP, which shows in our
 * threads coming late, loops move to its threads for a while. They also serve callers who find the
 * pool in use, or who are inside a parallel region. */
#include "base/team.h"
#include "base/clock.h"
#include "base/granted.h"

#include <math.h>

int spx_team_affordable(int threads)
{
    static _Thread_local struct {
        int last; /* the size last asked for */
        spx_thread_room room;
    } own;
    const int wanted = threads - 1;
    /* libgomp lets threads go when a team shrinks, and their room may be taken. */
    if (wanted < own.room.threads && threads != own.last && spx_address_space_is_capped())
        own.room.threads = wanted;
    own.last = threads;
    return 1 + spx_thread_room_grow(&own.room, wanted);
}

#ifdef SPX_HAVE_OPENMP

#include <omp.h>
#include <pthread.h>
#include <time.h>

/* In seconds. Lateness counts where it outruns a twentieth of the time that passes, and no single
 * stall is enough. Idle threads of libgomp spin for up to a spell. */
static const double on_time = 3e-6, longest_stall = 0.005, most_lateness = 0.008;
static const double forgiven_share = 0.05, spinning_spell = 0.015, time_away = 8;

static _Thread_local struct {
    double lateness, noted_at, away_until;
    /* The processor time of the second of this caller's OpenMP threads, when it was last read. */
    bool has_clock;
    clockid_t clock;
    double used, read_at;
} crowding;

/* Whether that thread has run for a quarter of the time since the last call. */
static bool openmp_was_busy(double now)
{
#ifdef __linux__
    struct timespec time = {0};
    const bool known = crowding.has_clock && clock_gettime(crowding.clock, &time) == 0;
    if (!known) {
        pthread_t second = pthread_self();
#pragma omp parallel num_threads(spx_team_affordable(2))
        if (omp_get_thread_num() == 1) second = pthread_self();
        crowding.has_clock = !pthread_equal(second, pthread_self()) &&
                             pthread_getcpuclockid(second, &crowding.clock) == 0;
        if (crowding.has_clock) clock_gettime(crowding.clock, &time);
    }
    const double used = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    const bool busy = known && used - crowding.used > (now - crowding.read_at) / 4;
    /* If it was started just to be found, its spinning is our own doing. */
    crowding.used = known ? used : fmax(used, spinning_spell);
    crowding.read_at = now;
    return busy;
#else
    (void)now;
    return false;
#endif
}

/* Other programs and other pools make threads late too, and there OpenMP would do worse. */
static void note_lateness(double late)
{
    if (late <= on_time) return;
    const double now = spx_seconds();
    crowding.lateness = fmax(0, crowding.lateness - forgiven_share * (now - crowding.noted_at)) +
                        fmin(late, longest_stall);
    crowding.noted_at = now;
    if (crowding.lateness <= most_lateness) return;
    crowding.lateness = 0;
    if (openmp_was_busy(now)) crowding.away_until = now + time_away;
}

static bool is_away(void)
{
    if (crowding.away_until == 0) return false;
    const double now = spx_seconds();
    if (now < crowding.away_until) return true;
    crowding.away_until = 0;
    (void)openmp_was_busy(now); /* with our own loops */
    crowding.used += spinning_spell;
    return false;
}

static double run_on_openmp(int members, const spx_loop *loop)
{
    double worked = 0;
#pragma omp parallel for num_threads(spx_team_affordable(members)) schedule(static, 1) reduction(+ : worked)
    for (int member = 0; member < members; member++) {
        const double begun = spx_seconds();
        spx_loop_run_share(loop, member, members);
        worked += spx_seconds() - begun;
    }
    return worked;
}

double spx_team_run(int members, const spx_loop *loop)
{
    spx_team_times times;
    if (is_away() || omp_in_parallel() || !spx_thread_pool_run(members, loop, &times))
        return run_on_openmp(members, loop);
    note_lateness(times.late);
    return times.worked;
}

#else

double spx_team_run(int members, const spx_loop *loop)
{
    spx_team_times times;
    if (spx_thread_pool_run(members, loop, &times)) return times.worked;
    const double begun = spx_seconds();
    spx_loop_run_share(loop, 0, 1);
    return spx_seconds() - begun;
}

#endif
