#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "profile/interner.hpp"
#include "record/module_cache.hpp"
#include "symbols/program.hpp"

namespace caseprof::record {

enum class ModuleId : std::uint32_t {};
enum class PlaceId : std::uint32_t {};
enum class CallPath : std::uint32_t { empty };

// A place in code that is the same in every process.
struct CodeAddress {
  ModuleId module{};
  std::uint64_t address = 0;  // in the module's own terms

  auto key() const { return std::tie(module, address); }
  bool operator==(const CodeAddress&) const = default;
};

// The distinct stacks of one recording, not yet named. A caller's id is lower than its callee's.
class CallTree {
 public:
  struct Node {
    CallPath caller{};
    ModuleId module{};
    std::uint64_t address = 0;

    auto key() const { return std::tie(caller, module, address); }
    bool operator==(const Node&) const = default;
  };

  explicit CallTree(ModuleCache& modules);

  ModuleId module_for(const CodeMapping& mapping);
  ModuleId python_function(std::string name, std::string file);
  // For an interpreter whose Python frames are being read.
  void set_interpreted(ModuleId interpreter) { interpreted_.insert(interpreter); }
  bool is_interpreted(ModuleId interpreter) const { return interpreted_.contains(interpreter); }
  ModuleId kernel() const { return kernel_; }
  CallPath push(CallPath caller, CodeAddress code);
  // Pushes a frame that is only a name.
  CallPath push(CallPath caller, std::string_view marker);
  // The root of stacks that could not be finished.
  CallPath truncated_root() const { return truncated_root_; }
  // Has the addresses that came since the last call named in the background, so that little is left at the
  // end.
  void name_ahead();

  // One number for all paths that end at the same address.
  PlaceId place_of(CallPath path);

  // The executables and libraries that the recording's processes are known to have mapped.
  std::vector<std::shared_ptr<const symbols::ObjectFile>> object_files() const;
  // Those, and the Python files that its stacks passed through.
  symbols::Program program() const;

  std::size_t size() const { return nodes_.values().size(); }
  const Node& operator[](CallPath path) const { return nodes_[path]; }
  const Module& operator[](ModuleId id) const { return *modules_[profile::index_of(id)]; }

 private:
  ModuleId add(std::shared_ptr<const Module> module);

  ModuleCache& cache_;
  std::vector<std::shared_ptr<const Module>> modules_;
  std::map<const Module*, ModuleId> ids_of_files_;
  std::map<std::pair<Module::Kind, std::string>, ModuleId> ids_of_others_;
  profile::TreeInterner<CallPath, Node> nodes_{{CallPath::empty, ModuleId{~0U}}};
  profile::Interner<PlaceId, CodeAddress> places_;
  std::vector<PlaceId> place_of_path_{PlaceId{}};  // lags behind the nodes
  std::size_t named_ahead_ = 0;                    // places
  std::set<ModuleId> interpreted_;
  ModuleId kernel_{};
  CallPath truncated_root_{};
};

}  // namespace caseprof::record
