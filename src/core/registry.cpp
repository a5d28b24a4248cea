#include "gridcube/core/registry.hpp"

#include <dlfcn.h>

namespace gridcube {
namespace {

std::string loaded_plugins;

}  // namespace

const std::string& plugin_options() { return loaded_plugins; }

void load_plugin(const std::filesystem::path& file) {
  // Never closed: the registries keep its functions until the process ends.
  void* library = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW);
  if (library == nullptr) throw bad_input("cannot load the plug-in: {}", dlerror());
  void* entry = dlsym(library, "gridcube_plugin");
  if (entry == nullptr) {
    throw bad_input("{} is not a plug-in.\nIt must define `extern \"C\" void gridcube_plugin()`.",
                    file.string());
  }
  reinterpret_cast<void (*)()>(entry)();
  loaded_plugins += " --plugin " + shell_quote(std::filesystem::absolute(file).string());
}

}  // namespace gridcube
