/* Standard input, read whole, for the drivers. There is room for one more byte. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static unsigned char *read_input(size_t *size) {
    unsigned char *bytes = NULL;
    size_t capacity = 1 << 15;
    *size = 0;
    do {
        capacity *= 2;
        bytes = (unsigned char *)realloc(bytes, capacity);
        require(bytes != NULL, "allocate");
        *size += fread(bytes + *size, 1, capacity - *size, stdin);
    } while (*size == capacity);
    require(!ferror(stdin), "read");
    return bytes;
}
