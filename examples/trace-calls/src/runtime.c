/* Writes a line for each event to $TRACE_CALLS_FILE, or else trace-calls.log:
   `> f` on entry, `< f` on return, `! f` when an exception leaves it. A longjmp leaves no line. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST_INDENT = 40 };

static FILE *out;
static _Thread_local int depth, is_logging;

__attribute__((constructor(101))) static void start(void) {
    const char *chosen = getenv("TRACE_CALLS_FILE"), *path = chosen ? chosen : "trace-calls.log";
    if (!(out = fopen(path, "w"))) perror(path);
}

/* The program must not notice: errno stays, and its own traced malloc cannot lead back here. */
static void log_line(int level, char sign, const char *function) {
    if (!out || is_logging) return;
    int saved = errno;
    is_logging = 1;
    fprintf(out, "%*s%c %s\n", 2 * (level < DEEPEST_INDENT ? level : DEEPEST_INDENT), "", sign, function);
    is_logging = 0;
    errno = saved;
}

void trace_calls_enter(const char *function) { log_line(depth++, '>', function); }
void trace_calls_return(const char *function) { log_line(--depth, '<', function); }
void trace_calls_unwind(const char *function) { log_line(--depth, '!', function); }
