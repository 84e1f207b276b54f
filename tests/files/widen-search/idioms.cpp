// Loops as everyday C++ writes them keep their results, whether or not they are widened.
// RUN: -O2 -std=c++17 -p widen-compare -p widen-search -p prefetch
#include "../support.h"
#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

using View = std::string_view;
static long digest(View s) { long sum = s.size(); for (char c : s) sum = sum % 1000003 * 31 + c; return sum; }

SUBJECT long appends(View s) { std::string out; for (char c : s) { if (c == '"') out += "\\\""; else out += c; } return digest(out); }
SUBJECT long pushes(View s) { std::vector<char> out; for (char c : s) if (c != ';') out.push_back(c); return digest({out.data(), out.size()}); }
SUBJECT long erases(View v) { std::string s(v); s.erase(std::remove(s.begin(), s.end(), ';'), s.end()); return digest(s); }
SUBJECT long dedups(View v) { std::string s(v); s.erase(std::unique(s.begin(), s.end()), s.end()); return digest(s); }
SUBJECT long copies_if(View s, char *out) { return std::copy_if(s.begin(), s.end(), out, [](char c) { return c >= ' '; }) - out; }
SUBJECT long from_the_end(View s) { return std::find_if(s.rbegin(), s.rend(), [](char c) { return c < ' '; }) - s.rbegin(); }
SUBJECT long last_of(View s) { return s.find_last_of(";\"") + 100 * s.find_first_not_of("abcdefghijklmnopqrstuvwxyz ") + 10000 * s.rfind('\\'); }
SUBJECT long all_ascii(View s) { return std::all_of(s.begin(), s.end(), [](unsigned char c) { return c < 128; }); }
SUBJECT long adjacent(View s) { return std::adjacent_find(s.begin(), s.end()) - s.begin(); }
SUBJECT long sorted_until(View s) { return std::is_sorted_until(s.begin(), s.end()) - s.begin(); }
SUBJECT long greatest(View s) { return std::max_element(s.begin(), s.end()) - s.begin(); }
SUBJECT long sorts(View v) { std::vector<int> s(v.begin(), v.end()); std::sort(s.begin(), s.end()); std::string t(s.begin(), s.end()); return digest(t); }
SUBJECT long partitions(View v) { std::string s(v); long at = std::partition(s.begin(), s.end(), [](char c) { return c >= 'a'; }) - s.begin(); return at + digest(s); }
SUBJECT long merges(View v, char *out) { std::string a(v.substr(0, v.size() / 3)), b(v.substr(a.size())); std::sort(a.begin(), a.end()); std::sort(b.begin(), b.end()); return std::merge(a.begin(), a.end(), b.begin(), b.end(), out) - out; }
SUBJECT long searches(View s) { View word = "\\bc"; return std::search(s.begin(), s.end(), word.begin(), word.end()) - s.begin(); }
SUBJECT long wide(View v) { std::u16string s(v.begin(), v.end()); std::u32string t(v.begin(), v.end()); return s.find(u';') + 100 * t.rfind(U'"') + 10000 * std::char_traits<char16_t>::length(s.c_str()); }
SUBJECT long pointers(View v) { std::vector<const char *> all; for (auto &c : v) all.push_back(c == ';' ? nullptr : &c); return std::find(all.begin(), all.end(), nullptr) - all.begin(); }
SUBJECT long flags(View v) { bool set[100]; for (size_t i = 0; i < v.size(); i++) set[i] = v[i] == ';'; return std::find(set, set + v.size(), true) - set; }
SUBJECT long maps(View s) { std::map<char, long> seen; for (char c : s) seen[c]++; auto it = seen.lower_bound('f'); return it == seen.end() ? -1 : it->second; }

struct Reader {
    std::string text;
    size_t at = 0;
    char peek() const { return text.at(at); }
    SUBJECT void skip() { while (peek() != ';') at++; }
};
SUBJECT long throws(View s) { Reader reader{std::string(s)}; try { reader.skip(); } catch (const std::out_of_range &) { return -long(reader.at); } return reader.at; }
SUBJECT long catches(const std::string &s) { size_t i = 0; try { for (; s.at(i) != '"'; i++) if (s[i] == '\\') throw 1; } catch (int) { return i + 100; } catch (...) { return i + 200; } return i; }

#define TRY(scan) TRY_TEXTS("abcdefgh ijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz", "; \"\\\n\r\x80\xe9", [&](View s) { return scan; }(View(text, n)))

int main() {
    TRY(appends(s));
    TRY(pushes(s));
    TRY(erases(s));
    TRY(dedups(s));
    TRY(copies_if(s, out));
    TRY(from_the_end(s));
    TRY(last_of(s));
    TRY(all_ascii(s));
    TRY(adjacent(s));
    TRY(sorted_until(s));
    TRY(greatest(s));
    TRY(sorts(s));
    TRY(partitions(s));
    TRY(merges(s, out));
    TRY(searches(s));
    TRY(wide(s));
    TRY(pointers(s));
    TRY(flags(s));
    TRY(maps(s));
    TRY(throws(s));
    TRY(catches(std::string(s)));
}
