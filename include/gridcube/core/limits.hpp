#pragma once

#include <cstdint>

// What is refused past these is listed in docs/limits.md.
namespace gridcube::limits {

inline constexpr std::int64_t nodes = 1 << 22;
inline constexpr std::int64_t tasks = 100'000'000;
inline constexpr std::int64_t message_bytes = 1 << 30;
inline constexpr std::int64_t task_bytes = std::int64_t{1} << 40;
inline constexpr std::int64_t line_bytes = 1 << 20;
inline constexpr std::int64_t text_bytes = std::int64_t{1} << 34;
inline constexpr std::int64_t document_bytes = 1 << 28;
inline constexpr std::int64_t gzip_ratio = 200;
inline constexpr std::int64_t runs = 100'000;
inline constexpr std::int64_t timeline_rows = 10'000'000;
inline constexpr std::int64_t watched_files = 100'000;
inline constexpr std::int64_t jobs_in_request = 100'000;
inline constexpr std::int64_t commands = 20'000'000;
inline constexpr std::int64_t command_bytes = (1 << 17) - 1;
// Two such times still add up within 64 bits of nanoseconds.
inline constexpr double seconds = 4e9;
// Of a latency, a period or a heartbeat, of which protocols add up dozens.
inline constexpr double delay_seconds = 1e7;
inline constexpr double least_bytes_per_s = 1e-3;

}  // namespace gridcube::limits
