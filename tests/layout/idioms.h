// What the programs of safe.c and unsafe.c share.
#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// 32 bytes as declared, and 24 at best.
#define BODY char tag; long value; char live; long count;
#define SET(p, n) ((p)->tag = 'a' + (n), (p)->value = 1000 + (n), (p)->live = 1 + (n), (p)->count = 70 + (n))
#define SHOW(p) printf("%d %ld %d %ld\n", (p)->tag, (p)->value, (p)->live, (p)->count)
#define SAY(n) printf("%ld\n", (long)(n))
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define container_of(p, type, member) ((type *)((char *)(p) - offsetof(type, member)))
// A number that no analysis knows.
#define HIDDEN(n) atoi(#n)
// Prints a hash of the first bytes of an object.
static inline void peek(const void *object) { const unsigned char *b = object; unsigned h = 0, i; for (i = 0; i < 16; i++) h = h * 31 + b[i]; SAY(h); }
