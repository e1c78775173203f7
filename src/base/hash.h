/* Scrambling integers, for hash tables, signatures and seeded choices. */
#ifndef SPX_BASE_HASH_H
#define SPX_BASE_HASH_H

#include <stdint.h>

#define SPX_GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15) /* 2^64 over the golden ratio */

/* One step of SplitMix64 (Steele, Lea and Flood 2014): each bit of x reaches every bit. */
static inline uint64_t spx_scramble(uint64_t x)
{
    x += SPX_GOLDEN_STEP;
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

/* Adds a word to a hash with one multiplication, for hot loops. Only its high bits are good. */
static inline uint64_t spx_hash_add(uint64_t hash, uint64_t word)
{
    return (hash ^ hash >> 32 ^ word) * SPX_GOLDEN_STEP;
}

/* Item `index` of a random stream, in any order. The result can seed another stream. */
static inline uint64_t spx_random_bits(uint64_t seed, int64_t index)
{
    return spx_scramble(seed * UINT64_C(0xd1342543de82ef95) + (uint64_t)index * SPX_GOLDEN_STEP);
}

/* Uniform in (0, 1), and never zero. */
static inline double spx_random_fraction(uint64_t seed, int64_t index)
{
    return ((double)(spx_random_bits(seed, index) >> 12) + 0.5) * 0x1p-52;
}

#endif
