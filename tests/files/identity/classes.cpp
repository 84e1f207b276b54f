// Exceptions, virtual bases, lambdas, member pointers and guarded statics.
// RUN: -O0 -p identity
// RUN: -O2 -g -p identity
// IDENTICAL
#include "../support.h"

struct Noisy {
    int id;
    ~Noisy() { printf("~%d ", id); }
};

struct Shape {
    virtual ~Shape() {}
    virtual int sides() const = 0;
};
struct Named : virtual Shape { const char *name = "square"; };
struct Even : virtual Shape { int sides() const override { return 4; } };
struct Square : Named, Even {};

SUBJECT int risky(int i) {
    if (i == 2) throw Square();
    if (i == 4) throw i;
    return i;
}

template <typename F> int attempt(int n, int k, F &&report) noexcept(false) {
    int sum = 0;
    for (int i = 0; i < n; i++) try {
        Noisy outer{i}, inner{risky(i) * 10};
        sum += k * k;
    } catch (const Shape &shape) {
        report(shape);
    } catch (...) {
        Noisy last{-1};
        throw;
    }
    return sum;
}

SUBJECT Noisy made_once() noexcept {
    static int first = risky(7);
    return Noisy{first};
}

int main(int argc, char **) {
    int (Shape::*measure)() const = &Shape::sides;
    try {
        attempt(argc + 5, argc, [&](const Shape &s) { printf("%s:%d ", dynamic_cast<const Named &>(s).name, (s.*measure)()); });
    } catch (int thrown) {
        printf("caught %d ", thrown + made_once().id);
    }
    delete[] new Noisy[2]{{8}, {9}};
}
