#include "symbols/debuginfod.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <memory>

#include "os/descriptor.hpp"
#include "os/error.hpp"

namespace caseprof::symbols {
namespace {

// Linking it would load an HTTP client's thirty libraries at every start.
constexpr const char* client_library = "libdebuginfod.so.1";

std::atomic<void*> loaded_client = nullptr;

template <typename Function>
Function* client_function(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(loaded_client, name));
}

}  // namespace

void use_debuginfod() {
  const char* servers = std::getenv("DEBUGINFOD_URLS");
  if (servers == nullptr || *servers == '\0')
    throw os::Error(
        "--debuginfod asks the servers in DEBUGINFOD_URLS, which is not set. Set it, or leave the option "
        "out.");
  loaded_client = ::dlopen(client_library, RTLD_NOW | RTLD_LOCAL);
  if (loaded_client == nullptr)
    throw os::Error(
        fmt::format("--debuginfod needs {}: {}. Install it, as with `apt install libdebuginfod1`.",
                    client_library, ::dlerror()));
}

Download download_debug_file(const std::string& build_id) {
  if (loaded_client == nullptr || build_id.empty()) return {};
  const std::unique_ptr<void, void (*)(void*)> client(client_function<void*()>("debuginfod_begin")(),
                                                      client_function<void(void*)>("debuginfod_end"));
  if (!client) return {.problem = "its client did not start"};
  char* path = nullptr;
  // A length of zero says that the id is in hex.
  const int result = client_function<int(void*, const char*, int, char**)>("debuginfod_find_debuginfo")(
      client.get(), build_id.c_str(), 0, &path);
  const std::unique_ptr<char, decltype(&std::free)> owned_path(path, &std::free);
  if (result < 0) return {.problem = result == -ENOENT ? "" : os::describe_errno(-result)};
  const os::Descriptor opened(result);
  return {path};
}

}  // namespace caseprof::symbols
