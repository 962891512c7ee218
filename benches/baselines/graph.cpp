// All pairs of a graph the plain way: from each source, one breadth-first search with counts, or
// one Dijkstra where the costs differ. Nothing is stored.
//
// Usage: graph ARCS STRIDE, where ARCS has a line "from to cost" for each arc, nodes are numbered
// from 0 and no cost is 0. It searches from every STRIDE-th node, and prints the seconds that all
// would take, and then a sum of the answers so that none of the work can be left out.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <queue>
#include <string>
#include <vector>

struct Arc {
    uint32_t head, cost;
};

constexpr uint32_t UNREACHED = UINT32_MAX;

struct Search {
    std::vector<uint32_t> starts, heads, costs, distances, order;
    std::vector<uint64_t> ways;

    // Returns whether the offer is the best so far.
    bool offer(uint32_t node, uint32_t distance, uint64_t count) {
        if (distance > distances[node]) return false;
        const bool is_better = distance < distances[node];
        ways[node] = is_better ? count : ways[node] + count;
        distances[node] = distance;
        return is_better;
    }

    void start(uint32_t source) {
        distances.assign(distances.size(), UNREACHED);
        offer(source, 0, 1);
    }

    uint64_t breadth_first(uint32_t source) {
        start(source);
        uint64_t sum = 0;
        size_t end = 0;
        order[end++] = source;
        for (size_t next = 0; next < end; ++next) {
            const uint32_t node = order[next], distance = distances[node] + 1;
            const uint64_t count = ways[node];
            sum += distance + count;
            for (uint32_t arc = starts[node], last = starts[node + 1]; arc < last; ++arc) {
                if (offer(heads[arc], distance, count)) order[end++] = heads[arc];
            }
        }
        return sum;
    }

    uint64_t dijkstra(uint32_t source) {
        start(source);
        uint64_t sum = 0;
        // Each entry is a distance above its node, inverted so that the nearest is on top.
        std::priority_queue<uint64_t> waiting;
        waiting.push(~uint64_t{source});
        while (!waiting.empty()) {
            const uint32_t node = ~waiting.top(), distance = ~waiting.top() >> 32;
            waiting.pop();
            if (distance > distances[node]) continue;
            const uint64_t count = ways[node];
            sum += distance + count;
            for (uint32_t arc = starts[node], last = starts[node + 1]; arc < last; ++arc) {
                const uint64_t further = distance + costs[arc];
                if (offer(heads[arc], further, count)) waiting.push(~(further << 32 | heads[arc]));
            }
        }
        return sum;
    }
};

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    std::ifstream file(argv[1]);
    std::vector<std::vector<Arc>> leaving;
    for (uint32_t tail, head, cost; file >> tail >> head >> cost;) {
        leaving.resize(std::max<size_t>({leaving.size(), tail + 1, head + 1}));
        leaving[tail].push_back({head, cost});
    }
    Search search;
    for (const auto& arcs : leaving) {
        search.starts.push_back(search.heads.size());
        for (const Arc& arc : arcs) {
            search.heads.push_back(arc.head);
            search.costs.push_back(arc.cost);
        }
    }
    search.starts.push_back(search.heads.size());
    const size_t nodes = leaving.size(), stride = std::stoul(argv[2]);
    search.distances.resize(nodes);
    search.order.resize(nodes);
    search.ways.resize(nodes);
    const bool has_costs = std::count(search.costs.begin(), search.costs.end(), 1) != std::ptrdiff_t(search.costs.size());

    const auto began = std::chrono::steady_clock::now();
    uint64_t sum = 0, searches = 0;
    for (size_t source = 0; source < nodes; source += stride, ++searches) {
        sum += has_costs ? search.dijkstra(source) : search.breadth_first(source);
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
    std::cout << time.count() / searches * nodes << ' ' << sum << '\n';
}
