#include "record/probe/site_table.hpp"

#include <utility>

#include "unwind/rule.hpp"

namespace caseprof::record {

// Whether it may be a function's first byte, which makecontext puts on a stack as if it had been called from.
bool SiteTable::is_planted(std::uint64_t return_address) const {
  const auto index = code_.space().range_of(return_address - 1);
  if (!index) return false;
  const unwind::CodeRange& range = code_.space().ranges()[*index];
  return range.table != nullptr &&
         recording_.rules().find(*range.table, return_address - 1 - range.bias).precedes_function;
}

wire::FrameRule SiteTable::rule_at(std::uint64_t address) const {
  using wire::FrameRule;
  const auto index = code_.space().range_of(address);
  if (!index || is_planted(address + 1)) return {.kind = FrameRule::too_rich};
  const auto rule = unwind::simple_rule(code_.space().ranges()[*index], address, recording_.rules());
  if (!rule || rule->cfa_offset < 0 || rule->cfa_offset > FrameRule::largest_offset ||
      !std::in_range<std::int16_t>(rule->saved_frame_pointer.value_or(0)))
    return {.kind = FrameRule::too_rich};
  if (rule->is_root) return {.kind = FrameRule::root};
  return {rule->cfa_register == unwind::frame_pointer ? FrameRule::from_frame_pointer
                                                      : FrameRule::from_stack_pointer,
          static_cast<std::uint32_t>(rule->cfa_offset) & FrameRule::largest_offset, rule->return_offset,
          static_cast<std::int16_t>(rule->saved_frame_pointer.value_or(0))};
}

void SiteTable::add(std::uint64_t return_address, bool is_fiber_root) {
  if (return_address <= wire::Site::unloaded) return;
  std::optional<wire::SiteId> place;
  for (wire::SiteId step = 0; step < wire::StackState::longest_search; ++step) {
    const wire::SiteId id = wire::StackState::place_of(return_address, step);
    const auto known = sites_.find(id);
    if (known != sites_.end() && known->second.return_address == return_address) {
      // Only a walk can tell a fiber's root, and the first may not have come so far.
      if (!is_fiber_root || known->second.address == return_address) return;
      place = id;
      break;
    }
    if (!place && (known == sites_.end() || known->second.return_address == wire::Site::unloaded)) place = id;
    if (known == sites_.end()) break;
  }
  if (!place) return;
  const std::uint64_t address = is_fiber_root ? return_address : return_address - 1;
  if (sites_.contains(*place)) known_stacks_.clear();
  sites_[*place] = {return_address, address, code_.space().find_code(address)};
  wire::Site& shared = shared_.sites[*place];
  shared.rule.store(is_fiber_root ? wire::FrameRule{.kind = wire::FrameRule::root} : rule_at(address));
  shared.return_address.store(return_address, std::memory_order_release);
}

void SiteTable::learn(const unwind::Walk& walk) {
  if (walk.frames.empty()) return;
  if (!probe_module_) probe_module_ = code_.space().code_at(walk.frames.front()).module;
  for (const unwind::WalkedFrame& frame : walk.frames) {
    const std::size_t known = sites_.size();
    add(frame.address + 1, false);
    const CodeAddress code = code_.space().code_at(frame);
    if (const Module& module = recording_.tree()[code.module]; module.object && sites_.size() > known)
      module.known_sites.add(code.address);
  }
  const std::uint64_t outermost = walk.frames.back().address;
  if (walk.end == unwind::WalkEnd::reached_root && is_planted(outermost)) add(outermost, true);
}

void SiteTable::prepare() {
  code_.refresh();
  forget_unloaded();
  for (const unwind::CodeRange& range : code_.space().ranges()) {
    const CodeAddress start = code_.space().find_code(range.start).value_or(CodeAddress());
    for (const std::uint64_t address : recording_.tree()[start.module].known_sites.all()) {
      if (address + range.bias >= range.start && address + range.bias < range.end)
        add(address + range.bias + 1, false);
    }
  }
}

void SiteTable::find_rule(Payload request) {
  const auto wanted = request.take<wire::FindRule>();
  if (!wanted) return;
  if (!code_.space().find_code(wanted->return_address - 1)) code_.refresh();
  const unwind::Walk* walk = code_.unwind(request);
  forget_unloaded();
  if (walk != nullptr) learn(*walk);
  add(wanted->return_address, false);
}

void SiteTable::forget_unloaded() {
  if (std::exchange(checked_version_, code_.version()) == code_.version()) return;
  for (auto entry = sites_.begin(); entry != sites_.end(); ++entry) {
    Site& site = entry.value();
    const auto now = code_.space().find_code(site.address);
    const bool is_unchanged = now && site.code
                                  ? now->module == site.code->module && now->address == site.code->address
                                  : now.has_value() == site.code.has_value();
    if (is_unchanged) continue;
    // It keeps its code, for events that are still on their way.
    site.return_address = wire::Site::unloaded;
    shared_.sites[entry->first].return_address.store(wire::Site::unloaded);
  }
}

std::optional<ModuleId> SiteTable::hidden_module() const {
  // If the probe's own file could not be read, every stack ends there, and its frame is the only clue.
  return probe_module_ && recording_.tree()[*probe_module_].kind != Module::Kind::missing ? probe_module_
                                                                                          : std::nullopt;
}

std::optional<ProbedStack> SiteTable::read_stack(Payload stack) {
  using wire::StackForm;
  sent_stack_.assign(reinterpret_cast<const char*>(stack.rest().data()), stack.rest().size());
  if (const auto known = known_stacks_.find(sent_stack_); known != known_stacks_.end()) return known->second;
  stack = Payload(std::as_bytes(std::span(sent_stack_)));
  auto form = stack.take<StackForm>();
  python_frames_.all.clear();
  python_frames_.end = wire::PythonStack::whole;
  if (form == StackForm::with_python)
    form = python_frames_.take(stack) ? stack.take<StackForm>() : std::nullopt;
  if (!form || *form > StackForm::copy) return std::nullopt;
  if (form == StackForm::copy) return read_copy(stack);
  const auto read = read_sites(stack.rest(), form == StackForm::whole_sites);
  constexpr std::size_t most_known_bytes = 32 << 20;
  if ((known_bytes_ += sent_stack_.size() + sizeof(std::string)) > most_known_bytes) {
    known_stacks_.clear();
    known_bytes_ = 0;
  }
  if (read) known_stacks_.emplace(sent_stack_, *read);
  return read;
}

std::optional<ProbedStack> SiteTable::read_sites(std::span<const std::byte> ids, bool is_whole) {
  natives_.clear();
  for (Payload rest(ids); const auto id = rest.take<wire::SiteId>();) {
    const auto site = sites_.find(*id);
    if (site == sites_.end() || !site->second.code) return std::nullopt;
    natives_.push_back(*site->second.code);
  }
  if (natives_.empty()) return std::nullopt;
  if (!probe_module_) probe_module_ = natives_.front().module;
  return interpreters_.weaver().weave(
      natives_, is_whole ? unwind::WalkEnd::reached_root : unwind::WalkEnd::copy_exhausted, python_frames_,
      interpreters_.of(process_).codes, hidden_module());
}

std::optional<ProbedStack> SiteTable::read_copy(Payload copy) {
  const unwind::Walk* walk = code_.unwind(copy);
  if (walk == nullptr) return std::nullopt;
  forget_unloaded();
  learn(*walk);
  return interpreters_.weaver().weave(*walk, code_.space(), python_frames_, interpreters_.of(process_).codes,
                                      hidden_module());
}

}  // namespace caseprof::record
