#pragma once

#include <string>
#include <vector>

namespace gridcube {

// Where one rank runs.
struct Site {
  std::string host;
  // The running kernel's identity: containers with different host names may share its cores.
  std::string machine;
  // The physical cores that the rank may use, in order.
  std::vector<int> cores;
  // The container's CPU quota in cores, or 0.
  double quota = 0;

  static Site here();

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& host& machine& cores& quota;
  }
};

// Where all ranks run.
class Allocation {
 public:
  explicit Allocation(std::vector<Site> sites);

  int ranks() const { return static_cast<int>(sites_.size()); }
  const Site& site(int rank) const { return sites_[rank]; }

  // In the order of their first ranks.
  const std::vector<std::string>& hosts() const { return hosts_; }
  int host_of(int rank) const { return host_of_[rank]; }

  // Ranks to a core where the first `active` ranks are most crowded. Above 1 is oversubscribed.
  double crowding(int active) const;

 private:
  std::vector<Site> sites_;
  std::vector<std::string> hosts_;
  std::vector<int> host_of_;
};

}  // namespace gridcube
