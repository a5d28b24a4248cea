#pragma once

#include "network/algorithms/catalogue.hpp"

// A collective may be a few others in a row, each among some of its ranks.
namespace gridcube::network::algorithms {

// The root leads its own node, and the lowest rank leads any other.
enum class Among : std::uint8_t { all, node, leaders };

struct Stage {
  Collective collective = Collective::barrier;
  Among among = Among::all;
};

// Those of an algorithm that has no pattern of its own.
std::span<const Stage> stages_of(Collective collective, Algorithm algorithm);

// Whether there are two levels, and the call's blocks can be told apart on them.
bool suits_two_levels(const Call& call);

bool takes_part(const Call& call, Stage stage);
// The call that a rank makes in a stage of `call`. Its root is 0 if the collective has none.
Call call_in(const Call& call, Stage stage);
// Renumbers a transfer of that call with the ranks and blocks of `call`.
void renumber(const Call& call, Stage stage, Transfer& transfer);

}  // namespace gridcube::network::algorithms
