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

/* In seconds. Lateness counts where it outruns a twentieth of the time that passes, and adds up to
 * more than one spell of libgomp's spinning. No single stall is enough. */
static const double on_time = 3e-6, longest_stall = 0.005, most_lateness = 0.02, time_away = 4;
static const double forgiven_share = 0.05;

static _Thread_local struct {
    double lateness, noted_at, away_until;
    bool watching;
    double others_before; /* when the watch began */
} crowding;

/* Other programs make threads late too, and there the pool does better than OpenMP. So while the
 * second half of the lateness builds up, we watch whether this program's other threads are busy. */
static void note_lateness(double late)
{
    if (late <= on_time) return;
    const double now = spx_seconds();
    crowding.lateness = fmax(0, crowding.lateness - forgiven_share * (now - crowding.noted_at)) +
                        fmin(late, longest_stall);
    crowding.noted_at = now;
    if (crowding.lateness < most_lateness / 2) {
        crowding.watching = false;
    } else if (!crowding.watching) {
        crowding.watching = true;
        crowding.others_before = spx_thread_pool_others_seconds();
    } else if (crowding.lateness > most_lateness) {
        if (spx_thread_pool_others_seconds() - crowding.others_before > most_lateness / 3)
            crowding.away_until = now + time_away;
        crowding.lateness = 0;
    }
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
    if (crowding.away_until > 0 && spx_seconds() > crowding.away_until) crowding.away_until = 0;
    spx_team_times times;
    if (crowding.away_until > 0 || omp_in_parallel() || !spx_thread_pool_run(members, loop, &times))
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
