/* For the drivers of the parsers: `PROGRAM [ROUNDS]` works on stdin that many times, and prints a
   checksum of what the library gave it. */
#include "read_input.h"

static unsigned long long checksum;

static inline void mix(unsigned long long value) { checksum = checksum * 1000003 + value; }

/* In later rounds only the length counts, so that the time is the library's. */
static int is_first_round = 1;

static inline void mix_text(const void *text, size_t size) {
    mix(size);
    if (is_first_round)
        for (size_t i = 0; i < size; i++) mix(((const unsigned char *)text)[i]);
}

/* `text` ends with a NUL, which `size` does not count. */
static void one_round(const char *text, size_t size);

int main(int argc, char **argv) {
    size_t size;
    unsigned char *text = read_input(&size);
    text[size] = 0;
    for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; rounds--, is_first_round = 0)
        one_round((const char *)text, size);
    printf("%llx\n", checksum);
    return 0;
}
