/* Compresses stdin to stdout, and checks the way back. */
#include "read_input.h"
#include <bzlib.h>

/* Without stdio, the library leaves this to its user. */
void bz_internal_error(int code) { exit(code ? 3 : 4); }

int main(void) {
    size_t size;
    char *text = (char *)read_input(&size);
    unsigned packed_size = size + size / 100 + 600, back_size = size;
    char *packed = malloc(packed_size), *back = malloc(size + 1);
    require(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, size, 9, 0, 0) == BZ_OK, "compress");
    require(BZ2_bzBuffToBuffDecompress(back, &back_size, packed, packed_size, 0, 0) == BZ_OK, "decompress");
    require(back_size == size && !memcmp(back, text, size), "round trip");
    return fwrite(packed, 1, packed_size, stdout) != packed_size;
}
