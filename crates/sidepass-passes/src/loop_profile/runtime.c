/* Counts what loops do, and at exit adds it to $SIDEPASS_PROFILE or else ./sidepass.profile.

   The counters are in memory that forked children share, and whoever writes them out takes them.
   So each count is written once, even that of a child that ends by _exit or exec.
   Each program and each shared library has its own copy of this file. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIDDEN __attribute__((visibility("hidden")))

enum { LENGTHS = 12, LINE_BYTES = 64, CACHE_LINES = 1 << 14 };
static const char header[] = "sidepass-profile 1";

/* Its size is a power of two, so that no padding comes between two in their section. */
struct record {
    uintptr_t *counters;
    uintptr_t count;
    const char *description;
    uint64_t *sums;
};

extern struct record __start_sidepass_loops[] HIDDEN __attribute__((weak));
extern struct record __stop_sidepass_loops[] HIDDEN __attribute__((weak));

static char *path;

static void count(struct record *record, uintptr_t position) {
    if (record->counters) __atomic_fetch_add(&record->counters[position], 1, __ATOMIC_RELAXED);
}

HIDDEN void sidepass_loop_iteration(struct record *record, uintptr_t is_first) {
    if (is_first) count(record, 0);
    count(record, 1);
}

/* `length` is that of the run which this iteration has joined, or 0. */
HIDDEN void sidepass_loop_run(struct record *record, uintptr_t position, uintptr_t length) {
    if (!length) return;
    count(record, position);
    if (!(length & (length - 1)) && length < 1u << LENGTHS) count(record, position + 1 + __builtin_ctzl(length));
}

/* Models a cache of 1 MiB. A line next to one that it has is taken to be on its way. */
HIDDEN void sidepass_loop_access(struct record *record, uintptr_t position, const void *address) {
    static uintptr_t cache[CACHE_LINES];
    uintptr_t line = (uintptr_t)address / LINE_BYTES;
    int is_there = 0;
    for (uintptr_t near = line - 1; near != line + 2; near++)
        is_there |= __atomic_load_n(&cache[near % CACHE_LINES], __ATOMIC_RELAXED) == near;
    __atomic_store_n(&cache[line % CACHE_LINES], line, __ATOMIC_RELAXED);
    count(record, position);
    if (!is_there) count(record, position + 1);
}

__attribute__((constructor(101))) static void start(void) {
    struct record *first = __start_sidepass_loops, *end = __stop_sidepass_loops;
    size_t total = 1;
    int old_errno = errno;
    for (struct record *record = first; record != end; record++) total += record->count;
    uintptr_t *counters = mmap(NULL, total * sizeof *counters, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    /* The program may change its folder before it ends. */
    const char *name = getenv("SIDEPASS_PROFILE");
    if (!name || !*name) name = "sidepass.profile";
    char *folder = *name == '/' ? NULL : getcwd(NULL, 0);
    if (counters == MAP_FAILED || asprintf(&path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name) < 0) {
        perror("sidepass: cannot start the loop profile");
        path = NULL;
    }
    for (struct record *record = first; path && record != end; counters += record++->count) record->counters = counters;
    free(folder);
    errno = old_errno;
}

/* Another process may replace the file while this one waits for its lock. */
static FILE *open_locked(void) {
    for (;;) {
        struct stat opened, current;
        FILE *file = fopen(path, "a+e");
        if (!file) return NULL;
        while (flock(fileno(file), LOCK_EX) && errno == EINTR) {}
        if (fstat(fileno(file), &opened) || stat(path, &current) || opened.st_ino == current.st_ino) return rewind(file), file;
        fclose(file);
    }
}

static int by_description(const void *a, const void *b) {
    return strcmp((*(struct record *const *)a)->description, (*(struct record *const *)b)->description);
}

/* Adds the old lines of our loops to their sums, and copies the others. Gives 0 if it is no whole profile. */
static int carry_over(FILE *old, FILE *fresh, struct record **sorted, size_t size) {
    char *buffer = NULL;
    size_t room = 0;
    int is_open = 0, is_whole = 1;
    while (is_whole && getline(&buffer, &room, old) > 0) {
        char *line = buffer + strspn(buffer, "\xef\xbb\xbf \t");
        line[strcspn(line, "\r\n")] = 0;
        struct record wanted = {.description = strchr(line, '{')}, *key = &wanted, **ours = NULL;
        if (!*line) continue;
        if (!is_open || !wanted.description) {
            is_whole = !strcmp(line, is_open ? "end" : header);
            is_open = !is_open;
        } else if ((ours = bsearch(&key, sorted, size, sizeof *sorted, by_description))) {
            for (size_t i = 0; i < (*ours)->count; i++) (*ours)->sums[i] += strtoull(line, &line, 10);
            is_whole = line + strspn(line, " \t") == wanted.description;
        } else {
            fprintf(fresh, "%s\n", line);
        }
    }
    free(buffer);
    return is_whole && !is_open && !ferror(old);
}

/* Gives what went wrong, or NULL. */
static const char *write_profile(FILE *old, FILE *fresh) {
    size_t size = 0, total = 1;
    for (struct record *record = __start_sidepass_loops; record != __stop_sidepass_loops; record++, size++) total += record->count;
    struct record **sorted = calloc(size + 1, sizeof *sorted);
    uint64_t *sums = calloc(total, sizeof *sums), *next = sums;
    if (!sorted || !sums) return "out of memory";
    for (size_t i = 0; i < size; next += sorted[i++]->count) (sorted[i] = &__start_sidepass_loops[i])->sums = next;
    qsort(sorted, size, sizeof *sorted, by_description);

    fprintf(fresh, "%s\n", header);
    int is_whole = carry_over(old, fresh, sorted, size);
    for (size_t i = 0; i < size; i++) {
        for (size_t k = 0; k < sorted[i]->count; k++) {
            unsigned long long taken = __atomic_exchange_n(&sorted[i]->counters[k], 0, __ATOMIC_RELAXED);
            fprintf(fresh, "%llu ", sorted[i]->sums[k] + taken);
        }
        fprintf(fresh, "%s\n", sorted[i]->description);
    }
    fputs("end\n", fresh);
    free(sorted);
    free(sums);
    return is_whole ? NULL : "it is damaged, or is not a loop profile of this version";
}

__attribute__((destructor(101))) static void finish(void) {
    char *fresh_path;
    struct stat kind;
    if (!path || (!stat(path, &kind) && S_ISCHR(kind.st_mode))) return; /* /dev/null turns it off. */
    FILE *old = open_locked();
    char *real_path = old ? realpath(path, NULL) : NULL;
    if (!real_path || asprintf(&fresh_path, "%s.new", real_path) < 0) fresh_path = NULL;
    FILE *fresh = fresh_path ? fopen(fresh_path, "we") : NULL;
    const char *fault = fresh ? write_profile(old, fresh) : strerror(errno);
    if (fresh && (ferror(fresh) | fclose(fresh)) && !fault) fault = strerror(errno);
    if (!fault && rename(fresh_path, real_path)) fault = strerror(errno);
    if (fault) fprintf(stderr, "sidepass: cannot add to the loop profile %s: %s\n", path, fault);
    if (fault && fresh) unlink(fresh_path);
    if (old) fclose(old);
    free(real_path);
    free(fresh_path);
}
