#include "probe/late_hooks.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <span>
#include <utility>

#include "probe/link.hpp"
#include "probe/loaded_symbols.hpp"
#include "probe/next_functions.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe {
namespace {

constexpr auto late_hook_count = static_cast<std::size_t>(Hooked::new_object);

struct LateHooks {
  bool is_known = false;
  bool is_late = false;
  bool may_hook_heap = false;
  bool hooks_heap = false;
  unsigned long long objects_loaded = 0;
  void* own[late_hook_count] = {};
};
constinit LateHooks late_hooks;

// The hooks go on to libc's allocator, so they must not take another's place.
int has_other_allocator(dl_phdr_info* object, std::size_t /*size*/, void* /*unused*/) {
  const bool is_known = exports(*object, "caseprof_begin") || exports(*object, "__libc_start_main");
  return !is_known && exports(*object, "malloc") && !exports(*object, "_dl_debug_state") ? 1 : 0;
}

void find_own_hooks() {
  late_hooks.is_known = true;
  Dl_info library{};
  ::dladdr(&late_hooks, &library);
  void* const handle = ::dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr || !find_next_functions() || heap_sight.load() == wire::HeapSight::sanitizer) return;
  for (std::size_t index = 0; index < late_hook_count; ++index)
    late_hooks.own[index] = ::dlsym(handle, name_of(static_cast<Hooked>(index)));
  late_hooks.is_late = ::dlsym(RTLD_DEFAULT, name_of(Hooked::thrd_create)) !=
                       late_hooks.own[static_cast<std::size_t>(Hooked::thrd_create)];
  if (!late_hooks.is_late) return;
  late_hooks.may_hook_heap = ::dl_iterate_phdr(has_other_allocator, nullptr) == 0;
  heap_sight.store(late_hooks.may_hook_heap ? wire::HeapSight::whole : wire::HeapSight::malloc_ahead);
}

const Elf64_Phdr* segment_holding(const dl_phdr_info& object, Elf64_Word type, std::uintptr_t address) {
  for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type == type && address - object.dlpi_addr - segment.p_vaddr < segment.p_memsz)
      return &segment;
  }
  return nullptr;
}

void redirect(const dl_phdr_info& object, void** slot, std::size_t hook) {
  // Any other value is of an object that another thread is still loading, or of another tool.
  const bool is_unbound = segment_holding(object, PT_LOAD, as_word(*slot)) != nullptr;
  if (*slot != next_functions[hook].load() && !is_unbound) return;
  const std::uintptr_t page = as_word(slot) / arch::page_size() * arch::page_size();
  const bool is_sealed = segment_holding(object, PT_GNU_RELRO, as_word(slot)) != nullptr &&
                         segment_holding(object, PT_GNU_RELRO, page + arch::page_size() - 1) != nullptr;
  if (is_sealed && system_call(SYS_mprotect, page, arch::page_size(), PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(slot, late_hooks.own[hook], __ATOMIC_RELEASE);
  if (is_sealed) system_call(SYS_mprotect, page, arch::page_size(), PROT_READ);
}

int hook_object(dl_phdr_info* object, std::size_t /*size*/, void* /*unused*/) {
  if (exports(*object, "caseprof_begin")) return 0;
  for_each_import(*object, [](const dl_phdr_info& importer, const char* name, void** slot) {
    for (auto hook = static_cast<std::size_t>(late_hooks.hooks_heap ? Hooked::malloc : Hooked::dlclose);
         hook < late_hook_count; ++hook) {
      if (is_same_name(name, name_of(static_cast<Hooked>(hook)))) redirect(importer, slot, hook);
    }
  });
  return 0;
}

unsigned long long count_loaded_objects() {
  unsigned long long count = 0;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        *static_cast<unsigned long long*>(found) = object->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

}  // namespace

void hook_loaded_objects() {
  if (!late_hooks.is_known) find_own_hooks();
  wire::Channel* linked = late_hooks.is_late ? channel() : nullptr;
  if (linked == nullptr) return;
  linked->heap.sight.store(heap_sight.load());
  const bool wants_heap = late_hooks.may_hook_heap && linked->heap.mode.load() != 0;
  const unsigned long long count = count_loaded_objects();
  if (std::exchange(late_hooks.objects_loaded, count) == count && (late_hooks.hooks_heap || !wants_heap))
    return;
  late_hooks.hooks_heap = late_hooks.hooks_heap || wants_heap;
  ::dl_iterate_phdr(hook_object, nullptr);
}

}  // namespace caseprof::probe
