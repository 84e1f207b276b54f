// Each struct would shrink, but the program can tell, so it is refused or a part of it is pinned.
// ONLY: gcc !powerpc
// RUN: -O1 -w -fno-strict-aliasing -p struct-reorder:whole-program=true
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PADDED { char a; long b; char c; long d; }
struct base { char a; long b; };

struct bytes PADDED; // MISSED: byte-wise access
struct first { short a; long b; char c; long d; }; // MISSED: first member
struct upcast PADDED; // APPLIED: 'a' stays first
struct prefix PADDED; // MISSED: is used as one to struct base
struct detour PADDED; // MISSED: is used as one to struct base
struct member PADDED; // MISSED: union
struct pointed PADDED; // MISSED: moved by a number of bytes
struct written PADDED; // MISSED: I/O
struct inner PADDED; // MISSED: it is reached from struct outer
struct outer { struct inner inner; }; // MISSED: I/O
struct compared PADDED; // MISSED: 'memcmp'
struct partial PADDED; // MISSED: an offset in it is the length
struct literal PADDED; // MISSED: not clearly whole objects
struct truncated PADDED; // MISSED: holds only a part of it
struct copied PADDED; // MISSED: not clearly whole objects
struct spanned PADDED; // NOTE: keeps all that follows it
struct walked { char a; long x, y; char c; }; // NOTE: keeps all that follows it
struct ordered { char a; double b; float c; double d; }; // MISSED: compared or subtracted
struct strided PADDED; // MISSED: moved by a number of bytes
struct hopped { char a; long b; char c; }; // MISSED: byte-wise access
struct storage { char a; long b; char bytes[8]; char c; }; // MISSED: field address
struct number PADDED; // MISSED: a pointer is worked out from the number
struct variadic PADDED; // MISSED: moved by a number of bytes
struct callback PADDED; // MISSED: cast
struct cached PADDED; // MISSED: is used as one to struct base
struct freed { struct base base; char c; long d; char e; }; // APPLIED: 'base' stays first
struct assembly PADDED; // MISSED: inline asm
struct named PADDED; // MISSED: inline asm
struct lent PADDED; // MISSED: code outside the program
struct section PADDED; // MISSED: attribute `section`
struct asserted PADDED; // MISSED: an assertion
struct old_style PADDED; // MISSED: an assertion
struct offset PADDED; // MISSED: an assertion
struct measured PADDED; // MISSED: an array bound
struct __attribute__((packed)) packed PADDED; // MISSED: packed
#pragma pack(push, 2)
struct pragma PADDED; // MISSED: packed
#pragma pack(pop)
struct aligned { char a; _Alignas(16) long b; char c; }; // MISSED: alignment
struct reserved { char a; long b; int : 3; char c; }; // MISSED: unnamed bit-field
struct free_to_move PADDED; // APPLIED

union either { struct member member; struct base base; };
union pointers { struct pointed *pointed; long *word; };
struct room { char bytes[sizeof(struct measured)]; };
_Static_assert(sizeof(struct asserted) == 32, "");
typedef char check[sizeof(struct old_style) == 32 ? 1 : -1];
_Static_assert(offsetof(struct offset, d) == 24, "");
__attribute__((section("records"))) struct section in_section = {1, 2, 3, 4};
struct named by_name = {1, 2, 3, 4};

static void say(long number) { printf("%ld\n", number); }
static long second_word(int count, ...) { va_list args; va_start(args, count); return va_arg(args, long *)[1]; }
static void *hop(void *p) { return (char *)p + 48; }

static long get_b(struct base *base) { return base->b; }
static void *same_block(size_t size) { static void *block; return block ? block : (block = calloc(1, size)); }

#define MAKE(type) static struct type type = {1, 2, 3, 4}
int main(void) {
    MAKE(bytes); say(((char *)&bytes)[16]);
    MAKE(first); say(*(short *)&first);
    MAKE(upcast); say(((struct upcast *)&upcast.a)->d);
    MAKE(prefix); say(get_b((struct base *)&prefix));
    MAKE(detour); void *any = &detour; say(get_b(any));
    union either either = {{1, 2, 3, 4}}; say(either.base.b);
    MAKE(pointed); union pointers pointers = {&pointed}; say(pointers.word[1]);
    MAKE(written); fwrite(&written, sizeof written, 1, stdout);
    static struct outer outer = {{1, 2, 3, 4}}; fwrite(&outer, sizeof outer, 1, stdout);
    static struct compared low = {1, 9}, high = {2, 1}; say(memcmp(&low, &high, sizeof low) < 0);
    MAKE(partial); memset(&partial, 0, offsetof(struct partial, c)); say(partial.d);
    static struct literal literal[2] = {{1}, {2, 3}}; memset(literal, 0, 32); say(literal[1].b + 0 * sizeof(struct literal));
    struct truncated *truncated = malloc(offsetof(struct truncated, c)); truncated->a = 1; free(truncated);
    MAKE(copied); long words[4]; memcpy(words, &copied, sizeof copied); say(words[1]);
    MAKE(spanned); memset(&spanned.b, 0, 16); say(spanned.d);
    MAKE(walked); long *x = &walked.x; say(x[1]);
    MAKE(ordered); say((void *)&ordered.c < (void *)&ordered.d);
    static struct strided strided[2] = {{1}, {2}}; say(((struct strided *)((void *)strided + 32))->a);
    static struct hopped hopped[3] = {{1}, {2}, {3}}; say(((struct hopped *)hop(hopped))->a);
    static struct storage storage; *(long *)storage.bytes = 5; say((uintptr_t)storage.bytes % 8);
    MAKE(number); say(*(long *)((uintptr_t)&number + 8));
    MAKE(variadic); say(second_word(1, &variadic));
    MAKE(callback); say(((long (*)(struct callback *))get_b)(&callback));
    struct cached *cached = same_block(sizeof *cached); cached->b = 7; say(get_b(same_block(sizeof *cached)));
    struct freed *freed = malloc(sizeof *freed); free(&freed->base);
    MAKE(assembly); __asm__ volatile("" : : "m"(assembly.b));
    __asm__ volatile("/* by_name */");
    MAKE(lent); if (!stdout) setbuf(stdout, (void *)&lent);
    MAKE(free_to_move); say(free_to_move.d);
    return 0;
}
