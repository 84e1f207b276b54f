// Answers questions with isl. Each line of input is "SET" (is it empty?) or "SET|SET" (is the
// first inside the second?), and gets a line with 1 or 0.
#include <isl/ctx.h>
#include <isl/set.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    isl_ctx *ctx = isl_ctx_alloc();
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        isl_set *first = isl_set_read_from_str(ctx, strtok(line, "|"));
        const char *rest = strtok(NULL, "|");
        isl_set *second = rest ? isl_set_read_from_str(ctx, rest) : NULL;
        isl_bool answer = rest ? isl_set_is_subset(first, second) : isl_set_is_empty(first);
        if (answer == isl_bool_error)
            return 1;
        printf("%d\n", answer);
        isl_set_free(first);
        isl_set_free(second);
    }
    return 0;
}
