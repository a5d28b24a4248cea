#include "replay/pack.hpp"

#include <fstream>
#include <sstream>

#include "replay/jitter.hpp"
#include "replay/symbols.hpp"

namespace gridcube::replay {
namespace {

class SpoolReader {
 public:
  explicit SpoolReader(const std::filesystem::path& spool)
      : header(read_spool_header(spool)), file_(spool, std::ios::binary) {}

  // By the rank's own number for a site, the table's.
  std::vector<std::int32_t> add_sites_to(SiteTable& table) {
    const std::vector text = read<char>(sites_offset(), header.site_bytes);
    std::istringstream lines({text.begin(), text.end()});
    std::vector<std::int32_t> numbers{0};
    for (std::string line; std::getline(lines, line);) {
      const std::size_t tab = std::min(line.find('\t'), line.size());
      numbers.push_back(
          table.number_of({line.substr(0, tab), line.substr(std::min(tab + 1, line.size()))}));
    }
    return numbers;
  }

  std::vector<std::uint64_t> ids() {
    return read<std::uint64_t>(sites_offset() + header.site_bytes, header.ranks);
  }

  // The next block of them.
  std::vector<SpooledEvent> events_from(std::int64_t position) {
    return read<SpooledEvent>(spool_offset(position),
                              std::min<std::int64_t>(header.events - position, 1 << 12));
  }

  const SpoolHeader header;

 private:
  std::int64_t sites_offset() const { return spool_offset(header.events); }

  template <class Item>
  std::vector<Item> read(std::int64_t offset, std::int64_t count) {
    std::vector<Item> items(count);
    if (!file_.seekg(offset).read(reinterpret_cast<char*>(items.data()),
                                  count * std::streamsize{sizeof(Item)}))
      throw run_failed("rank {}'s events are cut short.\nIs the disk full?", header.rank);
    return items;
  }

  std::ifstream file_;
};

// Gives the jitter that it took out.
std::int64_t copy_events(SpoolReader& spool, SiteTable& sites, RecordingWriter& writer) {
  const std::vector<std::int32_t> site_numbers = spool.add_sites_to(sites);
  JitterFilter jitter;
  writer.start_rank();
  for (std::int64_t position = 0; position < spool.header.events;) {
    for (const SpooledEvent& spooled : spool.events_from(position)) {
      Event event = jitter.filter(spooled);
      event.site = site_numbers.at(event.site);
      writer.add(event);
      ++position;
    }
  }
  return jitter.removed_ns();
}

void add_facts(Record& about, const SpoolHeader& header) {
  if (header.rank == 0) about.set("mpi_library", header.mpi_library.data()).set("unmodelled", "");
  if (about.text("unmodelled").empty() && header.unmodelled[0] != '\0')
    about.set("unmodelled", fmt::format("{} on rank {}", header.unmodelled.data(), header.rank));
  for (const auto& [key, holds] : {std::pair{"groups_by_node", header.groups_by_node},
                                   {"calls_from_threads", header.calls_from_threads},
                                   {"computes_in_threads", header.computes_in_threads},
                                   {"threads_shared_cores", header.threads_shared_cores}}) {
    if (holds) about.set(key, true);
  }
}

}  // namespace

std::filesystem::path spool_path(const std::filesystem::path& folder, std::uint64_t id) {
  return folder / fmt::format("{:0{}x}", id, spool_id_digits);
}

SpoolHeader read_spool_header(const std::filesystem::path& spool) {
  SpoolHeader header;
  std::ifstream(spool, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  header.unmodelled.back() = '\0';
  header.mpi_library.back() = '\0';
  return header;
}

Record pack(const std::filesystem::path& first_spool, Record about, RecordingWriter& writer) {
  const std::vector<std::uint64_t> ids = SpoolReader(first_spool).ids();
  SiteTable table;
  std::int64_t jitter_ns = 0;
  for (int rank = 0; const std::uint64_t id : ids) {
    SpoolReader spool(spool_path(first_spool.parent_path(), id));
    if (!spool.header.is_finalized)
      throw run_failed(
          "rank {}'s events did not reach {}.\nAll ranks must be recorded, and share that folder.",
          rank, first_spool.parent_path().string());
    add_facts(about, spool.header);
    jitter_ns += copy_events(spool, table, writer);
    ++rank;
  }
  std::vector<CallSite> sites = table.all();
  name_places(sites);
  about.set("jitter_removed_s",
            1e-9 * static_cast<double>(jitter_ns) / static_cast<double>(ids.size()));
  writer.publish(about, sites);
  std::error_code ignored;
  for (const std::uint64_t id : ids) remove(spool_path(first_spool.parent_path(), id), ignored);
  return about;
}

}  // namespace gridcube::replay
