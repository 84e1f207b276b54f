/* Compresses stdin to stdout at three levels, and checks the way back. */
#include "read_input.h"
#include <zlib.h>

int main(void) {
    size_t size;
    unsigned char *text = read_input(&size);
    unsigned char *packed = malloc(compressBound(size)), *back = malloc(size + 1);
    for (int level = 1; level <= 9; level += 4) {
        uLongf packed_size = compressBound(size), back_size = size;
        require(compress2(packed, &packed_size, text, size, level) == Z_OK, "compress");
        require(uncompress(back, &back_size, packed, packed_size) == Z_OK, "decompress");
        require(back_size == size && !memcmp(back, text, size), "round trip");
        require(fwrite(packed, 1, packed_size, stdout) == packed_size, "write");
    }
    return 0;
}
