#pragma once

#include <cstdint>
#include <span>
#include <vector>

// The real work of the built-in programs. Vector code is chosen for the processor at run time, and
// gives the same bits on all.
namespace gridcube::cube {

// Panels `first`, `first + stride`, ... of `panels`, up to but not including `end`.
struct Stripe {
  std::int64_t first = 0;
  std::int64_t stride = 1;
  std::int64_t panels = 0;
  std::int64_t end = panels;

  std::int64_t size() const { return first < end ? (end - first - 1) / stride + 1 : 0; }
  // Six a panel in the plain formula.
  double operations() const { return 6 * static_cast<double>(size()); }
};

// The stripe's part of the midpoint rule for the integral of 4 / (1 + x^2) from 0 to 1.
double sum_panels(Stripe stripe);

using Key = std::uint32_t;

// Merges two sorted runs into `out`, which has room for both.
void merge_keys(std::span<const Key> one, std::span<const Key> other, Key* out);

// A bottom-up merge sort.
void sort_keys(std::vector<Key>& keys);

// One Jacobi sweep. Each cell of `to` becomes the mean of its four neighbours in `from`; both hold
// `height` rows of `width` cells inside a rim one cell wide.
void relax_cells(const double* from, double* to, std::int64_t width, std::int64_t height);

}  // namespace gridcube::cube
