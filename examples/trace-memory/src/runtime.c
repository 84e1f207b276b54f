/* Writes a line for each access to $TRACE_MEMORY_FILE, or else trace-memory.tsv; an empty name turns
   that off. A line holds `r` or `w`, the address, the number of bytes and the function. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *out;
static _Thread_local int is_logging;

__attribute__((constructor(101))) static void start(void) {
    const char *chosen = getenv("TRACE_MEMORY_FILE"), *path = chosen ? chosen : "trace-memory.tsv";
    if (*path && !(out = fopen(path, "w"))) perror(path);
}

/* The program must not notice: errno stays, and its own traced malloc cannot lead back here. */
void trace_memory(int kind, const void *address, size_t bytes, const char *function) {
    if (!out || is_logging) return;
    int saved = errno;
    is_logging = 1;
    fprintf(out, "%c\t%p\t%zu\t%s\n", kind, address, bytes, function);
    is_logging = 0;
    errno = saved;
}
