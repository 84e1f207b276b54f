// The run time of struct-profile, for glibc on Linux.
//
// An object is a struct at an address, from the first use of one of its fields until its block is
// freed. So no allocation needs a type, and wrappers, hooks and arenas all count alike.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// The program may have its own of each.
#define REPLACEABLE __attribute__((weak))
#define PER_THREAD static __thread __attribute__((tls_model("initial-exec")))

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);
extern char __executable_start[] REPLACEABLE, _end[] REPLACEABLE;

// An object is `alone` if its block has just its size.
struct live {
    uint64_t alone, others;
};

struct type {
    struct type *next;
    const char *id;
    uint64_t size, counters;
    struct live now, at_peak;
    uint64_t uses[];
};

enum kind { BLOCK, DESCRIPTION, ALONE, OTHER };

struct entry {
    struct entry *next;
    uintptr_t address;
    enum kind kind;
    union {
        struct type *type;
        size_t bytes;
    };
};

// All that starts in one granule is in one bucket, so a range of addresses is quick to clear.
enum { GRANULE = 64, FIRST_BUCKETS = 1 << 12, CHUNK = 1 << 20 };

static struct entry **buckets, *spare;
static size_t bucket_count, entry_count;
static struct type *types;
// The bytes of all blocks, mappings and static objects.
static int64_t level, peak;
static char is_locked, path[4096];
PER_THREAD char is_inside;
PER_THREAD uintptr_t stack_start, stack_size;

