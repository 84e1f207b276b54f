/* Drives generated compare loops over arrays that lie against unreadable pages.
   Each loop prints one line: its number and a checksum of its results. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* What inputs a loop takes. */
enum {
    INDEXES = 1,        /* The counter indexes the arrays, so it may start anywhere in its range. */
    WRAPS = 2,          /* The counter may pass from its highest value to its lowest. */
    STOPS = 4,          /* It reads nothing past a mismatch, so the limit may lie beyond the arrays. */
    ORDERED = 8,        /* It does nothing when the start is above the limit. */
    NEEDS_MISMATCH = 16 /* It has no limit. */
};

struct loop {
    /* Compares a[start..limit) with b[start..limit). */
    uint64_t (*probe)(void *a, void *b, int64_t start, int64_t limit);
    unsigned width, counter_bits, counter_signed, traits;
    size_t least_count, fixed_count;
};

/* The generated loops' view of the world. */
unsigned char sink;
volatile unsigned once = 1;

enum { ARENA = 1 << 17, TRIALS = 1500, RING_TRIALS = 300 };

static uint64_t state;
static unsigned char *arenas[2], *rings[2], noise[ARENA / 2];

static size_t below(size_t bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (size_t)(state >> 33) % bound;
}

static unsigned char *map(size_t size, int protection) {
    void *start = mmap(0, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) abort();
    return start;
}

static unsigned char *guarded_arena(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char *arena = map(ARENA + 2 * page, PROT_NONE) + page;
    if (mprotect(arena, ARENA, PROT_READ | PROT_WRITE)) abort();
    return arena;
}

/* Before a guard page, after one, across an inner page boundary, or at any alignment. */
static unsigned char *place(unsigned char *arena, size_t count, size_t width) {
    switch (below(6)) {
    case 0:
    case 1: return arena + ARENA - count * width;
    case 2: return arena;
    case 3: return arena + ARENA / 2 - below(count + 1) * width;
    default: return arena + 128 + below(64) * width;
    }
}

static int64_t highest(const struct loop *loop) {
    unsigned bits = loop->counter_bits - loop->counter_signed;
    return bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1;
}

/* Narrower than a pointer, so that all of its values are offsets that do not wrap. */
static int is_narrow(const struct loop *loop) { return loop->counter_bits < 8 * sizeof(void *); }

static size_t pick_count(const struct loop *loop) {
    if (loop->fixed_count) return loop->fixed_count;
    size_t count = below(16) ? below(below(2) ? 40 : 140) : below(8) ? below(600) : 4000 + below(300);
    if ((int64_t)count > highest(loop)) count = (size_t)highest(loop);
    return count < loop->least_count ? loop->least_count : count;
}

static int64_t pick_start(const struct loop *loop, size_t count) {
    int64_t last = highest(loop) - (int64_t)count, start = (int64_t)below(70);
    if (loop->fixed_count) return 0;
    switch (below(loop->traits & INDEXES ? 6 : 2)) {
    case 0: return 0;
    case 2: return is_narrow(loop) ? last - (last > 2 ? (int64_t)below(3) : 0) : 0;
    case 3: return loop->counter_signed ? -(int64_t)below(count + 1) : 0;
    case 4: return loop->counter_signed && is_narrow(loop) ? -highest(loop) : 0;
    default: return start < last ? start : last;
    }
}

/* A limit that the loop never reaches, since a mismatch comes first. */
static int64_t pick_far_limit(const struct loop *loop, int64_t limit) {
    int64_t room = highest(loop) - (limit < 0 ? 0 : limit), extra = (int64_t)below(below(2) ? 70 : 1 << 20);
    if (loop->traits & INDEXES && !below(3)) {
        int64_t top = loop->counter_bits == 64 && !loop->counter_signed ? -1 : highest(loop);
        return top - (room > 2 ? (int64_t)below(3) : 0);
    }
    return limit + (extra < room ? extra : room);
}

