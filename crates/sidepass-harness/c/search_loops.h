/* The driver of generated search loops. It prints a checksum for each.

   It learns from `passes` which values keep a loop on its common path, and lays them out at every
   length, with stops among them: against unreadable pages, across pages, and around the cursor. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __clang__
#define SUBJECT __attribute__((weak, noinline))
#else
#define SUBJECT __attribute__((noipa))
#endif
#define UNUSED __attribute__((unused))

/* Where a loop may keep its cursors. It has no pointers, so that its bytes are the same in each run. */
struct cursors {
    uint32_t at, written;
    uint16_t column;
};

struct job {
    void *a, *b, *out;
    size_t n, from;
    int64_t x, y;
    struct cursors *cursors;
    size_t written;
};

enum {
    TERMINATED = 1, /* It stops at a zero, which the last element must be. */
    COPIES = 2,
    MAY_OVERLAP = 4, /* It has a limit, and writes one element for each that it reads. */
    RING = 8,        /* Its index has 8 bits, and wraps. */
    AMID_CURSORS = 16
};

struct loop {
    uint64_t (*run)(struct job *);
    int (*passes)(uint64_t, int64_t, int64_t);
    size_t width;
    int traits;
};

static uint64_t seed, checksum;
static inline uint64_t random_bits(void) { return (seed = seed * 6364136223846793005u + 1442695040888963407u) >> 24; }
static inline size_t below(size_t bound) { return (uint32_t)random_bits() % bound; }
static inline void mix(uint64_t value) { checksum = (checksum ^ checksum >> 31) * 1000003 + value; }
SUBJECT void note(uint64_t value) { mix(value); }

#define FOUR(f, i) f(i), f(i + 1), f(i + 2), f(i + 3)
#define SIXTEEN(f, i) FOUR(f, i), FOUR(f, i + 4), FOUR(f, i + 8), FOUR(f, i + 12)
#define QUARTER(f, i) SIXTEEN(f, i), SIXTEEN(f, i + 16), SIXTEEN(f, i + 32), SIXTEEN(f, i + 48)
#define TABLE(f) {QUARTER(f, 0), QUARTER(f, 64), QUARTER(f, 128), QUARTER(f, 192)}
#define KIND(c) ((c < 32) | (c == 34 || c == 92) << 1 | (c > 127) << 2 | (c >= 48 && c <= 57) << 3 | ((c) % 37 == 5) << 4)
#define WIDE_KIND(c) KIND(c) << 6
#define LOWER(c) (c >= 65 && c <= 90 ? c + 32 : c)
static const unsigned char kinds[256] UNUSED = TABLE(KIND), lower_table[256] UNUSED = TABLE(LOWER);
static const uint16_t wide_kinds[256] UNUSED = TABLE(WIDE_KIND);
static inline int lower(int c) { return LOWER(c); }

enum { FENCE = 1 << 16, ARENA = 1 << 18, MARGIN = 64, VALUES = 512, LONGEST = 4500 };

static unsigned char *fenced(void) {
    unsigned char *start = mmap(0, ARENA + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + FENCE, ARENA, PROT_READ | PROT_WRITE)) abort();
    return start + FENCE;
}

static inline void put(void *array, size_t width, size_t index, uint64_t value) {
    uint8_t byte = (uint8_t)value;
    uint16_t half = (uint16_t)value;
    uint32_t word = (uint32_t)value;
    memcpy((char *)array + index * width, width == 1 ? &byte : width == 2 ? (void *)&half : width == 4 ? (void *)&word : &value, width);
}

static unsigned char *place(unsigned char *arena, size_t n, size_t width) {
    switch (below(4)) {
    case 0: return arena;
    case 1: return arena + ARENA - n * width;
    case 2: return arena + ARENA / 2 - below(n + 1) * width;
    default: return arena + 1024 + below(64) * width;
    }
}

