/* The distribution that the options name. */
#include "base/options.h"
#include "comm/distribution.h"

sprax_status spx_distribution_by_option(const sprax_comm *comm, int64_t n,
                                        const sprax_options *options, sprax_distribution **d)
{
    if (spx_option_is(options, SPX_OPTION_DISTRIBUTION, "block"))
        return sprax_distribution_block(comm, n, d);
    const bool singly = spx_option_is(options, SPX_OPTION_DISTRIBUTION, "cyclic");
    return sprax_distribution_cyclic(
        comm, n, singly ? 1 : spx_option_integer(options, SPX_OPTION_DISTRIBUTION_CHUNK, 1), d);
}
