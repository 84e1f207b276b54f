// Counters that wrap, arrays that hold their own cursor, copies that read their output, and reads that only some paths make.
// ONLY: !powerpc
// RUN: -O2 -p widen-search
#include "../support.h"

#if !defined __clang__
struct __attribute__((scalar_storage_order("big-endian"))) be { uint16_t n; uint16_t v[100]; uint32_t pos; };
SUBJECT long be_find(struct be *b) { int i = 0; while (i < b->n && b->v[i] != 0x3b) i++; return i; }
SUBJECT long be_pos(struct be *b, const char *s) { while (s[b->pos] && s[b->pos] != ';') b->pos++; return b->pos; }
static long be_try(const char *s, size_t n) { struct be b = {n}; for (size_t i = 0; i < n; i++) b.v[i] = s[i] == '"' ? 0x3b00 : s[i]; return be_find(&b) * 100 + be_pos(&b, s); }
#else
#define be_try(s, n) 0
#endif
struct __attribute__((packed)) pk { char tag; const char *at; uint32_t col; uint16_t w[90]; };
SUBJECT long pk_scan(struct pk *p) { while (*p->at && *p->at != ';') p->at++, p->col++; int i = 0; while (p->w[i] && p->w[i] != ';') i++; return p->col * 100 + i; }
static long pk_try(const char *s, size_t n) { struct pk p = {0, s}; for (size_t i = 0; i < n; i++) p.w[i] = s[i]; return pk_scan(&p); }

SUBJECT long vol_counter(const char *s) { volatile int n = 0; while (*s && *s != ';') s++, n++; return n; } // MISSED: volatile
SUBJECT long vol_limit(const char *s, volatile size_t *n) { size_t i = 0; while (i < *n && s[i] != ';') i++; return i; } // MISSED: volatile
SUBJECT long s8_index(const char *mid, signed char i, int n) { while (n-- > 0 && mid[i] != ';') i++; return i; } // APPLIED
SUBJECT long u8_back(const char *s, unsigned char i, int n) { while (n-- > 0 && s[i] != ';') i--; return i; } // APPLIED
SUBJECT long u8_out(char *ring, const char *s, unsigned char w) { while (*s && *s != ';') ring[w++] = *s++; return w; } // APPLIED
SUBJECT long s16_limit(const char *s, short k, int lim) { const char *p = s; while (*p && k != lim && k > -32760) p++, k++; return (p - s) * 100000 + k; } // APPLIED
SUBJECT long u8_le(const char *s, unsigned char k, unsigned char lim) { const char *p = s; while (*p && k <= lim) p++, k += 3; return (p - s) * 1000 + k; } // APPLIED
SUBJECT long u32_sum(const char *base, uint32_t a, uint32_t n) { uint32_t i = 0; while (i < n && base[(uint32_t)(a + i) & 0xffff] != ';') i++; return i; }
static long ring_try(const char *s, size_t n, size_t at) { static char r[256], big[65536]; memset(r, 'x', 256); long v = u8_out(r, s, 256 - at); for (int i = 0; i < 256; i++) v = v % 100003 * 7 + r[i]; r[at] = ';', r[255 - n] = ';'; big[n] = ';'; v += u32_sum(big, -at, 200); big[n] = 0; return v + s8_index(r + 128, 127 - at, 300) * 3 + u8_back(r, at / 2, 300) * 5; }
struct sl { char text[48]; unsigned char pos; char rest[250]; };
SUBJECT long self_scan(struct sl *l, unsigned char stop) { const unsigned char *t = (void *)l; while (t[l->pos] != stop && l->pos < 250) l->pos++; return l->pos; } // APPLIED
SUBJECT long self_back(struct sl *l, unsigned char stop) { const unsigned char *t = (void *)l; while (t[l->pos] != stop && l->pos) l->pos--; return l->pos; } // APPLIED
static long self_try(size_t n, size_t at) { struct sl l; memset(&l, 255, sizeof l); l.pos = at; long v = self_scan(&l, n); l.pos = 60 + at; return v * 256 + self_back(&l, n); }
SUBJECT long stop_in_out(char *o, const char *s, const char *stop) { long i = 0; while (s[i] && s[i] != *stop) o[i] = s[i], i++; return i; } // APPLIED
SUBJECT long copy_checks_out(char *o, const char *s) { long i = 0; while (s[i] && o[i] != ';') o[i] = s[i], i++; return i; } // APPLIED
SUBJECT long copy_other(char *o, const char *s, const char *mask) { long i = 0; while (mask[i] && mask[i] != ';') o[i] = s[i], i++; return i; } // APPLIED
SUBJECT long copy_reads_back(char *o, const char *s) { long i = 1; char last = 0; while (s[i - 1] && s[i] != ';') o[i] = s[i], last = o[i - 1], i++; return i * 256 + last; }
SUBJECT long copy_tests_dest(char *o, const char *s) { char *p = o; do { *p = *s++; } while (*p && *p++ != ';'); return p - o; }
SUBJECT long copy_u16(uint16_t *o, const uint16_t *s, long n) { long i = 0; while (i < n && s[i] >> 8 != ';') o[i] = s[i], i++; return i; }
SUBJECT long copy_widen(uint16_t *o, const char *s) { long i = 0; while (s[i]) o[i] = s[i], i++; return i; }
SUBJECT long lz(char *o, long dist, long n) { char *p = o; const char *f = o - dist; while (n-- > 0 && *f != ';') *p++ = *f++; return p - o; } // APPLIED
SUBJECT long copy_term(char *o, const char *s) { long i = 0; while (s[i] && s[i] != ';') o[i] = s[i], o[++i] = 0; return i; }
SUBJECT long maybe_copy(char *o, const char *s) { long n = 0; for (; *s && *s != ';'; s++, n++) if (o) *o++ = *s; return n; }
SUBJECT long trunc_copy(char *o, const char *s, long room) { long n = 0; for (; *s && *s != ';'; s++, n++) if (n < room) o[n] = *s; return n; }
SUBJECT long divides(const char *s, int d) { long i = 0; while (s[i] && (s[i] != ';' || 100 / d > 3)) i++; return i; } // APPLIED
SUBJECT long null_opt(const char *s, const char *extra) { long i = 0; while (s[i] && !(extra && s[i] == *extra)) i++; return i; } // APPLIED
SUBJECT long second_if(const char *a, const char *b, long n) { long i = 0; while (i < n && (a[i] != ';' || b[i] == 'a')) i++; return i; } // APPLIED
SUBJECT long sc_lt(const signed char *s, unsigned lim) { long i = 0; while (s[i] && s[i] < lim) i++; return i; } // APPLIED
SUBJECT long sc_uc(const signed char *a, const unsigned char *b) { long i = 0; while (a[i] && a[i] == b[i]) i++; return i; }
SUBJECT long sc_minus(const char *s) { long i = 0; while (s[i] && (unsigned)(s[i] - 'a') < 0xffffff00u) i++; return i; }
SUBJECT long utf8(const unsigned char *s, long n) { long i = 0, c = 0; while (i < n) { if (s[i] < 0x80) i++; else if (s[i] < 0xe0) i += 2; else i += 3; c++; } return c * 100 + i; } // APPLIED
SUBJECT long sentinel(char *s, long n) { char old = s[n]; s[n] = ';'; char *p = s; while (*p != ';') p++; s[n] = old; return p - s; }
SUBJECT long lua_read(const char **pp, size_t *n, int *cur, char *b) { long k = 0; while (*cur != -1 && *cur != ';') { b[k++] = *cur; *cur = (*n)-- > 0 ? (unsigned char)*(*pp)++ : -1; } return k; }
static long lua_try(const char *s, size_t n, char *o) { int cur = 0x141; long k = lua_read(&s, &n, &cur, o); return k * 1000 + cur + n; }

