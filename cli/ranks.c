/* The command under a launcher: every rank runs it, rank 0 speaks for all, and all end alike. */
#include "cli.h"

#include <errno.h>
#include <string.h>

static sprax_comm *world;

static bool is_speaker(void)
{
    return !world || sprax_comm_rank(world) == 0;
}

FILE *cli_errors(void)
{
    return is_speaker() ? stderr : stdout;
}

sprax_status cli_join_ranks(const sprax_options *options)
{
    const sprax_status status = sprax_comm_world(options, &world);
    if (status != SPRAX_OK || is_speaker() || freopen("/dev/null", "w", stdout)) return status;
    return sprax_fail(SPRAX_ERROR_SYSTEM, "/dev/null: %s", strerror(errno));
}

sprax_status cli_run(cli_call *call)
{
    call->comm = call->command->is_collective ? world : sprax_comm_self();
    return call->command->is_collective || is_speaker() ? call->command->run(call) : SPRAX_OK;
}

const sprax_comm *cli_sharers(const cli_call *call)
{
    return sprax_comm_size(call->comm) > 1 ? call->comm : NULL;
}

bool cli_is_first(const cli_call *call)
{
    return sprax_comm_rank(call->comm) == 0;
}

static void print_failure(void)
{
    fprintf(cli_errors(), "sprax: %s\n", sprax_last_error());
}

sprax_status cli_leave_ranks(sprax_status own, bool *fell_short)
{
    if (own != SPRAX_OK) print_failure();
    if (!world) return own;
    const sprax_status status = sprax_comm_agree(world, own);
    if (own == SPRAX_OK && status != SPRAX_OK) print_failure();

    /* A rank that failed by itself has only now stopped the others, which have yet to come here.
     * Nobody leaves before that: a launcher kills the rest at the first exit with a failure. */
    double short_ranks = *fell_short;
    if (sprax_comm_reduce(world, SPRAX_SUM, 1, &short_ranks) != SPRAX_OK)
        sprax_comm_reduce(world, SPRAX_SUM, 1, &short_ranks);
    *fell_short = short_ranks > 0;
    sprax_comm_destroy(&world);
    return status;
}
