/* Steps on vectors, and the queue that fuses them into passes. */
#include "solve/engine/engine.h"
#include "solve/preconditioner.h"

#include <complex.h>
#include <math.h>

/* A communicator carries one such sum at a time, and a preconditioner may be a solver too. */
static _Thread_local bool sums_under_way;

static void receive_sums(sprax_iteration *it)
{
    spx_travelling *t = &it->travelling;
    if (t->count == 0) return;
    if (it->status == SPRAX_OK)
        it->status = spx_comm_finish_sum(it->a->rows.comm, (long double *)t->sum);
    for (int s = 0; s < t->count; s++) spx_engine_fill_slot(it, t->slot[s], t->sum[s]);
    t->count = 0;
    sums_under_way = false;
}

static int queued_sums(const spx_pass *pass)
{
    int sums = 0;
    for (int s = 0; s < pass->count; s++) sums += !pass->step[s].z;
    return sums;
}

void spx_engine_flush(sprax_iteration *it)
{
    spx_pass *pass = &it->pass;
    if (it->travelling.count > 0 && queued_sums(pass) > 0)
        receive_sums(it); /* slots fill in order */
    if (pass->count > 0 && it->status == SPRAX_OK)
        it->status = it->banked ? spx_pass_run_on_device(it) : spx_pass_run(pass);
    for (int s = 0, sums = 0; s < pass->count && !it->banked; s++)
        if (!pass->step[s].z) spx_engine_fill_slot(it, pass->step[s].slot, pass->sum[sums++]);
    pass->count = 0;
}

void spx_engine_catch_up(sprax_iteration *it)
{
    spx_engine_flush(it);
    receive_sums(it);
    if (it->banked) spx_banks_fetch(it);
}

void sprax_step_start_sums(sprax_iteration *it)
{
    spx_pass *pass = &it->pass;
    spx_travelling *t = &it->travelling;
    receive_sums(it);
    const sprax_preconditioner *kind = NULL;
    (void)spx_preconditioner_self(it->m, &kind);
    if (kind && kind->varies) return; /* a failure that an inner solver catches would end them */
    const int sums = queued_sums(pass);
    if (!spx_extent_is_shared(it->a->rows) || sums_under_way || it->status != SPRAX_OK ||
        sums == 0 || 2 * sums > SPRAX_PACKET_VALUES)
        return;
    pass->keeps_sums = true;
    it->status = spx_pass_run(pass);
    pass->keeps_sums = false;
    for (int s = 0; s < pass->count; s++) {
        if (pass->step[s].z) continue;
        t->slot[t->count] = pass->step[s].slot;
        t->sum[t->count] = pass->sum[t->count];
        t->count++;
    }
    pass->count = 0;
    sums_under_way = true;
    if (it->status == SPRAX_OK)
        it->status =
            spx_comm_start_sum(it->a->rows.comm, 2 * t->count, (const long double *)t->sum);
}

static bool can_join(const spx_pass *pass, const spx_step *step)
{
    const spx_step *first = &pass->step[0];
    if (pass->count == SPX_PASS_ROOM || step->kind == SPX_STEP_PRODUCT) return false;
    if (first->kind == SPX_STEP_PRODUCT && step->z == first->x) return false;
    return spx_step_extent(first)->rows.global == spx_step_extent(step)->rows.global;
}

void spx_engine_queue(sprax_iteration *it, const spx_step *step)
{
    if (it->pass.count > 0 && !can_join(&it->pass, step)) spx_engine_flush(it);
    it->pass.step[it->pass.count++] = *step;
}

void spx_engine_release(sprax_iteration *it, const sprax_vector *written)
{
    bool due = !written;
    for (int i = 0; i < it->waiting_count; i++) due = due || it->waiting[i].x == written;
    if (!due) return;
    for (int i = 0; i < it->waiting_count; i++) {
        spx_step *term = &it->waiting[i];
        term->y = it->x_is_set ? it->x : NULL;
        term->z = it->x;
        it->x_is_set = true;
        spx_engine_queue(it, term);
    }
    it->waiting_count = 0;
}

