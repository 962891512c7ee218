// What bulk lookups are measured against: the halving recursion, with no table and no checks, on
// one thread. Every two numbers on standard input are a query, and the output is CSV.
#include <algorithm>
#include <charconv>
#include <cstdio>

using u64 = unsigned long long;

struct Best {
  u64 distance, ways;

  Best after(u64 moves) const { return {distance + moves, ways}; }

  Best or_else(Best other) const {
    if (distance != other.distance) return distance < other.distance ? *this : other;
    return {distance, ways + other.ways};
  }
};

// Carries the answers for a leading part of k's bits, and for that plus one, down to all of k.
static Best answer(u64 n, u64 k) {
  const auto straight = [n](u64 target) { return Best{std::max(n, target) - std::min(n, target), 1}; };
  int hidden = 0;
  while (k >> hidden >= std::max(n, 1ULL)) ++hidden;
  Best at = straight(k >> hidden), above = straight((k >> hidden) + 1);
  for (int bit = hidden - 1; bit >= 0; --bit) {
    const u64 target = k >> bit;
    const Best between = at.or_else(above).after(2);
    const bool is_odd = target % 2;
    at = straight(target).or_else(is_odd ? between : at.after(1));
    above = straight(target + 1).or_else(is_odd ? above.after(1) : between);
  }
  return at;
}

static char input[65536], output[1 << 20];

int main() {
  std::puts("n,k,distance,ways");
  u64 n = 0, number = 0;
  bool has_digits = false, has_n = false;
  for (size_t size; (size = std::fread(input, 1, sizeof input, stdin)) > 0;) {
    char* cursor = output;
    const auto print = [&](u64 value, char after) {
      cursor = std::to_chars(cursor, cursor + 20, value).ptr;
      *cursor++ = after;
    };
    for (const char* byte = input; byte != input + size; ++byte) {
      if (const unsigned digit = *byte - '0'; digit < 10) {
        number = number * 10 + digit;
        has_digits = true;
      } else if (has_digits) {
        if (has_n) {
          const Best best = answer(n, number);
          print(n, ',');
          print(number, ',');
          print(best.distance, ',');
          print(best.ways, '\n');
        }
        n = number;
        number = 0;
        has_digits = false;
        has_n = !has_n;
      }
    }
    std::fwrite(output, 1, cursor - output, stdout);
  }
}
