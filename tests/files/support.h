/* For file tests: functions that stay whole, and arrays that end at an unreadable page. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Neither inlined nor specialised for its callers' arguments. */
#ifdef __clang__
#define SUBJECT __attribute__((weak, noinline))
#else
#define SUBJECT __attribute__((noipa))
#endif

enum { LARGEST_PAGE = 1 << 16 };

/* The first byte of an unreadable page, with 64 KiB of zeros before it. */
static inline unsigned char *cliff(void) {
    void *start = mmap(0, 2 * LARGEST_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start, LARGEST_PAGE, PROT_READ | PROT_WRITE)) abort();
    return (unsigned char *)start + LARGEST_PAGE;
}

/* Prints a checksum of `search(a, b, n)` for all lengths up to 80 and all places of the mismatch.
   One array ends at an unreadable page, and the other a little before one. */
#define TRY_ALL(type, search)                                                  \
    do {                                                                       \
        type *ends[2] = {(type *)cliff(), (type *)cliff()};                    \
        uint64_t sum = 0;                                                      \
        for (size_t n = 0; n <= 80; n++)                                       \
            for (size_t at = 0; at <= n; at++) {                               \
                type *a = ends[0] - n - at % 2 * 37, *b = ends[1] - n - (at + 1) % 2 * 41; \
                for (size_t i = 0; i < n; i++) a[i] = b[i] = (type)(i * 37 + n); \
                for (size_t i = at; i < n; i += 5) b[i] = (type)(b[i] + 32);   \
                sum = sum * 1000003 + (uint64_t)(search);                      \
            }                                                                  \
        printf("%s %llx\n", #search, (unsigned long long)sum);                 \
    } while (0)

/* Prints a checksum of `scan`, an expression of `text` and `n`, for all lengths up to 80. The text
   repeats `filler`, has one byte of `odd` at each place in turn, and ends with a NUL just before an
   unreadable page or a little earlier. `out` has 200 bytes, which count too. */
#define TRY_TEXTS(filler, odd, scan)                                           \
    do {                                                                       \
        char *end = (char *)cliff(), out[200];                                 \
        uint64_t sum = 0;                                                      \
        for (size_t n = 0; n <= 80; n++)                                       \
            for (size_t at = 0; at <= n; at++) {                               \
                char *text = end - n - 1 - (at + n) % 3 * 150;                 \
                for (size_t i = 0; i < n; i++) text[i] = filler[i % (sizeof filler - 1)]; \
                text[at] = odd[(at + n / 3) % (sizeof odd - 1)], text[n] = 0;  \
                memset(out, 1, sizeof out);                                    \
                sum = sum * 1000003 + (uint64_t)(scan);                        \
                for (size_t i = 0; i < sizeof out; i++) sum = sum * 31 + (uint8_t)out[i]; \
            }                                                                  \
        printf("%s %llx\n", #scan, (unsigned long long)sum);                   \
    } while (0)
