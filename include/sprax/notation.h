/* The notation of global arrays. Include global.h: this file holds macros alone, since sprax-cc
 * applies it to text that is otherwise preprocessed. Each argument is evaluated once. */
#ifndef SPRAX_NOTATION_H
#define SPRAX_NOTATION_H

/* The parallel loop: each rank runs the body for the indices i (an int64_t) that it owns, in their
 * local order. All ranks come to it together, by the same calls, and name the same arrays in it.
 * `break` ends this rank's share. It is never left by return or goto, and never nested. */
#define SPRAX_FORALL(i, d)                                                                         \
    SPRAX_EACH_RANK (d)                                                                            \
        for (int64_t i = 0; sprax_loop_next(&sprax_loop_, &i);)

/* The same with a body that every rank runs once, to print results, say. */
#define SPRAX_EACH_RANK(d)                                                                         \
    for (sprax_loop sprax_loop_ = sprax_loop_open(d, __FILE__, __LINE__); sprax_loop_.open;        \
         sprax_loop_.open = 0, sprax_check(sprax_loop_end(), __FILE__, __LINE__))                  \
        for (int sprax_once_ = 1; sprax_once_; sprax_once_ = 0)

/* An element that this rank owns, to read or to change at once, inside a loop or outside. */
#define SPRAX_AT(a, i)                                                                             \
    (*(SPRAX_ELEMENT(a) *)sprax_global_element(a, i, sizeof **(a), 0, __FILE__, __LINE__))

/* The value of any element. Another rank's can be read only inside a loop, and has the value that
 * it had when the loop began. */
#define SPRAX_GET(a, i)                                                                            \
    (*(const SPRAX_ELEMENT(a) *)sprax_global_element(a, i, sizeof **(a), SPRAX_ROOM(a), __FILE__,  \
                                                     __LINE__))

/* Updates of any element, inside a loop. They take effect when it ends, on owned elements too. Each
 * rank combines its own in the order that it made them, and the owner applies these in the order of
 * the ranks: so the last SPRAX_PUT of the highest rank stands. A loop updates an array in one way.
 */
#define SPRAX_PUT(a, i, ...) SPRAX_UPDATE(a, i, SPRAX_ACCESS_PUT, SPRAX_NUMBER_NONE, __VA_ARGS__)
#define SPRAX_ADD(a, i, v) SPRAX_UPDATE(a, i, SPRAX_ACCESS_ADD, SPRAX_NUMBER_OF(a), v)
#define SPRAX_KEEP_MIN(a, i, v) SPRAX_UPDATE(a, i, SPRAX_ACCESS_MIN, SPRAX_NUMBER_OF(a), v)
#define SPRAX_KEEP_MAX(a, i, v) SPRAX_UPDATE(a, i, SPRAX_ACCESS_MAX, SPRAX_NUMBER_OF(a), v)

/* What these are made of. */
#define SPRAX_ELEMENT(a) __typeof__(**(a))
#define SPRAX_ROOM(a)                                                                              \
    &(union {                                                                                      \
        char zero;                                                                                 \
        SPRAX_ELEMENT(a) element;                                                                  \
    })                                                                                             \
    {                                                                                              \
        0                                                                                          \
    }
#define SPRAX_UPDATE(a, i, kind, number, ...)                                                      \
    sprax_check(sprax_global_update(a, i, kind, number, (SPRAX_ELEMENT(a)[1]){__VA_ARGS__}),       \
                __FILE__, __LINE__)
/* clang-format off */
#define SPRAX_NUMBER_OF(a)                                                                         \
    _Generic(**(a),                                                                                \
        char: (char)-1 < 1 ? SPRAX_NUMBER_SIGNED : SPRAX_NUMBER_UNSIGNED,                          \
        signed char: SPRAX_NUMBER_SIGNED, unsigned char: SPRAX_NUMBER_UNSIGNED,                    \
        short: SPRAX_NUMBER_SIGNED, unsigned short: SPRAX_NUMBER_UNSIGNED,                         \
        int: SPRAX_NUMBER_SIGNED, unsigned: SPRAX_NUMBER_UNSIGNED,                                 \
        long: SPRAX_NUMBER_SIGNED, unsigned long: SPRAX_NUMBER_UNSIGNED,                           \
        long long: SPRAX_NUMBER_SIGNED, unsigned long long: SPRAX_NUMBER_UNSIGNED,                 \
        float: SPRAX_NUMBER_REAL, float _Complex: SPRAX_NUMBER_COMPLEX,                            \
        double: SPRAX_NUMBER_REAL, double _Complex: SPRAX_NUMBER_COMPLEX,                          \
        long double: SPRAX_NUMBER_REAL, long double _Complex: SPRAX_NUMBER_COMPLEX)
/* clang-format on */

/* For what sprax-cc writes: a field of a replica, and the minimum and maximum in a slot. */
#define SPRAX_FIELD(a, item, name)                                                                 \
    {                                                                                              \
        __builtin_offsetof(SPRAX_ELEMENT(a), name), __builtin_offsetof(item, name),                \
            sizeof((*(a))->name)                                                                   \
    }
#define SPRAX_KEEP(slot, better, value)                                                            \
    __extension__({                                                                                \
        __typeof__(slot) sprax_offered_ = (value), *sprax_kept_ = &(slot);                         \
        if (sprax_offered_ better * sprax_kept_) *sprax_kept_ = sprax_offered_;                    \
    })

#endif