static void *pages(size_t bytes) {
    long mapped = syscall(SYS_mmap, 0L, bytes, (long)(PROT_READ | PROT_WRITE),
                          (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
    if (mapped != -1) return (void *)mapped;
    fputs("sidepass: struct-profile has run out of memory\n", stderr);
    abort();
}

static void *take(size_t bytes) {
    static char *next;
    static size_t left;
    bytes = (bytes + 7) & ~(size_t)7;
    if (bytes > left) next = pages(left = bytes + CHUNK);
    left -= bytes;
    return (next += bytes) - bytes;
}

// Fails in a signal handler that has interrupted this code.
static int enter(void) {
    if (is_inside) return 0;
    is_inside = 1;
    while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) sched_yield();
    if (!buckets) buckets = pages((bucket_count = FIRST_BUCKETS) * sizeof *buckets);
    return 1;
}

static void leave(void) {
    __atomic_clear(&is_locked, __ATOMIC_RELEASE);
    is_inside = 0;
}

static struct entry **bucket_of(uintptr_t address) {
    return &buckets[(address / GRANULE + (address >> 26) * 7919) & (bucket_count - 1)];
}

static void link_in(struct entry *entry) {
    entry->next = *bucket_of(entry->address);
    *bucket_of(entry->address) = entry;
}

static void link_all(struct entry *list) {
    for (struct entry *next; list; list = next) next = list->next, link_in(list);
}

static struct entry *add(uintptr_t address, enum kind kind) {
    if (++entry_count > 2 * bucket_count) {
        struct entry **old = buckets;
        size_t old_count = bucket_count;
        buckets = pages((bucket_count *= 4) * sizeof *buckets);
        for (size_t index = 0; index < old_count; index++) link_all(old[index]);
        syscall(SYS_munmap, old, old_count * sizeof *old);
    }
    struct entry *entry = spare ? spare : take(sizeof *entry);
    spare = entry->next;
    entry->address = address, entry->kind = kind;
    link_in(entry);
    return entry;
}

static struct entry *find(uintptr_t address, enum kind kind) {
    struct entry *entry = *bucket_of(address);
    while (entry && (entry->address != address || entry->kind != kind)) entry = entry->next;
    return entry;
}

// Unlinks all that starts in a range.
static struct entry *extract(uintptr_t start, size_t bytes) {
    struct entry *taken = NULL;
    size_t granules = (start % GRANULE + bytes + GRANULE - 1) / GRANULE;
    for (size_t index = 0; index < granules && index < bucket_count; index++) {
        struct entry **link =
            granules < bucket_count ? bucket_of(start + index * GRANULE) : &buckets[index];
        for (struct entry *entry; (entry = *link);)
            if (entry->address - start < bytes)
                *link = entry->next, entry->next = taken, taken = entry;
            else
                link = &entry->next;
    }
    return taken;
}

// Comes before the level falls: the objects of a peak are used only after it is reached.
static void note_peak(void) {
    if (level < peak) return;
    peak = level;
    for (struct type *type = types; type; type = type->next) type->at_peak = type->now;
}

static void drop(struct entry *entry) {
    if (entry->kind == BLOCK) level -= entry->bytes;
    if (entry->kind == ALONE) entry->type->now.alone--;
    if (entry->kind == OTHER) entry->type->now.others--;
    entry->next = spare, spare = entry, entry_count--;
}

static void clear(uintptr_t start, size_t bytes) {
    note_peak();
    for (struct entry *entry = extract(start, bytes), *next; entry; entry = next)
        next = entry->next, drop(entry);
}

static void add_block(void *block, size_t bytes) {
    level += add((uintptr_t)block, BLOCK)->bytes = bytes;
}

static void *allocated(void *block, size_t bytes) {
    if (block && enter()) add_block(block, bytes ? bytes : 1), leave();
    return block;
}

REPLACEABLE void *malloc(size_t bytes) { return allocated(__libc_malloc(bytes), bytes); }

REPLACEABLE void *calloc(size_t count, size_t each) {
    return allocated(__libc_calloc(count, each), count * each);
}

REPLACEABLE void *memalign(size_t align, size_t bytes) {
    return allocated(__libc_memalign(align, bytes), bytes);
}

REPLACEABLE void *aligned_alloc(size_t align, size_t bytes) { return memalign(align, bytes); }

REPLACEABLE int posix_memalign(void **out, size_t align, size_t bytes) {
    if (align < sizeof(void *) || align & (align - 1)) return EINVAL;
    void *block = memalign(align, bytes);
    return block ? (*out = block, 0) : ENOMEM;
}

REPLACEABLE void free(void *block) {
    if (block && enter()) {
        struct entry *entry = find((uintptr_t)block, BLOCK);
        if (entry) clear(entry->address, entry->bytes);
        leave();
    }
    __libc_free(block);
}

// The objects move with their block. No other thread may get the old addresses before that.
REPLACEABLE void *realloc(void *old, size_t bytes) {
    if (!old) return malloc(bytes);
    if (!enter()) return __libc_realloc(old, bytes);
    uintptr_t start = (uintptr_t)old;
    struct entry *known = find(start, BLOCK);
    void *block = __libc_realloc(old, bytes);
    if (known && (block || !bytes)) {
        if (bytes < known->bytes) clear(start + bytes, known->bytes - bytes);
        if (bytes && (uintptr_t)block != start) {
            struct entry *moved = extract(start, bytes < known->bytes ? bytes : known->bytes);
            for (struct entry *entry = moved; entry; entry = entry->next)
                entry->address += (uintptr_t)block - start;
            link_all(moved);
        }
        if (bytes) level += bytes - known->bytes, known->bytes = bytes;
        for (struct entry *entry = *bucket_of((uintptr_t)block); entry; entry = entry->next)
            if (entry->address == (uintptr_t)block && entry->kind == ALONE &&
                entry->type->size != bytes)
                entry->kind = OTHER, entry->type->now.alone--, entry->type->now.others++;
    } else if (block) {
        add_block(block, bytes);
    }
    leave();
    return block;
}

REPLACEABLE void *mmap(void *hint, size_t bytes, int access, int flags, int file, off_t offset) {
    void *block =
        (void *)syscall(SYS_mmap, hint, bytes, (long)access, (long)flags, (long)file, offset);
    int is_new_memory = block != MAP_FAILED && flags & MAP_ANONYMOUS && !(flags & MAP_FIXED);
    return is_new_memory ? allocated(block, bytes) : block;
}

REPLACEABLE __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

REPLACEABLE int munmap(void *start, size_t bytes) {
    if (enter()) clear((uintptr_t)start, bytes), leave();
    return syscall(SYS_munmap, start, bytes);
}

// A description is `SIZE COUNTERS ID`. Each unit has its own copy.
static struct type *type_of(const char *description) {
    struct entry *known = find((uintptr_t)description, DESCRIPTION);
    if (known) return known->type;
    char *id;
    uint64_t size = strtoull(description, &id, 10), counters = strtoull(id, &id, 10);
    struct type *type = types;
    for (id++; type && strcmp(type->id, id);) type = type->next;
    if (!type) {
        type = take(sizeof *type + counters * sizeof *type->uses);
        type->id = strcpy(take(strlen(id) + 1), id);
        type->size = size, type->counters = counters, type->next = types, types = type;
    }
    return add((uintptr_t)description, DESCRIPTION)->type = type;
}

static void find_stack(void) {
    int error = errno;
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 1;
    stack_size = size;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0)
        pthread_attr_getstack(&attributes, &start, &size), pthread_attr_destroy(&attributes);
    stack_start = (uintptr_t)start, stack_size = size, errno = error;
}

