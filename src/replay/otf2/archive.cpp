#include "replay/otf2/archive.hpp"

#include <algorithm>
#include <set>

#include "core/digest.hpp"
#include "gridcube/core/limits.hpp"

namespace gridcube::replay::otf2 {
namespace {

OTF2_Reader* open_quietly(const std::string& file) {
  OTF2_Error_RegisterCallback([](void*, const char*, std::uint64_t, const char*,
                                 OTF2_ErrorCode code, const char*, va_list) { return code; },
                              nullptr);
  return OTF2_Reader_Open(file.c_str());
}

}  // namespace

Archive::Archive(std::string file)
    : file_(std::move(file)), reader_(open_quietly(file_), OTF2_Reader_Close) {
  if (!reader_) throw error_that("it is missing, or is not a trace's anchor file");
  check(OTF2_Reader_SetSerialCollectiveCallbacks(reader_.get()));
  read_definitions();
  if (rank_locations_.empty() || !(tick_ns_ > 0)) throw error_that("it has no MPI ranks");
  for (const auto& [name, group] : groups_) {
    for (const Rank member : group.members) {
      if (member < 0 || member >= std::ssize(rank_locations_))
        throw error_that("a communicator has a member that is no rank");
    }
  }
  const std::filesystem::path folder =
      std::filesystem::absolute(file_).lexically_normal().parent_path();
  about_.set("ranks", std::ssize(rank_locations_))
      .set("program", folder.filename().string())
      .set("command_line", "a trace")
      .set("digest_command", digest_of_file(file_))
      .set("is_trace", true)
      .set("trace_is_partial", property("OTF2::MPI_COMMUNICATION_COMPLETE") == "false");
}

Error Archive::error_that(std::string_view cause) const {
  return bad_input(
      "cannot replay {}: {}.\nName a traces.otf2 of Score-P, with traces.def and traces/ beside "
      "it.",
      file_, cause);
}

void Archive::check(OTF2_ErrorCode code) const {
  if (code != OTF2_SUCCESS)
    throw error_that(fmt::format("OTF2 says \"{}\"", OTF2_Error_GetDescription(code)));
}

std::string Archive::property(const char* name) const {
  char* value = nullptr;
  if (OTF2_Reader_GetProperty(reader_.get(), name, &value) != OTF2_SUCCESS) return {};
  return std::unique_ptr<char, void (*)(void*)>(value, std::free).get();
}

void Archive::read_definitions() {
  const std::unique_ptr<OTF2_GlobalDefReaderCallbacks, void (*)(OTF2_GlobalDefReaderCallbacks*)>
      owner(OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
  OTF2_GlobalDefReaderCallbacks* on = owner.get();
  OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(
      on, [](void* self, std::uint64_t ticks_per_s, auto...) {
        return run<Archive>(self, [&](Archive& own) {
          own.tick_ns_ = ticks_per_s > 0 ? 1e9 / static_cast<double>(ticks_per_s) : 0;
        });
      });
  OTF2_GlobalDefReaderCallbacks_SetStringCallback(
      on, [](void* self, OTF2_StringRef id, const char* text) {
        return run<Archive>(self, [&](Archive& own) {
          std::string& kept = own.strings_[id] = text;
          std::ranges::replace_if(
              kept, [](char c) { return c == '\t' || c == '\n'; }, ' ');
        });
      });
  OTF2_GlobalDefReaderCallbacks_SetRegionCallback(
      on, [](void* self, OTF2_RegionRef id, OTF2_StringRef name, OTF2_StringRef, OTF2_StringRef,
             OTF2_RegionRole, OTF2_Paradigm paradigm, auto...) {
        return run<Archive>(self, [&](Archive& own) {
          own.regions_[id] = {own.strings_[name], paradigm == OTF2_PARADIGM_MPI};
        });
      });
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(
      on, [](void* self, OTF2_LocationRef id, OTF2_StringRef, OTF2_LocationType,
             std::uint64_t events, OTF2_LocationGroupRef) {
        return run<Archive>(self, [&](Archive& own) { own.locations_[id] = events; });
      });
  OTF2_GlobalDefReaderCallbacks_SetGroupCallback(on, [](void* self, OTF2_GroupRef id,
                                                        OTF2_StringRef, OTF2_GroupType type,
                                                        OTF2_Paradigm paradigm,
                                                        OTF2_GroupFlag flags, std::uint32_t count,
                                                        const std::uint64_t* members) {
    return run<Archive>(self, [&](Archive& own) {
      if (paradigm != OTF2_PARADIGM_MPI) return;
      if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return own.rank_locations_.assign(members, members + count);
      own.groups_[id] = {{members, members + count}, (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0};
    });
  });
  OTF2_GlobalDefReaderCallbacks_SetCommCallback(
      on, [](void* self, OTF2_CommRef id, OTF2_StringRef, OTF2_GroupRef group, auto...) {
        return run<Archive>(self, [&](Archive& own) { own.communicators_[id] = group; });
      });
  OTF2_GlobalDefReader* definitions = OTF2_Reader_GetGlobalDefReader(reader_.get());
  if (definitions == nullptr) throw error_that("its definitions are missing");
  check(OTF2_Reader_RegisterGlobalDefCallbacks(reader_.get(), definitions, on, this));
  std::uint64_t count = 0;
  const OTF2_ErrorCode code =
      OTF2_Reader_ReadAllGlobalDefinitions(reader_.get(), definitions, &count);
  if (error) std::rethrow_exception(error);
  check(code);
}

// They turn each location's own numbers into the global ones.
void Archive::read_local_definitions() {
  OTF2_Reader* reader = reader_.get();
  for (const auto& [location, events] : locations_)
    check(OTF2_Reader_SelectLocation(reader, location));
  check(OTF2_Reader_OpenDefFiles(reader));
  check(OTF2_Reader_OpenEvtFiles(reader));
  const bool is_scorep = !property("OTF2::MPI_COMMUNICATION_COMPLETE").empty();
  for (const auto& [location, events] : locations_) {
    OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader, location);
    if (definitions == nullptr && is_scorep)
      throw error_that(fmt::format("the definitions of location {} are missing", location));
    if (definitions == nullptr) continue;
    std::uint64_t count = 0;
    check(OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count));
    check(OTF2_Reader_CloseDefReader(reader, definitions));
  }
  has_local_definitions_ = true;
}

std::vector<OTF2_LocationRef> Archive::other_locations() const {
  const std::set ranks(rank_locations_.begin(), rank_locations_.end());
  std::vector<OTF2_LocationRef> others;
  for (const auto& [location, events] : locations_) {
    if (events > 0 && !ranks.contains(location)) others.push_back(location);
  }
  return others;
}

const Archive::Region& Archive::region(OTF2_RegionRef region) const {
  const auto found = regions_.find(region);
  if (found == regions_.end()) throw error_that("an event is in an undefined region");
  return found->second;
}

const Archive::Group& Archive::group_of(OTF2_CommRef communicator) const {
  const auto found = communicators_.find(communicator);
  if (found == communicators_.end() || !groups_.contains(found->second))
    throw bad_input(
        "{}: the program used an inter-communicator, which is not modelled.\nA replay without it "
        "would be wrong.",
        file_);
  return groups_.at(found->second);
}

void Archive::read_events(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks,
                          Listener& listener) {
  if (!has_local_definitions_) read_local_definitions();
  OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader_.get(), location);
  if (events == nullptr)
    throw error_that(fmt::format("the events of location {} are missing", location));
  check(OTF2_Reader_RegisterEvtCallbacks(reader_.get(), events, callbacks, &listener));
  std::uint64_t count = 0;
  const OTF2_ErrorCode code = OTF2_Reader_ReadAllLocalEvents(reader_.get(), events, &count);
  OTF2_Reader_CloseEvtReader(reader_.get(), events);
  if (listener.error) std::rethrow_exception(listener.error);
  check(code);
  if (count < locations_[location])
    throw error_that(fmt::format("the events of location {} are cut short", location));
}

}  // namespace gridcube::replay::otf2
