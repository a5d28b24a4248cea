#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What a calibration adds to a machine's costs.
namespace gridcube {

// How many times as long as the costs say a message takes.
struct Slowdown {
  // Of either, and of its inverse.
  static constexpr double most = 1000;

  float within_node = 1;
  float between_nodes = 1;
  // Within a node, of the bytes that miss the caches.
  float in_memory = 1;
};

// Of the messages of one algorithm of one collective, or of plain sends.
struct SlowdownCurve {
  static constexpr std::string_view send = "send";

  struct Knot {
    std::int64_t bytes = 0;
    Slowdown slowdown;
  };

  std::string call;
  // Empty for sends.
  std::string algorithm;
  // By rising size.
  std::vector<Knot> knots;
  // In its file, for errors.
  std::string place;
};

// A vendor's library picks this algorithm from this size on, until another rule's size.
struct AlgorithmRule {
  std::string collective;
  std::int64_t from_bytes = 0;
  std::string algorithm;
  // In its file, for errors.
  std::string place;
};

// Where a machine's figures come from.
struct Origin {
  // Empty if its file does not say.
  std::string source;
  // The most that were measured. No nodes means that nothing was.
  std::int64_t nodes = 0;
  std::int64_t ranks = 0;
  std::int64_t bytes = 0;
  // Whole sentences on what the measurements did not determine.
  std::vector<std::string> assumptions;
  // Options have replaced some of its figures.
  bool is_altered = false;
};

}  // namespace gridcube
