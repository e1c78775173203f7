#include "io/formats/choice.h"

#include "base/text.h"
#include "io/text/words.h"

#include <string.h>

bool spx_choice_offer(spx_choice *choice, spx_span name, int rank)
{
    if (rank == 0 || rank < choice->rank) return false;
    if (rank > choice->rank) *choice = (spx_choice){.rank = rank};
    const size_t length = strlen(choice->names);
    spx_format(choice->names + length, sizeof choice->names - length, "%s%s", length ? ", " : "",
               spx_quote(name).text);
    return ++choice->ties == 1;
}

sprax_status spx_choice_check(const spx_choice *choice, const spx_source *source,
                              const char *selected)
{
    if (choice->ties > 1)
        return spx_refuse(source, 0, "holds several arrays: name one with the option select (%s)",
                          choice->names);
    if (choice->ties == 1) return SPRAX_OK;
    return *selected ? spx_refuse(source, 0, "holds no matrix or vector named '%s'", selected)
                     : spx_refuse(source, 0, "holds no matrix or vector");
}
