#include "gridcube/core/registry.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "core/digest.hpp"

namespace gridcube {
namespace {

std::vector<Plugin> plugins;

}  // namespace

const std::vector<Plugin>& loaded_plugins() { return plugins; }

std::string plugin_options() {
  std::string options;
  for (const Plugin& plugin : plugins) options += " --plugin " + shell_quote(plugin.file.string());
  return options;
}

void load_plugin(const std::filesystem::path& file) {
  Plugin plugin{absolute(file).lexically_normal(), digest_of_file(file)};
  if (std::ranges::count(plugins, plugin.digest, &Plugin::digest) > 0) return;
  // Never closed: the registries keep its functions until the process ends.
  void* library = dlopen(absolute(file).c_str(), RTLD_NOW);
  if (library == nullptr) throw bad_input("cannot load the plug-in: {}", dlerror());
  void* entry = dlsym(library, "gridcube_plugin");
  if (entry == nullptr) {
    throw bad_input("{} is not a plug-in.\nIt must define `extern \"C\" void gridcube_plugin()`.",
                    file.string());
  }
  reinterpret_cast<void (*)()>(entry)();
  plugins.push_back(std::move(plugin));
}

}  // namespace gridcube
