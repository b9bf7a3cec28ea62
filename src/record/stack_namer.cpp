#include "record/stack_namer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "os/clock.hpp"
#include "os/guarded_paths.hpp"
#include "os/read_to_end.hpp"
#include "os/users.hpp"
#include "record/authors.hpp"
#include "record/python/launches.hpp"
#include "symbols/kernel_symbols.hpp"
#include "symbols/python_builtins.hpp"
#include "text/short_names.hpp"

namespace caseprof::record {
namespace {

constexpr std::string_view generated_module = "[generated code]";

// Anybody can put a file or a link of that name in /tmp, which also keeps the maps of processes long gone.
std::string read_perf_map(const Module& module, std::set<std::string>& refusals) {
  constexpr std::int64_t file_clock_lag_ns = 20'000'000;
  const os::Descriptor entry(::open(module.path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  struct stat placed {};
  if (::fstat(entry.get(), &placed) != 0) return "";
  const os::Descriptor map = os::open_for(placed.st_uid, module.path);
  struct stat file {};
  if (::fstat(map.get(), &file) != 0 || os::to_ns(file.st_mtim) + file_clock_lag_ns < module.not_before_ns)
    return "";
  const auto is_own = [&module](uid_t user) {
    return user == author_of_module(module.path) || os::is_trusted(user);
  };
  if (is_own(placed.st_uid) && is_own(file.st_uid) && placed.st_nlink == 1)
    return os::read_to_end(map).value_or("");
  refusals.insert(
      fmt::format("Generated code has no names: {} belongs to another user than its process, or is a hard "
                  "link. Remove it.",
                  module.path));
  return "";
}

}  // namespace

StackNamer::StackNamer(CallTree& tree, profile::Profile& profile, std::size_t expected_stacks)
    : tree_(tree), profile_(profile), stacks_(tree.size()) {
  constexpr std::size_t usual_depth = 32;
  profile.reserve_stacks(2 *
                         std::min(tree.size(), usual_depth * expected_stacks));  // inlined frames add some
}

profile::StackId StackNamer::name(CallPath path) {
  for (; path != CallPath::empty && stacks_[profile::index_of(path)] == profile::StackId::empty;
       path = tree_[path].caller)
    unnamed_.push_back(path);
  profile::StackId stack = stacks_[profile::index_of(path)];
  for (; !unnamed_.empty(); unnamed_.pop_back()) {
    for (const profile::FrameId frame : frames_at_end_of(unnamed_.back()))
      stack = profile_.push(stack, frame);
    stacks_[profile::index_of(unnamed_.back())] = stack;
  }
  return stack;
}

std::span<const profile::FrameId> StackNamer::frames_at_end_of(CallPath path) {
  const std::size_t place = profile::index_of(tree_.place_of(path));
  if (place >= by_place_.size()) by_place_.resize(place + 1);
  Frames& known = by_place_[place];
  if (known.count == 0) {
    known.first = static_cast<std::uint32_t>(frames_.size());
    add_frames_at({tree_[path].module, tree_[path].address});
    known.count = static_cast<std::uint32_t>(frames_.size()) - known.first;
    known.is_merged = tree_[tree_[path].module].names &&
                      profile_[profile_[frames_.back()].function].name.find(text::between_alternatives) !=
                          std::string::npos;
  }
  const Frames frames = known.is_merged ? told_apart(path, known) : known;
  return std::span(frames_).subspan(frames.first, frames.count);
}

StackNamer::Frames StackNamer::told_apart(CallPath path, Frames merged) {
  const CallPath caller = tree_[path].caller;
  if (caller == CallPath::empty || !tree_[tree_[caller].module].names) return merged;
  const auto [entry, is_new] = by_call_.try_emplace(
      {profile::index_of(tree_.place_of(caller)), profile::index_of(tree_.place_of(path))}, merged);
  if (!is_new) return entry->second;
  const profile::Function all = profile_[profile_[frames_[merged.first]].function];
  if (const auto meant = tree_[tree_[caller].module].names->meant_by_call(tree_[caller].address, all.name)) {
    entry->second = {static_cast<std::uint32_t>(frames_.size()), 1};
    const profile::Function function{meant->function, meant->file.empty() ? all.file : meant->file,
                                     all.module};
    frames_.push_back(profile_.intern(profile::Frame{profile_.intern(function), meant->line}));
  }
  return entry->second;
}

void StackNamer::add_frames_at(CodeAddress code) {
  modules_seen_.insert(code.module);
  const Module& module = tree_[code.module];
  if (module.kind == Module::Kind::python) {
    const profile::Function function{module.function, module.path, std::string(profile::python_module)};
    frames_.push_back(
        profile_.intern(profile::Frame{profile_.intern(function), static_cast<std::uint32_t>(code.address)}));
    return;
  }
  if (!module.names) {
    const std::string_view shown = module.kind == Module::Kind::generated ? generated_module
                                   : module.kind == Module::Kind::marker  ? ""
                                                                          : std::string_view(module.path);
    const profile::FunctionId function =
        profile_.intern(profile::Function{plain_name(code), "", std::string(shown)});
    frames_.push_back(profile_.intern(profile::Frame{function}));
    return;
  }
  bool is_inlined = false;
  for (const auto& [function, line] : module.names->at(code.address)) {
    auto known = functions_.find(function);
    if (known == functions_.end()) known = functions_.emplace(function, profile_.intern(*function)).first;
    frames_.push_back(profile_.intern(profile::Frame{known->second, line, std::exchange(is_inlined, true)}));
  }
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
  return module.kind == Module::Kind::marker ? module.path : offset_name(module.path, code.address);
}

const symbols::PerfMap& StackNamer::perf_map(ModuleId id) {
  auto known = perf_maps_.find(id);
  if (known == perf_maps_.end())
    known = perf_maps_.try_emplace(id, read_perf_map(tree_[id], refused_maps_)).first;
  return known->second;
}

std::vector<std::string> StackNamer::warnings() const {
  std::vector<std::string> sentences(refused_maps_.begin(), refused_maps_.end());
  for (const ModuleId id : modules_seen_) {
    const Module& module = tree_[id];
    if (module.object && symbols::is_python_interpreter(module.path) && !tree_.is_interpreted(id)) {
      const std::string reason = python::why_unread(*module.object);
      if (!reason.empty() && std::ranges::count(sentences, reason) == 0) sentences.push_back(reason);
    }
    if (module.lacked_descriptor) {
      constexpr std::string_view cause =
          "Some code has no names, because caseprof had too many open files. Raise `ulimit -Hn`.";
      if (std::ranges::find(sentences, cause) == sentences.end()) sentences.emplace_back(cause);
    } else if (module.kind == Module::Kind::missing) {
      sentences.push_back(
          fmt::format("The code from {} has no names: the file was replaced or deleted before it could be "
                      "read, or is not a readable {} ELF file.",
                      module.path, arch::name));
    } else if (module.object && !module.object->naming_problem().empty()) {
      sentences.push_back(module.object->naming_problem());
    }
  }
  return sentences;
}

}  // namespace caseprof::record
