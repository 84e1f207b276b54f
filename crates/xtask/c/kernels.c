/* The loops of `cargo xtask bench loop`. This file is compiled twice, with SIDE as `plain` and as
   `widened`. A loop's speed depends on where it falls in a cache line, so each is there four
   times, 16 bytes apart. */
#include "kernels.h"

/* Each finds the first difference in a[1..limit) and b[1..limit). */
#define PRE_INCREMENT                                                  \
    uint32_t len = (uint32_t)before, max = (uint32_t)limit;            \
    while (++len != max)                                               \
        if (a[len] != b[len]) break;                                   \
    return len;

#define WHILE_BOTH                                                     \
    uint32_t len = (uint32_t)before + 1, max = (uint32_t)limit;        \
    while (len < max && a[len] == b[len]) ++len;                       \
    return len;

#define FOR_SIZE_T                                                     \
    size_t i = before + 1;                                             \
    for (; i < limit; i++)                                             \
        if (a[i] != b[i]) break;                                       \
    return i;

#define TWO_POINTERS                                                   \
    const uint8_t *p = a + before + 1, *q = b + before + 1;            \
    while (p < a + limit && *p == *q) p++, q++;                        \
    return (size_t)(p - a);

/* Each finds the 'y' in b[1..limit), for widen-search. */
#define FIND_BYTE                                                      \
    size_t i = before + 1;                                             \
    while (i < limit && b[i] != (uint8_t)('y' + before)) i++;          \
    return i;

#define FIND_CLASS                                                     \
    const uint8_t *p = b + before + 1, *end = b + limit;               \
    while (p != end && *p != 'y' && *p != '\\' && *p >= 0x20) p++;     \
    return (size_t)(p - b);

#define SKIP_ESCAPES                                                   \
    size_t i = before + 1, escapes = 0;                                \
    for (; i < limit && b[i] != 'y'; i++)                              \
        if (b[i] == '\\') escapes++, i++;                              \
    return i - escapes;

#define COPY_TEXT                                                      \
    const uint8_t *p = b + before + 1, *end = b + limit;               \
    uint8_t *out = (uint8_t *)a;                                       \
    while (p < end && *p != 'y' && *p != '\\') *out++ = *p++;          \
    return (size_t)(p - b);

#ifdef __clang__
#define DISTINCT noinline
#else
#define DISTINCT noipa
#endif

#define HEAD(name, padding)                                                                          \
    __attribute__((aligned(64), patchable_function_entry(padding, padding), DISTINCT)) static size_t \
    name##_##padding(const uint8_t *a, const uint8_t *b, size_t before, size_t limit)

/* Each copy has a caller of its own: an indirect call would cost more than a short match. */
#define CALLER(name, padding)                                                                     \
    __attribute__((aligned(64))) static size_t call_##name##_##padding(const struct input *in) { \
        size_t total = 0;                                                                         \
        for (size_t call = 0; call < in->calls; call++)                                           \
            total += name##_##padding(in->a[call % PAIRS], in->b[call % PAIRS], in->before, in->limit); \
        return total;                                                                             \
    }

#define COPY(name, padding, ...) HEAD(name, padding) {__VA_ARGS__} CALLER(name, padding)
#define COPIES(name, body) COPY(name, 0, body) COPY(name, 16, body) COPY(name, 32, body) COPY(name, 48, body)
#define ROW(name) {call_##name##_0, call_##name##_16, call_##name##_32, call_##name##_48}

COPIES(pre_increment, PRE_INCREMENT)
COPIES(while_both, WHILE_BOTH)
COPIES(for_size_t, FOR_SIZE_T)
COPIES(two_pointers, TWO_POINTERS)
COPIES(find_byte, FIND_BYTE)
COPIES(find_class, FIND_CLASS)
COPIES(skip_escapes, SKIP_ESCAPES)
COPIES(copy_text, COPY_TEXT)

caller *const SIDE[SPELLINGS][PLACEMENTS] = {ROW(pre_increment), ROW(while_both), ROW(for_size_t), ROW(two_pointers),
                                             ROW(find_byte),     ROW(find_class), ROW(skip_escapes), ROW(copy_text)};