void spx_engine_settle(sprax_iteration *it)
{
    spx_engine_release(it, NULL);
    spx_engine_flush(it);
    if (!it->x_is_set && it->status == SPRAX_OK) it->status = sprax_vector_fill(0, it->x);
    it->x_is_set = true;
}

bool spx_engine_check(sprax_iteration *it, const sprax_vector *x, const sprax_vector *y)
{
    if (spx_engine_halted(it)) return false;
    if (x && y && x->type == it->a->type && y->type == x->type && x->columns == 1 &&
        y->columns == 1 && x->rows.global == y->rows.global)
        return true;
    it->status = sprax_fail(SPRAX_ERROR_INPUT, "method '%s' mixed vectors of different shapes",
                            it->method->name);
    return false;
}

static sprax_number queue_sum(sprax_iteration *it, spx_step_kind kind, const sprax_vector *x,
                              const sprax_vector *y)
{
    if (it->banked) spx_banks_make_room(it);
    if (!spx_engine_check(it, x, y)) return sprax_known(0);
    spx_engine_queue(it, &(spx_step){.kind = kind, .x = x, .y = y, .slot = it->last_slot + 1});
    return (sprax_number){1, ++it->last_slot};
}

sprax_number sprax_step_dot(sprax_iteration *it, const sprax_vector *x, const sprax_vector *y)
{
    return queue_sum(it, SPX_STEP_DOT, x, y);
}

sprax_number sprax_step_bilinear(sprax_iteration *it, const sprax_vector *x, const sprax_vector *y)
{
    return queue_sum(it, SPX_STEP_BILINEAR, x, y);
}

long double sprax_step_norm(sprax_iteration *it, const sprax_vector *x)
{
    return sqrtl(creall(sprax_step_read(it, sprax_step_dot(it, x, x))));
}

void sprax_step_combine(sprax_iteration *it, sprax_number alpha, const sprax_vector *x,
                        sprax_number beta, const sprax_vector *y, sprax_vector *z)
{
    spx_step step = {.kind = SPX_STEP_COMBINE, .x = x, .z = z};
    step.alpha_slot = it->banked ? spx_banks_number(it, alpha) : NULL;
    step.beta_slot = it->banked ? spx_banks_number(it, beta) : NULL;
    step.alpha = step.alpha_slot ? alpha.factor : spx_engine_coefficient(it, alpha);
    step.beta = step.beta_slot ? beta.factor : spx_engine_coefficient(it, beta);
    step.y = step.beta != 0 ? y : NULL;
    if (!spx_engine_check(it, x, z) || (step.beta != 0 && !spx_engine_check(it, y, z))) return;
    spx_engine_release(it, z);
    spx_engine_queue(it, &step);
}

void sprax_step_copy(sprax_iteration *it, const sprax_vector *x, sprax_vector *y)
{
    sprax_step_extend(it, x, sprax_known(0), y);
}

void sprax_step_add(sprax_iteration *it, sprax_number alpha, const sprax_vector *x, sprax_vector *y)
{
    sprax_step_combine(it, alpha, x, sprax_known(1), y, y);
}

void sprax_step_extend(sprax_iteration *it, const sprax_vector *x, sprax_number beta,
                       sprax_vector *y)
{
    sprax_step_combine(it, sprax_known(1), x, beta, y, y);
}

void sprax_step_advance(sprax_iteration *it, sprax_number alpha, const sprax_vector *p)
{
    if (it->scale == 0) it->scale = 1;
    alpha.factor *= it->scale;
    if (it->banked) { /* a term that waited might be held back by a later breakdown */
        sprax_step_add(it, alpha, p, it->x);
        return;
    }
    const sprax_scalar value = spx_engine_coefficient(it, alpha);
    if (!spx_engine_check(it, p, it->x)) return;
    if (it->waiting_count == SPX_MAX_WAITING) spx_engine_release(it, NULL);
    it->waiting[it->waiting_count++] =
        (spx_step){.kind = SPX_STEP_COMBINE, .x = p, .alpha = value, .beta = 1};
}
