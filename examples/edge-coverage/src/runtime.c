/* Writes the counters at exit, to $EDGE_COVERAGE_FILE or else edge-coverage.tsv.
   Under AFL it moves them into the shared map instead, and serves AFL's requests for runs. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AFL_MAP_SIZE = 1 << 16, AFL_REQUESTS = 198, AFL_REPLIES = 199 };

static struct record {
    uint8_t *counters; /* The first counts the function's entry. */
    struct record *next;
    const char *function, *file;
    uint32_t line, count;
} *records;

void edge_coverage_register(struct record **table) {
    for (; *table; table++) {
        (*table)->next = records;
        records = *table;
    }
}

static void write_report(void) {
    const char *chosen = getenv("EDGE_COVERAGE_FILE"), *path = chosen ? chosen : "edge-coverage.tsv";
    FILE *out = fopen(path, "w");
    for (struct record *record = records; out && record; record = record->next) {
        fprintf(out, "%s\t%s:%u\t", record->function, record->file, (unsigned)record->line);
        for (uint32_t i = 0; i < record->count; i++) fprintf(out, i ? " %d" : "%d", record->counters[i]);
        fputc('\n', out);
    }
    if (!out || fclose(out)) perror(path);
}

/* A program with more edges than the map has bytes starts over, and some edges share a byte. */
static void move_counters(uint8_t *map) {
    uint32_t used = 1; /* AFL's tools keep byte 0 for themselves. */
    for (struct record *record = records; record; record = record->next) {
        if (record->count >= AFL_MAP_SIZE) continue;
        if (used + record->count > AFL_MAP_SIZE) used = 1;
        record->counters = map + used;
        used += record->count;
    }
}

/* Returns in a new child for each run, or at once if AFL wants just this one. */
static void serve_forks(void) {
    int32_t word = 0;
    if (write(AFL_REPLIES, &word, 4) != 4) return;
    while (read(AFL_REQUESTS, &word, 4) == 4) {
        pid_t child = fork();
        if (child == 0) {
            close(AFL_REQUESTS);
            close(AFL_REPLIES);
            return;
        }
        int status;
        if (child < 0 || write(AFL_REPLIES, &child, 4) != 4) break;
        if (waitpid(child, &status, 0) < 0 || write(AFL_REPLIES, &status, 4) != 4) break;
    }
    _exit(0);
}

/* Every unit has registered by now, at priority 101. */
__attribute__((constructor(102))) static void start(void) {
    const char *id = getenv("__AFL_SHM_ID");
    void *map = id ? shmat(atoi(id), NULL, 0) : (void *)-1;
    if (map == (void *)-1) {
        atexit(write_report);
    } else {
        move_counters(map);
        serve_forks();
    }
}