static void flip_bit(unsigned char *element, size_t width) {
    size_t byte = below(width);
    element[byte] ^= (unsigned char)(1u << below(8));
}

/* The pointer that `array` is element `index` of. */
static void *base_of(unsigned char *array, int64_t index, size_t width) {
    return (void *)((uintptr_t)array - (uintptr_t)index * width);
}

static uint64_t trial(const struct loop *loop) {
    size_t width = loop->width, count = pick_count(loop);
    int64_t start = pick_start(loop, count), limit = start + (int64_t)count;
    int differs = count && (loop->traits & NEEDS_MISMATCH || below(4));
    size_t first = !differs ? count : below(2) ? below(count) : count - 1 - below(count < 34 ? count : 34);
    size_t readable = count;
    if (differs && loop->traits & STOPS && below(2)) {
        readable = first + 1;
        if (!loop->fixed_count) limit = pick_far_limit(loop, limit);
    } else if (!count && loop->traits & ORDERED && start > 0) {
        limit = (int64_t)below((size_t)start);
    }

    unsigned char *a = place(arenas[0], readable, width), *b = place(arenas[1], readable, width);
    const unsigned char *text = noise + below(4096);
    /* Half of the time, the arrays go on being equal past the limit. */
    size_t bytes = readable * width + below(2) * 64;
    size_t room_a = (size_t)(arenas[0] + ARENA - a), room_b = (size_t)(arenas[1] + ARENA - b);
    memcpy(a, text, bytes < room_a ? bytes : room_a);
    memcpy(b, text, bytes < room_b ? bytes : room_b);
    /* Later mismatches catch a search that does not find the first. */
    for (size_t i = first, left = 3; i < readable && left--; i += 1 + below(9)) flip_bit(b + i * width, width);
    return loop->probe(base_of(a, start, width), base_of(b, start, width), start, limit);
}

/* The counter wraps on its way, so the elements are the last of its range and then the first. */
static uint64_t ring_trial(const struct loop *loop) {
    size_t width = loop->width, count = loop->least_count + below(200), first = below(count + 1);
    int64_t top = highest(loop), lowest = loop->counter_signed ? -top - 1 : 0;
    int64_t start = top - (int64_t)below(100), index = start;
    unsigned char *a = base_of(rings[0] + below(64) * width, lowest, width);
    unsigned char *b = base_of(rings[1] + below(64) * width, lowest, width);
    for (size_t i = 0; i < count; i++, index = index == top ? lowest : index + 1) {
        memcpy(a + index * (int64_t)width, noise + i * width, width);
        memcpy(b + index * (int64_t)width, noise + i * width, width);
        if (i == first) flip_bit(b + index * (int64_t)width, width);
    }
    return loop->probe(a, b, start, index);
}

static int drive(const struct loop *loops, size_t count) {
    size_t ring = (sizeof(void *) > 4 ? (size_t)UINT32_MAX : UINT16_MAX) * 4 + 4096;
    for (int side = 0; side < 2; side++) {
        arenas[side] = guarded_arena();
        rings[side] = map(ring, PROT_READ | PROT_WRITE);
    }
    for (size_t i = 0; i < sizeof noise; i++) noise[i] = (unsigned char)below(256);
    for (size_t number = 0; number < count; number++) {
        const struct loop *loop = &loops[number];
        int trials = TRIALS + (loop->traits & WRAPS && is_narrow(loop) ? RING_TRIALS : 0);
        uint64_t sum = 0;
        /* Flushed first, so that a crash names its loop. */
        printf("loop %zu: ", number);
        fflush(stdout);
        for (int i = 0; i < trials; i++) {
            sum = (sum + (i < TRIALS ? trial(loop) : ring_trial(loop)) + sink) * 0x9e3779b97f4a7c15ULL;
            sum ^= sum >> 29;
        }
        printf("%016llx\n", (unsigned long long)sum);
    }
    return 0;
}
