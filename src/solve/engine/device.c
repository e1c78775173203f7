/* The engine on a device. Sums, ratios and the breakdown flag stay there, and the host learns of
 * them all in one transfer, when the method reads a number.
 *
 * The numbers made between two such reads go to one bank, from its start, and the banks take turns.
 * So the addresses repeat from one iteration to the next, as replay needs. By the time a bank is
 * used again, the host knows what it held, and passes that as a factor.
 *
 * Across ranks a sum has to reach the host for its reduction. There each pass fetches its own sums,
 * and the engine goes on as the host's does, so that host and device ranks make the same calls. */
#include "base/status.h"
#include "runtime/pool.h"
#include "runtime/transfer.h"
#include "solve/engine/engine.h"

/* A bank is its breakdown flag, then its numbers. */
enum { BANK_SIZE = 1 + SPX_PASS_ROOM, ALL_SLOTS = SPX_BANKS * BANK_SIZE };

static spx_slot *bank_at(const spx_banks *banks, int bank)
{
    return banks->memory + (ptrdiff_t)bank * BANK_SIZE;
}

static spx_slot *halt_flag(const sprax_iteration *it)
{
    return bank_at(&it->banks, it->banks.current);
}

static sprax_status clear(const sprax_iteration *it, spx_slot *slots, int count)
{
    return spx_device_fill(spx_context_stream(it->device), SPRAX_COMPLEX_DOUBLE, count, 0, slots);
}

sprax_status spx_banks_begin(sprax_iteration *it)
{
    spx_banks *banks = &it->banks;
    void *memory = banks->memory;
    if (!memory)
        SPX_TRY(
            spx_pool_take(it->device, SPRAX_DEVICE_MEMORY, ALL_SLOTS * sizeof(spx_slot), &memory));
    *banks = (spx_banks){.memory = memory};
    for (int bank = 0; bank < SPX_BANKS; bank++) banks->first[bank] = it->last_slot + 1;
    return clear(it, memory, ALL_SLOTS);
}

void spx_banks_release(sprax_iteration *it)
{
    spx_pool_give(it->device, SPRAX_DEVICE_MEMORY, ALL_SLOTS * sizeof(spx_slot), it->banks.memory);
}

static spx_slot *find(const sprax_iteration *it, int64_t slot)
{
    const spx_banks *banks = &it->banks;
    for (int age = 0; age < SPX_BANKS && slot <= it->last_slot; age++) {
        const int bank = (banks->current + SPX_BANKS - age) % SPX_BANKS;
        if (slot >= banks->first[bank])
            return bank_at(banks, bank) + 1 + (slot - banks->first[bank]);
    }
    return NULL;
}

const spx_slot *spx_banks_number(const sprax_iteration *it, sprax_number a)
{
    return a.slot > 0 && a.slot + SPRAX_SLOTS > it->last_slot ? find(it, a.slot) : NULL;
}

static spx_coefficient term(sprax_iteration *it, sprax_number a)
{
    const spx_slot *slot = spx_banks_number(it, a);
    return (spx_coefficient){slot ? a.factor : spx_engine_coefficient(it, a), slot};
}

void spx_banks_fetch(sprax_iteration *it)
{
    spx_banks *banks = &it->banks;
    const int64_t first = banks->first[banks->current], count = it->last_slot + 1 - first;
    spx_slot bank[BANK_SIZE];
    if (count == 0 || it->status != SPRAX_OK) return;
    it->status =
        spx_transfer_fetch(it->device, halt_flag(it), (size_t)(1 + count) * sizeof *bank, bank);
    if (it->status != SPRAX_OK) return;
    for (int64_t i = 1; i <= count; i++)
        spx_engine_fill_slot(it, first + i - 1,
                             __builtin_complex((long double)bank[i].re, (long double)bank[i].im));
    if (bank[0].re != 0 && it->status == SPRAX_OK) { /* from here on the host holds steps back */
        it->outcome.broke_down = true;
        it->status = clear(it, halt_flag(it), 1);
    }
    banks->current = (banks->current + 1) % SPX_BANKS;
    banks->first[banks->current] = it->last_slot + 1;
}

