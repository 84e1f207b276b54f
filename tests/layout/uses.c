// What may be done with a pointer into `struct subject`, once it has come by a way of ways.c. Only
// those whose names start with `safe` are blind to the layout.

//// safe-fields
struct subject { BODY };
static void use(void *p) { SHOW((struct subject *)p); }
int main(void) { struct subject s; SET(&s, 1), pass(&s); }
//// safe-whole-copy
struct subject { BODY };
static void use(void *p) { struct subject t; memcpy(&t, p, sizeof t), SHOW(&t), free(p); }
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), pass(s); }
//// safe-one-field
struct subject { BODY };
static void use(void *p) { ++*(long *)p; }
int main(void) { struct subject s; SET(&s, 1), pass(&s.count), SHOW(&s); }
//// safe-container
struct subject { BODY };
static void use(void *p) { SHOW(container_of(p, struct subject, count)); }
int main(void) { struct subject s; SET(&s, 1), pass(&s.count); }
//// bytes
struct subject { BODY };
static void use(void *p) { SAY(((char *)p)[16]); }
int main(void) { static struct subject s; SET(&s, 1), pass(&s); }
//// written
struct subject { BODY };
static void use(void *p) { fwrite(p, 1, 17, stdout); }
int main(void) { static struct subject s; SET(&s, 1), pass(&s); }
//// prefix
struct subject { BODY };
struct header { char tag; long value; };
static void use(void *p) { SAY(((struct header *)p)->tag), SAY(((struct header *)p)->value); }
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), pass(s); }
//// first-field
struct subject { BODY };
static void use(void *p) { SAY(*(char *)p); }
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), pass(s); }
//// first-field-freed
struct subject { BODY };
static void use(void *p) { free(p); }
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), SHOW(s), pass(&s->tag); }
//// next-field
struct subject { char tag; long value, count; char live; };
static void use(void *p) { SAY(((long *)p)[1]); }
int main(void) { struct subject s; SET(&s, 1), pass(&s.value); }
//// field-before
struct subject { char tag; long value, count; char live; };
static void use(void *p) { SAY(((long *)p)[-1]); }
int main(void) { struct subject s; SET(&s, 1), pass(&s.count); }
//// rest-cleared
struct subject { char tag; long value; char name[8]; char live; long count; };
static void use(void *p) { memset(p, 0, 24); }
int main(void) { struct subject s; SET(&s, 1), pass(s.name), SHOW(&s); }
//// next-element
struct subject { BODY };
static void use(void *p) { SAY(*(long *)((char *)p + 32)); }
int main(void) { static struct subject s[9]; SET(s + 1, 1), pass(&s->value); }
//// aligned
typedef float Lanes __attribute__((vector_size(16)));
struct subject { long value; char tag, live; _Bool unset; float v[5]; long count; };
__attribute__((noipa)) static void use(void *p) { *(Lanes *)((float *)p + 1) *= 2; }
int main(void) { struct subject *s = calloc(2, sizeof *s); SET(s, 1), s->v[2] = 2, pass(s->v), SAY(s->v[2]); }
