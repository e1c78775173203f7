/* A set of the numbers in [0, range), as one bit each. */
#ifndef SPX_COMM_MARKS_H
#define SPX_COMM_MARKS_H

#include "base/memory.h"

enum { SPX_MARKS_A_WORD = 64 };

static inline int64_t spx_marks_words(int64_t range)
{
    return (range + SPX_MARKS_A_WORD - 1) / SPX_MARKS_A_WORD;
}

static inline uint64_t *spx_marks_create(int64_t range)
{
    return spx_alloc_zeroed(spx_marks_words(range), sizeof(uint64_t));
}

static inline void spx_mark(uint64_t number, uint64_t *marks)
{
    marks[number / SPX_MARKS_A_WORD] |= UINT64_C(1) << number % SPX_MARKS_A_WORD;
}

static inline int64_t spx_marks_count(int64_t range, const uint64_t *marks)
{
    int64_t count = 0;
    for (int64_t w = 0; w < spx_marks_words(range); w++) count += __builtin_popcountll(marks[w]);
    return count;
}

/* Lists `offset` plus each number, ascending, and returns how many there are. */
static inline int64_t spx_marks_list(int64_t range, const uint64_t *marks, int64_t offset,
                                     int64_t *list)
{
    int64_t count = 0;
    for (int64_t w = 0; w < spx_marks_words(range); w++)
        for (uint64_t rest = marks[w]; rest; rest &= rest - 1)
            list[count++] = offset + w * SPX_MARKS_A_WORD + __builtin_ctzll(rest);
    return count;
}

#endif