static long mixed(long r, const char *t, size_t n) { while (n--) r = r % 1000003 * 31 + t[n]; return r; }
#define TRY(scan) TRY_TEXTS("abcdefgh ijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz", "; \"\\\n\r\x80\xe9", mixed(scan, text, n))
#define U (unsigned char *)
#define IN (memcpy(out + 60, text, n + 1), out + 60)

int main(void) {
    TRY(be_try(text, n));
    TRY(pk_try(text, n));
    TRY(vol_counter(text));
    TRY(vol_limit(text, &(size_t){n}));
    TRY(ring_try(text, n, at));
    TRY(s16_limit(text, 32767 - at, n % 2 ? 32768 : 32760));
    TRY(u8_le(text, 200 - at, 255 - n % 4));
    TRY(self_try(n, at));
    TRY(stop_in_out(out, text, out + at));
    TRY(copy_checks_out((out[at] = ';', out), text));
    TRY(copy_checks_out(out + 20 + at % 41, IN));
    TRY(copy_other(out + 30 + at % 64, IN, text));
    TRY((out[199] = 0, copy_other(out + 30 + at % 31, text, IN)));
    TRY(copy_reads_back(out + 20 + at % 41, IN));
    TRY(copy_tests_dest(out + 20 + at % 41, IN));
    TRY((memcpy(out + 60, text, n), copy_u16((void *)(out + 20 + at / 2 * 2), (void *)(out + 60), n / 2)));
    TRY(copy_widen((void *)out, text));
    TRY((memcpy(out, text, n), lz(out + 81, at + 1, 100)));
    TRY(copy_term(out, text));
    TRY(maybe_copy(n % 2 ? out : 0, text));
    TRY(trunc_copy(out, text, n / 2));
    TRY(divides(text, strchr(text, ';') ? 50 : 0));
    TRY(null_opt(text, n % 2 ? ";" : 0));
    TRY(second_if(text, strchr(text, ';') ? text : 0, n));
    TRY(sc_lt((void *)text, n % 2 ? -100 : 200));
    TRY(sc_uc((void *)text, U text));
    TRY(sc_minus(text));
    TRY(utf8(U text, n));
    TRY(sentinel(text, n));
    TRY(lua_try(text, n, out));
}
