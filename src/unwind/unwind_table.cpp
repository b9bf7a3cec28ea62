#include "unwind/unwind_table.hpp"

#include <atomic>
#include <utility>

#include "unwind/eh_frame.hpp"
#include "unwind/rule.hpp"
#include "unwind/stub_frames.hpp"
#include "unwind/undescribed_frames.hpp"

namespace caseprof::unwind {
namespace {

// The dynamic loader's entry code, under which library constructors run, has no FDE and is about this long.
constexpr std::uint64_t longest_entry_code = 128;
// Some linkers give a library an entry point, at start-file helpers that make no call in this many bytes.
constexpr std::uint64_t entry_call_reach = 64;

std::uint64_t next_table_id() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

bool covers(const std::optional<Fde>& fde, std::uint64_t address) {
  return fde && fde->start <= address && address < fde->end;
}

bool is_outermost(const FrameRow& row) {
  return row.registers[return_address_register].kind == Location::Kind::undefined;
}

std::optional<Rule> as_offsets(const FrameRow& row) {
  const Location& return_address = row.registers[return_address_register];
  const auto cfa_offset = static_cast<std::int64_t>(row.cfa_offset);
  const auto return_offset = static_cast<std::int64_t>(return_address.operand);
  const bool is_saved = return_address.kind == Location::Kind::at_offset && return_offset < 0 &&
                        std::in_range<std::int16_t>(return_offset);
  const bool is_kept =
      return_address.kind == Location::Kind::unchanged && return_address_offset == in_link_register;
  if (row.is_signal_frame || !row.cfa_expression.empty() || !std::in_range<std::int32_t>(cfa_offset) ||
      (!is_saved && !is_kept)) {
    return std::nullopt;
  }
  Rule rule{.kind = Rule::Kind::offsets,
            .cfa_register = static_cast<Register>(row.cfa_register),
            .cfa_offset = static_cast<std::int32_t>(cfa_offset),
            .return_offset = static_cast<std::int16_t>(is_saved ? return_offset : in_link_register)};
  for (unsigned name = 0; name < register_count; ++name) {
    const Location& location = row.registers[name];
    if (name == return_address_register || location.kind == Location::Kind::unchanged) continue;
    const auto offset = static_cast<std::int64_t>(location.operand);
    if ((callee_saved >> name & 1U) == 0 || location.kind != Location::Kind::at_offset ||
        !std::in_range<std::int16_t>(offset)) {
      return std::nullopt;
    }
    rule.saved[rule.saved_count++] = {static_cast<Register>(name), static_cast<std::int16_t>(offset)};
  }
  return rule;
}

Rule described_rule(const Fde& fde, std::uint64_t address) {
  const auto row = row_at(fde, address);
  if (!row) return {};
  if (is_outermost(*row)) return {.kind = Rule::Kind::root};
  if (auto rule = as_offsets(*row)) return std::move(*rule);
  Rule rule{.kind = Rule::Kind::general};
  rule.row = std::make_unique<const FrameRow>(*row);
  return rule;
}

bool is_clone_gap(const Neighbours& near, std::uint64_t entry_point) {
  if (!near.below || !near.above || near.above->start == entry_point) return false;
  if (near.above->start - near.below->end > arch::longest_clone_gap) return false;
  const auto row = row_at(*near.above, near.above->start);
  return row && is_outermost(*row);
}

// For an address between two entries.
Rule::Kind gap_kind(const Neighbours& near, std::uint64_t address, std::uint64_t entry_point) {
  if (entry_point != 0 && entry_point <= address && (!near.below || near.below->end <= entry_point)) {
    if (near.above && near.above->start - entry_point <= longest_entry_code) return Rule::Kind::root;
    if (address - entry_point < entry_call_reach) return Rule::Kind::entry_code;
  }
  return is_clone_gap(near, entry_point) ? Rule::Kind::clone_return : Rule::Kind::none;
}

}  // namespace

class UnwindTable::Supplementary {
 public:
  explicit Supplementary(std::function<Supplement()> read) : read_(std::move(read)) {}

  std::optional<Rule> rule_at(std::uint64_t address) {
    std::call_once(is_read_, [this] {
      Supplement supplement = read_ ? read_() : Supplement();
      roots_ = std::move(supplement.roots);
      debug_frame_ = std::make_unique<const EhFrame>(std::move(supplement.debug_frame));
    });
    for (const Supplement::Root& root : roots_) {
      if (root.start <= address && address < root.end)
        return Rule{.kind = root.is_also_called ? Rule::Kind::entry_code : Rule::Kind::root};
    }
    const auto fde = debug_frame_->around(address).below;
    return fde && covers(fde, address) ? std::optional(described_rule(*fde, address)) : std::nullopt;
  }

 private:
  std::function<Supplement()> read_;
  std::once_flag is_read_;
  std::vector<Supplement::Root> roots_;
  std::unique_ptr<const EhFrame> debug_frame_;
};

UnwindTable::UnwindTable(ModuleSections sections)
    : id_(next_table_id()),
      eh_frame_(
          std::make_unique<const EhFrame>(std::move(sections.eh_frame), std::move(sections.eh_frame_hdr))),
      supplementary_(std::make_unique<Supplementary>(std::move(sections.read_supplement))),
      stubs_(std::move(sections.stubs)),
      entry_point_(sections.entry_point) {}

UnwindTable::UnwindTable(UnwindTable&&) noexcept = default;
UnwindTable& UnwindTable::operator=(UnwindTable&&) noexcept = default;
UnwindTable::~UnwindTable() = default;

std::uint64_t UnwindTable::function_start(std::uint64_t address) const {
  const auto fde = eh_frame_->around(address).below;
  return covers(fde, address) ? fde->start : address;
}

std::uint64_t UnwindTable::function_end(std::uint64_t address) const {
  const auto fde = eh_frame_->around(address).below;
  return covers(fde, address) ? fde->end : address;
}

Rule UnwindTable::rule_at(std::uint64_t address) const {
  const Neighbours near = eh_frame_->around(address);
  Rule rule;
  if (covers(near.below, address)) {
    rule = described_rule(*near.below, address);
  } else if (const auto pushed = bytes_pushed_by_stub(stubs_, address)) {
    rule.kind = Rule::Kind::offsets;
    rule.cfa_offset += *pushed;
  } else {
    rule.kind = gap_kind(near, address, entry_point_);
    const bool is_known = rule.kind == Rule::Kind::root || rule.kind == Rule::Kind::clone_return;
    if (auto described = is_known ? std::nullopt : supplementary_->rule_at(address))
      return std::move(*described);
  }
  // A function must align the stack before it calls, so a frame of only a return address makes no calls.
  const bool frameless = rule.kind == Rule::Kind::offsets && rule.cfa_register == stack_pointer &&
                         rule.cfa_offset == -return_address_offset;
  rule.precedes_function =
      near.above && near.above->start == address + 1 && (frameless || rule.kind == Rule::Kind::none);
  return rule;
}

}  // namespace caseprof::unwind
