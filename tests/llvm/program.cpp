// Exceptions, a switch, computed gotos, vectors, atomics, alias scopes and a tail call that must stay one.
extern "C" int printf(const char *, ...);
struct Shape {
    virtual ~Shape() {}
    virtual int area(int scale) { if (scale < 0) throw scale; return 3 * scale; }
};
static inline void blend(int *__restrict to, const int *__restrict from, int n) {
    for (int i = 0; i < n; i++) to[i] = to[i] * 3 + (from[i] > 7 ? from[i] : 7);
}
__attribute__((noinline)) int interpret(const char *code) {
    static void *const labels[] = {&&stop, &&twice, &&next};
    int sum = 1;
    goto *labels[*code++];
twice: sum *= 2; goto *labels[*code++];
next: sum += 5; goto *labels[*code++];
stop: return sum;
}
__attribute__((noinline)) int pick(Shape &shape, int k) {
    try {
        switch (k) {
        case 1: return shape.area(k);
        case 4: return printf("four\n");
        case 9: return shape.area(-k);
        }
    } catch (int thrown) { return thrown / (k - 7); }
    return 0;
}
__attribute__((noinline)) int jump(Shape &shape, int k) { [[clang::musttail]] return pick(shape, k * 3 + 1); }
int counter, left[40], right[40];
int main(int argc, char **) {
    Shape shape;
    for (int i = 0; i < 40; i++) left[i] = i ^ argc, right[i] = 40 - i;
    blend(left, right + argc, 30 + argc);
    __atomic_fetch_add(&counter, left[17], __ATOMIC_SEQ_CST);
    printf("%d %d %d %f\n", counter, pick(shape, 8 + argc), jump(shape, argc), argc * 0.1 + left[3]);
    return interpret("\1\2\1") != 14;
}
