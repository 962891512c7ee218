// What a build is measured against: the BFS with counts that a contestant would write, once for
// each source, on one thread.
//
// Usage: textbook MAX STRIDE. It times every STRIDE-th source, and prints the seconds that all
// would take, and then a sum of the answers so that the compiler must compute them.
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

struct Search {
  std::vector<int> level, order;
  std::vector<unsigned> count;

  explicit Search(int positions) : level(positions), order(positions), count(positions) {}

  void run(int source) {
    const unsigned positions = level.size();
    level.assign(positions, -1);
    level[source] = 0;
    count[source] = 1;
    order[0] = source;
    for (int scanned = 0, found = 1; scanned < found; ++scanned) {
      const int here = order[scanned];
      const int next_level = level[here] + 1;
      const auto reach = [&](unsigned there) {
        if (there >= positions) return;
        if (level[there] == -1) {
          level[there] = next_level;
          count[there] = count[here];
          order[found++] = there;
        } else if (level[there] == next_level) {
          count[there] += count[here];
        }
      };
      reach(here - 1);
      reach(here + 1);
      reach(here * 2);
    }
  }
};

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  if (argc < 3) return 2;
  const int max = std::stoi(argv[1]), stride = std::stoi(argv[2]);
  Search search(max + 2);
  std::chrono::duration<double> spent{};
  unsigned long long sum = 0, timed = 0;
  for (int source = stride / 2; source <= max; source += stride) {
    const auto began = Clock::now();
    search.run(source);
    spent += Clock::now() - began;
    ++timed;
    for (int target = 0; target <= max; ++target) sum += search.level[target] + search.count[target];
  }
  std::printf("%f %llu\n", spent.count() / timed * (max + 1), sum);
}
