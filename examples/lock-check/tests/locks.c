#include <errno.h>
#include <pthread.h>

struct account { int balance; pthread_mutex_t lock; };
pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER;
static void take(struct account *), give(struct account *);

int leaks_early(int n) {
    pthread_mutex_lock(&table);
    if (n < 0) return -1;
    pthread_mutex_unlock(&table);
    return 0;
}

void leaks_always(void) {
    pthread_mutex_lock(&table);
    pthread_mutex_unlock(&other);
}

int leaks_through_wrapper(struct account *from, int amount) {
    take(from);
    if (from->balance < amount) return 0;
    from->balance -= amount;
    give(from);
    return 1;
}

void leaks_when_tried(int n) {
    if (pthread_mutex_trylock(&table) == 0 && n) pthread_mutex_unlock(&table);
}

int leaks_one_of_many(struct account *all, int n) {
    take(&all[n]);
    if (all[n].balance < 0) return -1;
    give(&all[n]);
    return 0;
}

static _Bool try_lock(void) { return pthread_mutex_trylock(&other) == 0; }
void sound_when_tried(struct account *all, int n) {
    if (pthread_mutex_trylock(&all[n].lock) == EBUSY) return;
    give(&all[n]);
    if (!try_lock()) return;
    pthread_mutex_unlock(&other);
}

int sound(struct account *all, int n) {
    if (pthread_mutex_lock(&table) != 0) return -1;
    for (int i = 0; i < n; i++) {
        take(all);
        all->balance++;
        pthread_mutex_unlock(&all->lock);
    }
    pthread_mutex_unlock(&table);
    return leaks_early(n);
}

static void take(struct account *it) { pthread_mutex_lock(&it->lock); }
static void give(struct account *it) { pthread_mutex_unlock(&it->lock); }

int main(void) { return 0; }
