/* sprax: self-tuning sparse linear algebra. This header includes all that programs need. */
#ifndef SPRAX_SPRAX_H
#define SPRAX_SPRAX_H

#include <sprax/context.h>
#include <sprax/core.h>
#include <sprax/dense.h>
#include <sprax/fit.h>
#include <sprax/gallery.h>
#include <sprax/io.h>
#include <sprax/lu.h>
#include <sprax/matrix.h>
#include <sprax/options.h>
#include <sprax/pagerank.h>
#include <sprax/partition.h>
#include <sprax/plot.h>
#include <sprax/ranks.h>
#include <sprax/solver.h>
#include <sprax/task.h>
#include <sprax/tune.h>
#include <sprax/vector.h>

#endif
