#include "profilers/truncations.hpp"

#include <algorithm>
#include <filesystem>

#include "unwind/rule.hpp"

namespace caseprof::profilers {
namespace {

using results::NoticeCause;

constexpr const char* hidden_code = "the code of a 32-bit or non-dumpable process";

// Of a walk that did not run out of stack.
std::pair<NoticeCause, std::string> obstacle_in(record::Recording& recording, record::CallPath stack,
                                                unwind::WalkEnd end) {
  const record::CallTree& tree = recording.tree();
  while (stack != record::CallPath::empty && tree[stack].caller != tree.truncated_root())
    stack = tree[stack].caller;
  if (stack == record::CallPath::empty) return {NoticeCause::unreadable_code, hidden_code};
  const record::Module& module = tree[tree[stack].module];
  if (module.kind == record::Module::Kind::generated) return {NoticeCause::generated_code, ""};
  const std::string file = std::filesystem::path(module.path).filename();
  // The notice about its missing names tells why.
  if (module.kind == record::Module::Kind::missing) return {NoticeCause::unreadable_code, file};
  if (module.kind != record::Module::Kind::object) return {NoticeCause::unreadable_code, hidden_code};

  using Kind = unwind::Rule::Kind;
  if (!module.table) return {NoticeCause::no_unwind_tables, file};
  const Kind rule = recording.rules().find(*module.table, tree[stack].address).kind;
  if (rule != Kind::offsets && rule != Kind::general) return {NoticeCause::no_unwind_tables, file};
  return {
      end == unwind::WalkEnd::unknown_register ? NoticeCause::variable_frame : NoticeCause::unknown_caller,
      file};
}

}  // namespace

void Truncations::add(record::Recording& recording, record::CallPath stack, unwind::WalkEnd end,
                      bool met_absent_page) {
  if (end == unwind::WalkEnd::copy_exhausted) {
    ++counts_[{met_absent_page ? NoticeCause::absent_page : NoticeCause::deep_stack, ""}];
  } else if (end == unwind::WalkEnd::unread_interpreter) {
    ++counts_[{NoticeCause::python_frames, ""}];
  } else if (end != unwind::WalkEnd::reached_root) {
    ++counts_[obstacle_in(recording, stack, end)];
  }
}

void Truncations::absorb(const Truncations& other) {
  for (const auto& [cause, count] : other.counts_) counts_[cause] += count;
}

std::int64_t Truncations::count() const {
  std::int64_t sum = 0;
  for (const auto& [cause, count] : counts_) sum += count;
  return sum;
}

results::Notice Truncations::notice(std::int64_t all_stacks) const {
  const auto& [cause, file] =
      std::ranges::max_element(counts_, {}, [](const auto& entry) { return entry.second; })->first;
  return results::notice(cause, {.subject = file, .amount = count(), .whole = all_stacks});
}

}  // namespace caseprof::profilers
