// Something for each of the passes whose messages the wire's fuzzer corrupts.
struct limits { unsigned start, end; } limits = {1, 4242};

unsigned match(const unsigned char *a, const unsigned char *b, unsigned scale, unsigned *sum) {
    unsigned i = limits.start, end = limits.end;
    while (i < end && a[i] == b[i]) i++;
    for (unsigned j = 0; j < i; j++) sum[j] += scale * (scale ^ 4242);
    return i;
}
