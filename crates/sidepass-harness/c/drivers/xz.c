/* Compresses stdin to stdout at preset 6. Unless it has an argument, it also checks the way back. */
#include "read_input.h"
#include <lzma.h>

int main(int argc, char **argv) {
    size_t size, packed_size = 0;
    unsigned char *text = read_input(&size);
    size_t room = lzma_stream_buffer_bound(size);
    unsigned char *packed = malloc(room);
    (void)argv;
    require(lzma_easy_buffer_encode(6, LZMA_CHECK_CRC32, NULL, text, size, packed, &packed_size, room) == LZMA_OK,
            "compress");
    if (argc == 1) {
        unsigned char *back = malloc(size + 1);
        uint64_t memory = UINT64_MAX;
        size_t read = 0, written = 0;
        require(lzma_stream_buffer_decode(&memory, 0, NULL, packed, &read, packed_size, back, &written, size) == LZMA_OK,
                "decompress");
        require(written == size && !memcmp(back, text, size), "round trip");
    }
    return fwrite(packed, 1, packed_size, stdout) != packed_size;
}