static void note_object(uintptr_t address, struct type *type) {
    int is_alone = 0;
    for (struct entry *entry = *bucket_of(address); entry; entry = entry->next) {
        if (entry->address != address) continue;
        if (entry->kind >= ALONE && entry->type == type) return;
        is_alone |= entry->kind == BLOCK && entry->bytes == type->size;
    }
    add(address, is_alone ? ALONE : OTHER)->type = type;
    ++*(is_alone ? &type->now.alone : &type->now.others);
    if (address >= (uintptr_t)__executable_start && address < (uintptr_t)_end) level += type->size;
}

void sidepass_struct_use(const char *description, unsigned counter, const void *object) {
    uintptr_t address = (uintptr_t)object;
    if (!stack_size && !is_inside) find_stack();
    if (!enter()) return;
    struct type *type = type_of(description);
    type->uses[counter]++;
    // Taking the address of a field, as `container_of` does, needs no object there.
    if (counter % 3 != 2 && address - stack_start >= stack_size) note_object(address, type);
    leave();
}

static void before_fork(void) { enter(); }

// The parent writes what has been counted so far.
static void in_child(void) {
    for (struct type *type = types; type; type = type->next)
        memset(type->uses, 0, type->counters * sizeof *type->uses);
    leave();
}

__attribute__((constructor(101))) static void start(void) {
    const char *name = getenv("SIDEPASS_STRUCT_PROFILE");
    if (!name || !*name) name = "sidepass-structs.profile";
    if (*name != '/' && getcwd(path, sizeof path - 1)) strcat(path, "/");
    strncat(path, name, sizeof path - strlen(path) - 1);
    pthread_atfork(before_fork, leave, in_child);
}

// Appends one line of JSON.
__attribute__((destructor(101))) static void finish(void) {
    if (!types || !enter()) return;
    note_peak();
    FILE *file = fopen(path, "ae");
    if (file) {
        flock(fileno(file), LOCK_EX);
        fprintf(file, "{\"format\":1,\"peak\":%lld,\"structs\":{", (long long)peak);
        for (struct type *type = types; type; type = type->next) {
            fprintf(file, "\"%s\":{\"alone\":%llu,\"others\":%llu,\"uses\":[", type->id,
                    (unsigned long long)type->at_peak.alone,
                    (unsigned long long)type->at_peak.others);
            for (uint64_t index = 0; index < type->counters; index++)
                fprintf(file, "%s%llu", index ? "," : "", (unsigned long long)type->uses[index]);
            fputs(type->next ? "]}," : "]}", file);
        }
        fputs("}}\n", file);
    }
    if (!file || fclose(file))
        fprintf(stderr, "sidepass: cannot write the profile %s: %s\n", path, strerror(errno));
    leave();
}
