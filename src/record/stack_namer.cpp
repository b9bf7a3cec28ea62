#include "record/stack_namer.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "symbols/kernel_symbols.hpp"

namespace caseprof::record {
namespace {

constexpr std::string_view generated_module = "[generated code]";

std::string offset_name(const Module& module, std::uint64_t address) {
  return fmt::format("{}+{:#x}", std::string_view(module.path).substr(module.path.rfind('/') + 1), address);
}

// /tmp keeps the maps of processes long gone, and process ids come round again.
std::string read_perf_map(const Module& module) {
  constexpr std::int64_t file_clock_lag_ns = 20'000'000;
  struct stat file {};
  const bool is_current = ::stat(module.path.c_str(), &file) == 0 && S_ISREG(file.st_mode) &&
                          os::to_ns(file.st_mtim) + file_clock_lag_ns >= module.not_before_ns;
  return is_current ? os::try_read_file(module.path).value_or("") : "";
}

}  // namespace

profile::StackId StackNamer::name(CallPath path) {
  stacks_.resize(tree_.size());
  for (; path != CallPath::empty && stacks_[profile::index_of(path)] == profile::StackId::empty;
       path = tree_[path].caller)
    unnamed_.push_back(path);
  profile::StackId stack = stacks_[profile::index_of(path)];
  for (; !unnamed_.empty(); unnamed_.pop_back()) {
    const CallTree::Node& node = tree_[unnamed_.back()];
    for (const profile::FrameId frame : frames_at({node.module, node.address}))
      stack = profile_.push(stack, frame);
    stacks_[profile::index_of(unnamed_.back())] = stack;
  }
  return stack;
}

const std::vector<profile::FrameId>& StackNamer::frames_at(CodeAddress code) {
  std::vector<profile::FrameId>& frames = frames_[code];
  if (!frames.empty()) return frames;
  const Module& module = tree_[code.module];
  if (module.kind != Module::Kind::object) {
    frames.push_back(profile_.intern(profile::Frame{function_of(code.module, plain_name(code), "")}));
    return frames;
  }
  for (const symbols::SourceFrame& source : module.object->describe(code.address)) {
    const profile::FunctionId function =
        source.function.empty()
            ? function_of(code.module, offset_name(module, module.table->function_start(code.address)),
                          source.file)
            : function_of(code.module, source.function, source.file);
    frames.push_back(profile_.intern(profile::Frame{function, source.line, !frames.empty()}));
  }
  return frames;
}

profile::FunctionId StackNamer::function_of(ModuleId id, std::string_view name, std::string_view file) {
  modules_seen_.insert(id);
  const Module& module = tree_[id];
  wanted_.name = name;
  wanted_.file = file;
  wanted_.module = module.kind == Module::Kind::generated ? generated_module
                   : module.kind == Module::Kind::marker  ? ""
                                                          : std::string_view(module.path);
  return profile_.intern(wanted_);
}

std::string StackNamer::plain_name(CodeAddress code) {
  const Module& module = tree_[code.module];
  const auto named = [](std::string_view name, std::string_view otherwise) {
    return std::string(name.empty() ? otherwise : name);
  };
  if (module.kind == Module::Kind::kernel)
    return named(symbols::KernelSymbols::of_this_machine().name_of(code.address), profile::kernel_module);
  if (module.kind == Module::Kind::generated)
    return named(perf_map(code.module).name_of(code.address), generated_module);
  return module.kind == Module::Kind::marker ? module.path : offset_name(module, code.address);
}

const symbols::PerfMap& StackNamer::perf_map(ModuleId id) {
  auto known = perf_maps_.find(id);
  if (known == perf_maps_.end()) known = perf_maps_.try_emplace(id, read_perf_map(tree_[id])).first;
  return known->second;
}

std::vector<std::string> StackNamer::warnings() const {
  std::vector<std::string> sentences;
  for (const ModuleId id : modules_seen_) {
    const Module& module = tree_[id];
    if (module.lacked_descriptor) {
      constexpr std::string_view cause =
          "Some code has no names, because caseprof had too many open files. Raise `ulimit -Hn`.";
      if (std::ranges::find(sentences, cause) == sentences.end()) sentences.emplace_back(cause);
    } else if (module.kind == Module::Kind::missing) {
      sentences.push_back(
          fmt::format("The code from {} has no names: the file was replaced or deleted before it could be "
                      "read, or is not a "
                      "readable x86-64 ELF file.",
                      module.path));
    } else if (module.object && !module.object->naming_problem().empty()) {
      sentences.push_back(module.object->naming_problem());
    }
  }
  return sentences;
}

}  // namespace caseprof::record
