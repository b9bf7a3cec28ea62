#include "record/probe/shared_memory.hpp"

#include <fcntl.h>

#include "os/error.hpp"

namespace caseprof::record {

SharedMemory::SharedMemory(std::size_t size)
    : descriptor(::memfd_create("caseprof", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  if (descriptor && ::ftruncate(descriptor.get(), static_cast<off_t>(size)) == 0 &&
      ::fcntl(descriptor.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) == 0) {
    mapping = os::Mapping(descriptor.get(), size);
  }
  if (!mapping) throw os::system_error("cannot create memory to share with the tested program");
}

os::Mapping SharedMemory::extend(std::size_t size) const {
  // The seal refuses, with EPERM, if the file is longer already.
  if (::ftruncate(descriptor.get(), static_cast<off_t>(size)) != 0 && errno != EPERM) return {};
  return {descriptor.get(), size};
}

}  // namespace caseprof::record
