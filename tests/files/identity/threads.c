// Threads that share a counter, one of which leaves through pthread_exit.
// RUN: -O0 -pthread -p identity
// RUN: -O2 -g -pthread -p identity
// IDENTICAL
#include <pthread.h>
#include "../support.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long total;
static int go;

SUBJECT void add(long amount) {
    pthread_mutex_lock(&lock);
    total += amount;
    pthread_mutex_unlock(&lock);
}

static void *work(void *step) {
    while (!__atomic_load_n(&go, __ATOMIC_ACQUIRE)) sched_yield();
    for (int i = 0; i < 1000; i++) add((long)step);
    if ((long)step == 3) pthread_exit(NULL);
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    __atomic_store_n(&go, 1, __ATOMIC_RELEASE);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    printf("%ld\n", total);
}
