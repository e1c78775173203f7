/* Scrambling integers, for hash tables, signatures and seeded choices. */
#ifndef SPX_BASE_HASH_H
#define SPX_BASE_HASH_H

#include <stdint.h>

/* One step of SplitMix64 (Steele, Lea and Flood 2014): each bit of x reaches every bit. */
static inline uint64_t spx_scramble(uint64_t x)
{
    x += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

#endif
