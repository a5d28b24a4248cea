#include "gridcube/core/error.hpp"

#include <new>

namespace gridcube {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return run_failed("out of memory.\nUse a smaller run, or share a virtual run among hosts.");
  } catch (const std::exception& error) {
    return run_failed("{}", error.what());
  } catch (...) {
    return run_failed("something that is not a std::exception was thrown");
  }
}

}  // namespace gridcube
