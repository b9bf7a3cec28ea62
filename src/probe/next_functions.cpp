#include "probe/next_functions.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cerrno>
#include <initializer_list>
#include <iterator>
#include <string_view>

#include "probe/link.hpp"
#include "probe/loaded_symbols.hpp"

// Null unless the program has them. Unlike a dlsym that fails, asking allocates nothing.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __asan_init();
[[gnu::weak, gnu::visibility("default")]] void __tsan_init();
[[gnu::weak, gnu::visibility("default")]] void __msan_init();
[[gnu::weak, gnu::visibility("default")]] void __lsan_do_leak_check();
[[gnu::weak, gnu::visibility("default")]] void __cxa_rethrow();
}

namespace caseprof::probe {

std::atomic<void*> next_functions[hooked_count];
std::atomic<wire::HeapSight> heap_sight;

namespace {

// In the order of Hooked.
constexpr const char* hooked_names[] = {
    "malloc",
    "free",
    "calloc",
    "realloc",
    "reallocarray",
    "posix_memalign",
    "aligned_alloc",
    "memalign",
    "valloc",
    "pvalloc",
    "dlclose",
    "pthread_create",
    "thrd_create",
    "_Znwm",
    "_Znam",
    "_ZnwmRKSt9nothrow_t",
    "_ZnamRKSt9nothrow_t",
    "_ZnwmSt11align_val_t",
    "_ZnamSt11align_val_t",
    "_ZnwmSt11align_val_tRKSt9nothrow_t",
    "_ZnamSt11align_val_tRKSt9nothrow_t",
    "_ZdlPv",
    "_ZdaPv",
    "_ZdlPvm",
    "_ZdaPvm",
    "_ZdlPvRKSt9nothrow_t",
    "_ZdaPvRKSt9nothrow_t",
    "_ZdlPvSt11align_val_t",
    "_ZdaPvSt11align_val_t",
    "_ZdlPvmSt11align_val_t",
    "_ZdaPvmSt11align_val_t",
    "_ZdlPvSt11align_val_tRKSt9nothrow_t",
    "_ZdaPvSt11align_val_tRKSt9nothrow_t",
};
static_assert(std::size(hooked_names) == hooked_count);

std::atomic<bool> are_functions_found;
thread_local bool is_finding_functions;
// Of those that came with this one, and so are never unloaded.
std::atomic<const link_map*> last_library;

const link_map* find_last_library() {
  Dl_info ignored{};
  link_map* library = nullptr;
  ::dladdr1(&heap_sight, &ignored, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP);
  while (library != nullptr && library->l_next != nullptr) library = library->l_next;
  return library;
}

void* look_up(void* scope, const char* name) {
  void* found = ::dlsym(scope, name);
  // The first call takes the message, and the second frees it.
  while (found == nullptr && ::dlerror() != nullptr) {
  }
  return found;
}

enum class Definer : std::uint8_t { probe, executable, other_library };

// Whose definition the program's calls reach.
Definer definer_of(Hooked function) {
  void* address = look_up(RTLD_DEFAULT, name_of(function));
  const auto object_at = [](const void* inside) {
    Dl_info found{};
    ::dladdr(inside, &found);
    return found.dli_fbase;
  };
  Dl_info found{};
  void* symbol = nullptr;
  if (::dladdr1(address, &found, &symbol, RTLD_DL_SYMENT) == 0 || found.dli_fbase == object_at(&heap_sight))
    return Definer::probe;
  // A fixed-address executable that takes a function's address exports a stub for it.
  if (symbol != nullptr && static_cast<const Elf64_Sym*>(symbol)->st_shndx == SHN_UNDEF)
    return Definer::probe;
  return found.dli_fbase == object_at(reinterpret_cast<const void*>(::getauxval(AT_PHDR)))
             ? Definer::executable
             : Definer::other_library;
}

wire::HeapSight judge_sight() {
  if (__asan_init != nullptr || __tsan_init != nullptr || __msan_init != nullptr ||
      __lsan_do_leak_check != nullptr) {
    return wire::HeapSight::sanitizer;
  }
  if (const Definer definer = definer_of(Hooked::malloc); definer != Definer::probe)
    return definer == Definer::executable ? wire::HeapSight::own_malloc : wire::HeapSight::malloc_ahead;
  return definer_of(Hooked::new_object) == Definer::probe ? wire::HeapSight::whole
                                                          : wire::HeapSight::own_operator_new;
}

bool is_cpp_runtime(std::string_view path) {
  return path.find("/libstdc++.so") != path.npos || path.find("/libc++") != path.npos;
}

// A runtime's operators only call each other, and then malloc or free, and each of those calls comes back
// through a hook. Where nobody has replaced any, the outermost hook goes straight to the allocator.
void skip_stock_operators() {
  const auto are_stock = [](std::initializer_list<Hooked> operators) {
    return std::ranges::all_of(operators, [](Hooked each) {
      return is_cpp_runtime(object_holding(next_functions[static_cast<std::size_t>(each)].load())) &&
             definer_of(each) == Definer::probe;
    });
  };
  if (heap_sight.load() != wire::HeapSight::whole || definer_of(Hooked::free) != Definer::probe) return;
  is_new_only_malloc.store(are_stock({Hooked::new_object, Hooked::new_array}));
  const auto deletes = {Hooked::delete_object, Hooked::delete_array, Hooked::delete_object_sized,
                        Hooked::delete_array_sized};
  if (!are_stock(deletes)) return;
  for (const Hooked each : deletes)
    next_functions[static_cast<std::size_t>(each)].store(
        next_functions[static_cast<std::size_t>(Hooked::free)].load());
}

// For dl_iterate_phdr. Stops at the first library with an operator new, and gives its path unless it is a
// shared C++ runtime, for which malloc stands in.
int find_first_operator_new(dl_phdr_info* object, std::size_t /*size*/, void* path) {
  const bool is_probe = exports(*object, "caseprof_begin");
  if (is_probe || !exports(*object, name_of(Hooked::new_object))) return 0;
  if (!is_cpp_runtime(object->dlpi_name) && *object->dlpi_name != '\0')
    *static_cast<const char**>(path) = object->dlpi_name;
  return 1;
}

// Also a program that never calls a hook has to be known to the recorder, and so has the reason.
[[gnu::constructor]] void announce_heap_sight() {
  find_next_functions();
  if (wire::Channel* linked = channel()) linked->heap.sight.store(heap_sight.load());
}

}  // namespace

const char* name_of(Hooked function) { return hooked_names[static_cast<std::size_t>(function)]; }

// This happens at the first allocation at the latest, so no error can be waiting for the program's dlerror.
// Threads that race here store the same values.
bool find_next_functions() {
  if (are_functions_found.load(std::memory_order_acquire)) return true;
  if (is_finding_functions) return false;
  is_finding_functions = true;
  const int saved_errno = errno;
  const auto count = static_cast<std::size_t>(__cxa_rethrow != nullptr ? Hooked::count : Hooked::new_object);
  for (std::size_t index = 0; index < count; ++index)
    next_functions[index].store(look_up(RTLD_NEXT, hooked_names[index]));
  heap_sight.store(judge_sight());
  if (__cxa_rethrow != nullptr) skip_stock_operators();
  last_library.store(find_last_library());
  errno = saved_errno;
  is_finding_functions = false;
  are_functions_found.store(true);
  return true;
}

bool has_opened_libraries() {
  const link_map* last = last_library.load();
  return last == nullptr || __atomic_load_n(&last->l_next, __ATOMIC_RELAXED) != nullptr;
}

// The choice is made once, so that no block is released by another allocator than its own. Threads that race
// here store the same values.
void find_plugin_operators() {
  static constinit std::atomic<bool> is_settled{false};
  if (is_settled.load(std::memory_order_acquire) || __cxa_rethrow != nullptr) return;
  const int saved_errno = errno;
  const char* path = nullptr;
  ::dl_iterate_phdr(find_first_operator_new, static_cast<void*>(&path));
  // Left open, since its operators serve from now on.
  if (void* plugin = path != nullptr ? ::dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
    for (auto index = static_cast<std::size_t>(Hooked::new_object); index < hooked_count; ++index) {
      void* found = look_up(plugin, hooked_names[index]);
      if (found != look_up(RTLD_DEFAULT, hooked_names[index])) next_functions[index].store(found);
    }
  }
  errno = saved_errno;
  is_settled.store(true);
}

void* find_late_operator(Hooked function) {
  for (const char* runtime : {"libstdc++.so.6", "libc++.so.1"}) {
    // Left open, since its code is about to run.
    if (void* library = ::dlopen(runtime, RTLD_LAZY | RTLD_NOLOAD))
      return look_up(library, name_of(function));
  }
  return nullptr;
}

}  // namespace caseprof::probe
