#include "platform/simgrid/listed_routing.hpp"

#include <algorithm>
#include <queue>

namespace gridcube::simgrid {
namespace {

class FullRouting : public Routing {
 public:
  explicit FullRouting(std::vector<ListedRoute> routes) {
    for (ListedRoute& route : routes) legs_[{route.from, route.to}] = std::move(route.leg);
  }

  bool extend(Route& route, Member from, Member to) const override {
    const auto found = legs_.find({from, to});
    return found != legs_.end() && route.follow(found->second);
  }

 private:
  absl::flat_hash_map<std::pair<Member, Member>, Leg> legs_;
};

enum class Ties { floyd, dijkstra };

// Searches from one member at a time, and remembers as many searches as fit in a fixed memory.
class ShortestPathRouting : public Routing {
 public:
  ShortestPathRouting(std::vector<ListedRoute> routes, Ties ties)
      : routes_(std::move(routes)), ties_(ties) {
    std::int32_t mentioned = 0;
    for (std::int32_t index = 0; index < std::ssize(routes_); ++index) {
      const ListedRoute& route = routes_[index];
      for (const Member end : {route.from, route.to}) {
        if (end >= std::ssize(members_)) members_.resize(end + 1);
        if (members_[end].mention < 0) members_[end].mention = mentioned++;
      }
      if (route.from != route.to) members_[route.from].exits.push_back(index);
    }
  }

  bool extend(Route& route, Member from, Member to) const override {
    if (std::max(from, to) >= std::ssize(members_)) return false;
    // Most hosts have one way out, and so share the search of the router that it leads to.
    if (const auto& exits = members_[from].exits; exits.size() == 1) {
      const ListedRoute& only = routes_[exits.front()];
      if (!route.follow(only.leg)) return false;
      from = only.to;
    }
    if (from == to) return true;
    const Tree& tree = tree_from(from);
    if (tree[to] == unreached) return false;
    std::vector<const Leg*> legs;
    for (Member here = to; here != from; here = routes_[tree[here]].from)
      legs.push_back(&routes_[tree[here]].leg);
    return std::all_of(legs.rbegin(), legs.rend(),
                       [&](const Leg* leg) { return route.follow(*leg); });
  }

 private:
  // For each member, the listed route by which it is reached.
  using Tree = std::vector<std::int32_t>;
  static constexpr std::int32_t unreached = -1;
  static constexpr std::size_t most_remembered_entries = 1 << 24;

  struct Vertex {
    std::vector<std::int32_t> exits;
    // Counts members in the order in which routes first name them.
    std::int32_t mention = -1;
  };

  const Tree& tree_from(Member source) const {
    if (const auto known = trees_.find(source); known != trees_.end()) return known->second;
    if (trees_.size() * members_.size() > most_remembered_entries) trees_.clear();
    return trees_[source] = search(source);
  }

  Tree search(Member source) const {
    Tree tree(members_.size(), unreached);
    std::vector<std::int64_t> distance(members_.size(), INT64_MAX);
    using Visit = std::tuple<std::int64_t, std::int32_t, Member>;
    std::priority_queue<Visit, std::vector<Visit>, std::greater<>> visits;
    distance[source] = 0;
    visits.emplace(0, 0, source);
    while (!visits.empty()) {
      const auto [so_far, mention, here] = visits.top();
      visits.pop();
      if (so_far > distance[here]) continue;
      for (const std::int32_t exit : members_[here].exits) {
        const Member next = routes_[exit].to;
        const std::int64_t length = so_far + std::ssize(routes_[exit].leg.links);
        if (length < distance[next]) {
          distance[next] = length;
          tree[next] = exit;
          visits.emplace(length, members_[next].mention, next);
        } else if (length == distance[next] && ties_ == Ties::floyd &&
                   floyd_prefers(here, routes_[tree[next]].from, tree, distance)) {
          tree[next] = exit;
        }
      }
    }
    return tree;
  }

  // Floyd's algorithm admits the members as stops one by one, and keeps the first shortest path
  // that it meets. So of two paths, the one loses that has the latest member which the other lacks.
  bool floyd_prefers(Member one, Member other, const Tree& tree,
                     const std::vector<std::int64_t>& distance) const {
    Member latest_of_one = -1;
    Member latest_of_other = -1;
    while (one != other) {
      if (distance[one] > distance[other]) {
        latest_of_one = std::max(latest_of_one, one);
        one = routes_[tree[one]].from;
      } else {
        latest_of_other = std::max(latest_of_other, other);
        other = routes_[tree[other]].from;
      }
    }
    return latest_of_one < latest_of_other;
  }

  std::vector<ListedRoute> routes_;
  Ties ties_;
  std::vector<Vertex> members_;
  mutable absl::flat_hash_map<Member, Tree> trees_;
};

}  // namespace

std::unique_ptr<Routing> full_routing(std::vector<ListedRoute> routes) {
  return std::make_unique<FullRouting>(std::move(routes));
}

std::unique_ptr<Routing> floyd_routing(std::vector<ListedRoute> routes) {
  return std::make_unique<ShortestPathRouting>(std::move(routes), Ties::floyd);
}

std::unique_ptr<Routing> dijkstra_routing(std::vector<ListedRoute> routes) {
  return std::make_unique<ShortestPathRouting>(std::move(routes), Ties::dijkstra);
}

}  // namespace gridcube::simgrid
