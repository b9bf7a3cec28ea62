#include "profilers/latency/sequences.hpp"

#include <algorithm>

namespace caseprof::profilers {

void StepTimes::absorb(const StepTimes& other) {
  total.absorb(other.total);
  self.absorb(other.self);
  offset.absorb(other.offset);
}

Sequences::Sequence& Sequences::find_or_add(const Steps& steps) {
  if (const auto known = sequences_.find(steps); known != sequences_.end()) return *known;
  if (steps.size() > 1 && step_count_ + steps.size() > most_steps) {
    Step outermost = steps.front();
    outermost.traits |= Step::cut;
    return *sequences_.try_emplace({outermost}, 1).first;
  }
  step_count_ += steps.size();
  return *sequences_.try_emplace(steps, steps.size()).first;
}

void Sequences::absorb(const Steps& steps, const std::vector<StepTimes>& times) {
  std::vector<StepTimes>& own = find_or_add(steps).second;
  for (std::size_t index = 0; index < own.size(); ++index) own[index].absorb(times.at(index));
}

void Sequences::absorb(const Sequences& other) {
  for (const Sequence* sequence : other.most_frequent_first()) absorb(sequence->first, sequence->second);
}

std::vector<const Sequences::Sequence*> Sequences::most_frequent_first() const {
  std::vector<const Sequence*> ordered;
  ordered.reserve(sequences_.size());
  for (const Sequence& sequence : sequences_) ordered.push_back(&sequence);
  std::ranges::stable_sort(ordered, std::greater{}, [](const Sequence* it) { return count_of(*it); });
  return ordered;
}

}  // namespace caseprof::profilers
