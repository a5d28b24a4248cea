// Stands in for the rest of this folder in a build without OTF2.
#include "replay/otf2/trace.hpp"

namespace gridcube::replay::otf2 {

Record describe_trace(const std::string& file) {
  throw bad_input(
      "{} is an OTF2 trace, and this gridcube was built without that library.\nInstall OTF2 3 "
      "(Debian's libopen-trace-format2-dev), and build again.",
      file);
}

RecordingPointer import_trace(const std::string& file) {
  describe_trace(file);
  return nullptr;
}

}  // namespace gridcube::replay::otf2
