#include "counting/counted_stacks.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <deque>

#include "os/clock.hpp"
#include "record/stack_namer.hpp"

namespace caseprof::counting {
namespace {

using record::CallPath;

constexpr Costs whole_share{1, 1, 1, 1, 1};
// Routes multiply with each function that is called from several places in one caller.
constexpr std::size_t most_routes = 24;

bool is_hook(const Dump::Context& context) {
  return context.object.ends_with("/libcaseprof-counting.so") ||
         context.object.find("/vgpreload_") != std::string_view::npos;
}

bool is_allocator(std::string_view symbol) {
  constexpr std::array names{"malloc",   "calloc",        "realloc",        "reallocarray",
                             "memalign", "aligned_alloc", "posix_memalign", "valloc"};
  return symbol.starts_with("_Znw") || symbol.starts_with("_Zna") ||
         std::ranges::count(names, symbol.substr(0, symbol.find('@'))) > 0;
}

// Callers first. Those that nothing calls come before all, and the rest are in cycles, beyond the deepest
// stack.
std::vector<std::size_t> roots_first(const Dump& dump) {
  std::vector<bool> is_called(dump.contexts.size());
  for (std::size_t caller = 0; caller < dump.contexts.size(); ++caller) {
    for (const Dump::Call& call : dump.contexts[caller].calls) {
      if (call.callee != caller) is_called[call.callee] = true;
    }
  }
  std::vector<std::size_t> order;
  for (const bool called : {false, true}) {
    for (std::size_t context = 0; context < is_called.size(); ++context) {
      if (is_called[context] == called) order.push_back(context);
    }
  }
  return order;
}

}  // namespace

// Code that Valgrind finds in no file's text is mostly a stub, and counts to its caller.
CallPath CountedStacks::extended(CallPath path, const Dump::Context& context, std::uint64_t address) {
  if (context.object.empty() || is_hook(context)) return path;
  auto module = modules_.find(context.object);
  if (module == modules_.end()) {
    const std::string file = original_of_(context.object);
    struct stat status {};
    ::stat(file.c_str(), &status);
    const record::CodeMapping mapping{
        .pid = ::getpid(), .path = file, .inode = status.st_ino, .time_ns = os::now_ns()};
    module = modules_.emplace(context.object, tree_.module_for(mapping)).first;
  }
  return tree_.push(path, {module->second, address});
}

void CountedStacks::charge(CallPath path, const Costs& costs, const Costs& share) {
  if (path == CallPath::empty) path = tree_.push(path, "[unknown code]");
  costs_.resize(tree_.size());
  for (std::size_t event = 0; event < costs.size(); ++event)
    costs_[profile::index_of(path)][event] += costs[event] * share[event];
}

// Callgrind tells callers apart, but not their call sites. What each site costs in all is known, so what lies
// below is divided among them in that proportion.
std::vector<CountedStacks::Route> CountedStacks::routes_to(const Dump::Context& caller,
                                                           const std::vector<Route>& routes,
                                                           const std::vector<const Dump::Call*>& calls) {
  Costs all{};
  for (const Dump::Call* call : calls) add_to(all, call->inclusive);
  std::vector<Route> found;
  for (const Route& route : routes) {
    for (const Dump::Call* call : calls) {
      Route& next = found.emplace_back(Route{extended(route.path, caller, call->address), route.share});
      for (std::size_t event = 0; event < all.size(); ++event) {
        const std::size_t by = all[event] > 0 ? event : std::size_t{instructions};
        next.share[event] *=
            all[by] > 0 ? call->inclusive[by] / all[by] : 1 / static_cast<double>(calls.size());
      }
    }
  }
  if (found.size() <= most_routes) return found;
  std::ranges::stable_sort(found, std::greater(),
                           [](const Route& route) { return route.share[instructions]; });
  for (std::size_t index = most_routes; index < found.size(); ++index)
    add_to(found[index % most_routes].share, found[index].share);
  found.resize(most_routes);
  return found;
}

void CountedStacks::add(const Dump& dump, bool is_set_apart) {
  const CallPath base = is_set_apart ? tree_.push(CallPath::empty, "[another program]") : CallPath::empty;
  struct Visit {
    std::size_t context = 0;
    std::vector<Route> routes;
    std::size_t depth = 0;
    bool is_allocating = false;
  };
  std::vector<bool> is_reached(dump.contexts.size());
  for (const std::size_t root : roots_first(dump)) {
    if (is_reached[root]) continue;
    is_reached[root] = true;
    for (std::deque<Visit> waiting{{root, {{base, whole_share}}}}; !waiting.empty(); waiting.pop_front()) {
      const auto& [index, routes, depth, is_allocating] = waiting.front();
      const Dump::Context& context = dump.contexts[index];
      std::map<std::size_t, std::vector<const Dump::Call*>> calls_by_callee;
      for (const Dump::Call& call : context.calls) calls_by_callee[call.callee].push_back(&call);
      for (const Route& route : is_hook(context) ? std::span<const Route>() : routes) {
        for (const auto& [address, costs] : context.instructions)
          charge(extended(route.path, context, address), costs, route.share);
        for (const Dump::Call& call : context.calls) {
          if (!is_allocating && is_allocator(dump.contexts[call.callee].symbol))
            charge(extended(route.path, context, call.address), {0, call.count}, route.share);
        }
      }
      for (const auto& [callee, calls] : calls_by_callee) {
        if (is_reached[callee]) continue;
        is_reached[callee] = true;
        waiting.push_back({callee,
                           depth + 1 < deepest_counted_stack
                               ? routes_to(context, routes, calls)
                               : std::vector<Route>{{tree_.truncated_root(), whole_share}},
                           depth + 1, is_allocating || is_allocator(dump.contexts[callee].symbol)});
      }
    }
  }
}

NamedCosts CountedStacks::name() && {
  NamedCosts named;
  record::StackNamer namer(tree_, named.stacks, costs_.size());
  for (std::size_t path = 0; path < costs_.size(); ++path) {
    if (costs_[path] == Costs{}) continue;
    const profile::StackId stack = namer.name(static_cast<CallPath>(path));
    named.costs.resize(named.stacks.stacks().size());
    add_to(named.costs[profile::index_of(stack)], costs_[path]);
  }
  named.naming_problems = namer.warnings();
  named.executed_files = tree_.object_files();
  return named;
}

}  // namespace caseprof::counting