/* Mixes an array in, with the canaries on both sides of it. */
static void mix_around(unsigned char *arena, unsigned char *start, size_t size) {
    for (ptrdiff_t at = start - arena - MARGIN; at < start - arena + (ptrdiff_t)size + MARGIN; at++)
        if (at >= 0 && at < ARENA) mix(arena[at]);
}

struct values {
    uint64_t of[2][VALUES]; /* Those that fail, and those that pass. */
    size_t count[2];
};

static void sort_values(const struct loop *loop, struct job *job, struct values *values) {
    values->count[0] = values->count[1] = 0;
    for (uint64_t i = 0; i < VALUES; i++) {
        uint64_t near[] = {(uint64_t)job->x, (uint64_t)job->y, 0, 1ull << (8 * loop->width - 1), random_bits() << 24};
        uint64_t value = i < 256 ? i : i % 2 ? near[i % 5] + below(7) - 3 : below(256) ^ 1ull << below(8 * loop->width);
        int passes = loop->passes(value, job->x, job->y) != 0;
        values->of[passes][values->count[passes]++] = value;
    }
}

static uint64_t any_value(const struct values *values, int passes) {
    if (!values->count[passes]) passes = !passes;
    return values->of[passes][below(values->count[passes])];
}

static void trial(const struct loop *loop, struct job job, const struct values *values, size_t n) {
    static unsigned char *arenas[3];
    for (int i = 0; i < 3 && !arenas[i]; i++) arenas[i] = fenced();
    size_t width = loop->width, size = loop->traits & RING ? 256 : n + !!(loop->traits & TERMINATED);
    unsigned char *a = place(arenas[0], size, width), *b = place(arenas[1], size, width);
    struct cursors apart;
    for (size_t i = 0; i < size; i++) put(a, width, i, any_value(values, 1));
    for (size_t stops = n ? below(5) : 0; stops > 1; stops--) put(a, width, below(size), any_value(values, 0));
    if (loop->traits & TERMINATED) put(a, width, n, 0);
    memcpy(b, a, size * width);
    for (size_t changes = size ? below(4) : 0; changes; changes--) b[below(size * width)] ^= below(3) ? 32 : 1 << below(8);

    job.a = a, job.b = b, job.cursors = &apart, job.from = below(256), job.out = arenas[2];
    /* A limit may overstate an array that has a terminator. */
    job.n = loop->traits & TERMINATED && below(2) ? n + 20000 : n;
    int is_amid = loop->traits & AMID_CURSORS && n > 40 && !below(4);
    if (is_amid) job.cursors = (void *)((uintptr_t)(a + 4 + below(n - 24)) & -(uintptr_t)4);
    mix(loop->run(&job));
    if (!(loop->traits & COPIES) || is_amid) return;

    /* Now that the size of the output is known, it gets no more room than that. */
    size_t written = job.written;
    job.out = place(arenas[2], written, width);
    mix(loop->run(&job));
    mix_around(arenas[2], job.out, written * width);
    if (loop->traits & MAY_OVERLAP && a > arenas[0] + 512 && a + size * width + 512 < arenas[0] + ARENA) {
        job.out = a + (below(3) ? (ptrdiff_t)below(100) - 50 : 0) * (ptrdiff_t)width;
        mix(loop->run(&job));
        mix_around(arenas[0], job.out, size * width);
    }
}

static int drive(const struct loop *loops, int count) {
    static struct values values;
    for (int number = 0; number < count; number++) {
        seed = (uint64_t)number, checksum = 0;
        for (int round = 0; round < 8; round++) {
            struct job job = {.x = (int64_t)below(300) - 100};
            if (round > 5) job.x *= (int64_t)random_bits();
            job.y = job.x + (int64_t)below(round % 2 ? 90 : 40000) - 5;
            sort_values(&loops[number], &job, &values);
            for (size_t n = 0; n < 110; n++) trial(&loops[number], job, &values, n);
            for (int i = 0; i < 3; i++) trial(&loops[number], job, &values, below(LONGEST));
        }
        printf("loop %d: %016llx\n", number, (unsigned long long)checksum);
        fflush(stdout);
    }
    return 0;
}