void spx_banks_make_room(sprax_iteration *it)
{
    if (it->last_slot + 1 - it->banks.first[it->banks.current] == BANK_SIZE - 1)
        spx_engine_catch_up(it);
}

sprax_number spx_banks_calculate(sprax_iteration *it, sprax_number a, sprax_number b, bool divide)
{
    spx_banks_make_room(it);
    spx_engine_flush(it);
    const spx_coefficient first = term(it, a), second = term(it, b);
    if (spx_engine_halted(it)) return sprax_known(0);
    spx_slot *result = find(it, ++it->last_slot);
    it->status = (divide ? spx_device_ratio : spx_device_times)(
        spx_context_stream(it->device), it->a->type, first, second, result, halt_flag(it));
    return (sprax_number){1, it->last_slot};
}

static sprax_status run_sum(const sprax_context *device, const spx_step *step, spx_slot *sum)
{
    const int64_t n = step->x->rows.local;
    spx_accesses open = {.context = device};
    const void *x = spx_open(&open, step->x, SPRAX_READ), *y = spx_open(&open, step->y, SPRAX_READ);
    if (open.status == SPRAX_OK)
        open.status = spx_device_dot(spx_context_stream(device), step->x->type, n, x, y,
                                     step->kind == SPX_STEP_DOT, sum);
    return spx_close(&open);
}

/* Whether the step is a sum that can be taken while z is written. */
static bool fuses(const spx_step *sum, const sprax_vector *z)
{
    const bool commutes = sum->kind == SPX_STEP_BILINEAR || !sprax_type_is_complex(z->type);
    return !sum->z && (sum->y == z || (sum->x == z && commutes));
}

/* The sums go to sum[0], sum[1] and so on. */
static sprax_status queue_steps(const spx_pass *pass, spx_slot *const *sum, const spx_slot *halt)
{
    for (const spx_step *step = pass->step, *end = step + pass->count; step < end; step++) {
        if (!step->z) {
            SPX_TRY(run_sum(pass->device, step, *sum++));
            continue;
        }
        spx_vector_update update = {{.alpha = {step->alpha, step->alpha_slot},
                                     .beta = {step->beta, step->beta_slot},
                                     .halt = halt},
                                    .y = step->y,
                                    .z = step->z};
        const bool fused = step + 1 < end && fuses(step + 1, step->z);
        if (fused) {
            update.with = step[1].y == step->z ? step[1].x : step[1].y;
            update.numbers.sum = *sum++;
            update.numbers.bilinear = step[1].kind == SPX_STEP_BILINEAR;
        }
        SPX_TRY(spx_update_on(pass->device, step->kind == SPX_STEP_PRODUCT ? pass->a : NULL,
                              pass->op, step->x, &update));
        step += fused;
    }
    return SPRAX_OK;
}

sprax_status spx_pass_run_on_device(sprax_iteration *it)
{
    spx_slot *sum[SPX_PASS_ROOM] = {NULL};
    for (int s = 0, sums = 0; s < it->pass.count; s++)
        if (!it->pass.step[s].z) sum[sums++] = find(it, it->pass.step[s].slot);
    return queue_steps(&it->pass, sum, halt_flag(it));
}

sprax_status spx_pass_sum_on_device(const spx_pass *pass, int count, sprax_scalar *sums)
{
    spx_slot fetched[SPX_PASS_ROOM], *sum[SPX_PASS_ROOM] = {NULL};
    void *memory = NULL;
    SPX_TRY(spx_pool_take(pass->device, SPRAX_DEVICE_MEMORY, sizeof fetched, &memory));
    for (int s = 0; s < count; s++) sum[s] = (spx_slot *)memory + s;
    sprax_status status = queue_steps(pass, sum, NULL);
    if (status == SPRAX_OK && count > 0)
        status = spx_transfer_fetch(pass->device, memory, (size_t)count * sizeof *fetched, fetched);
    for (int s = 0; s < count && status == SPRAX_OK; s++)
        sums[s] = __builtin_complex((long double)fetched[s].re, (long double)fetched[s].im);
    spx_pool_give(pass->device, SPRAX_DEVICE_MEMORY, sizeof fetched, memory);
    return status;
}
