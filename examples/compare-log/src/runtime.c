/* Writes a line for each compare to $COMPARE_LOG_FILE, or else compare-log.tsv; an empty name turns
   that off. A line holds the kind, the place and the two operands. Recent repeats are left out. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_BYTES = 32, REMEMBERED_BITS = 16 };

static FILE *out;
static _Thread_local int is_logging;
static uintptr_t remembered[1 << REMEMBERED_BITS];

__attribute__((constructor(101))) static void start(void) {
    const char *chosen = getenv("COMPARE_LOG_FILE"), *path = chosen ? chosen : "compare-log.tsv";
    if (*path && !(out = fopen(path, "w"))) perror(path);
}

static uint64_t mixed(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

/* The program's own malloc must not lead back here. */
static int is_news(uint64_t hash) {
    uintptr_t *slot = &remembered[hash >> (64 - REMEMBERED_BITS)];
    return !is_logging && __atomic_exchange_n(slot, hash, __ATOMIC_RELAXED) != (uintptr_t)hash;
}

static void write_line(const char *kind, const char *place, const char *left, const char *right) {
    int saved = errno;
    is_logging = 1;
    fprintf(out, "%s\t%s\t%s\t%s\n", kind, place, left, right);
    is_logging = 0;
    errno = saved;
}

static void spell_number(char *text, int is_float, int bits, uint64_t value) {
    union { uint32_t bits; float value; } narrow = {value};
    union { uint64_t bits; double value; } wide = {value};
    if (is_float) sprintf(text, "%.*g", bits == 32 ? 9 : 17, bits == 32 ? narrow.value : wide.value);
    else sprintf(text, "%lld", (long long)(value << (64 - bits)) >> (64 - bits));
}

void compare_log_numbers(const char *kind, const char *place, int bits, uint64_t left, uint64_t right) {
    if (!out || !is_news(mixed(mixed(mixed(0, (uintptr_t)place), left), right))) return;
    char texts[2][32];
    spell_number(texts[0], *kind == 'f', bits, left);
    spell_number(texts[1], *kind == 'f', bits, right);
    write_line(kind, place, texts[0], texts[1]);
}

/* What is not printable becomes \xNN. */
static uint64_t spell_bytes(char *text, const unsigned char *bytes, size_t size, int is_text, uint64_t hash) {
    for (size_t i = 0; i < size && i < MOST_BYTES && (bytes[i] || !is_text); i++) {
        hash = mixed(hash, bytes[i]);
        if (bytes[i] >= ' ' && bytes[i] <= '~' && bytes[i] != '\\') *text++ = bytes[i];
        else text += sprintf(text, "\\x%02x", bytes[i]);
    }
    *text = 0;
    return mixed(hash, 256);
}

void compare_log_bytes(const char *kind, const char *place, const void *left, const void *right, size_t size,
                       int is_text) {
    if (!out) return;
    char texts[2][4 * MOST_BYTES + 1];
    uint64_t hash = spell_bytes(texts[0], left, size, is_text, mixed((uintptr_t)kind, (uintptr_t)place));
    if (is_news(spell_bytes(texts[1], right, size, is_text, hash))) write_line(kind, place, texts[0], texts[1]);
}
