#include "record/python/launches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>

#include "os/program_file.hpp"
#include "symbols/elf_file.hpp"
#include "wire/python_layout.hpp"

namespace caseprof::record::python {
namespace {

namespace fs = std::filesystem;

bool mentions_python(std::string_view text) {
  return std::ranges::any_of(std::array{"python", "pytest"}, [text](std::string_view word) {
    return !text.empty() && ::memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
  });
}

bool file_mentions_python(const fs::path& path) {
  if (const auto file = symbols::ElfFile::open(path)) {
    return std::ranges::any_of(std::array{".dynstr", ".rodata"}, [&file](const char* name) {
      const std::vector<char> text = file->read<char>(file->section(name));
      return mentions_python({text.data(), text.size()});
    });
  }
  std::string start(64 << 10, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return mentions_python(start);
}

// A suite starts one program for every case.
bool is_known_to_mention_python(const fs::path& path) {
  static std::mutex mutex;
  static std::map<fs::path, bool> known;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || !(path.extension() == ".sh" || os::starts_like_program(path)))
    return false;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace(path);
  if (is_new) entry->second = file_mentions_python(path);
  return entry->second;
}

}  // namespace

bool may_run_python(const os::Command& command) {
  return is_known_to_mention_python(os::executable_of(command)) ||
         std::ranges::any_of(command.arguments, [&command](const std::string& word) {
           const bool is_option = word.starts_with('-');
           return !is_option &&
                  (mentions_python(word.substr(word.find(' ') == word.npos ? word.rfind('/') + 1 : 0)) ||
                   word.ends_with(".py") || is_known_to_mention_python(command.directory / word));
         });
}

std::string why_unread(const symbols::ObjectFile& interpreter) {
  const auto because = [&interpreter](std::string_view reason) {
    return fmt::format("The stacks of {} have only native frames: {}",
                       fs::path(interpreter.path()).filename().string(), reason);
  };
  const std::string supported = fmt::format("Use CPython 3.{} to 3.{}", wire::python_layouts.front().minor,
                                            wire::python_layouts.back().minor);
  if (interpreter.address_of_symbol("PyPy_IsInitialized") ||
      interpreter.address_of_symbol("pypy_main_startup"))
    return because(fmt::format("it is PyPy. {}.", supported));
  if (!interpreter.address_of_symbol("PyEval_EvalCode")) return "";
  if (interpreter.address_of_symbol("_Py_DecRefShared"))
    return because(fmt::format("it is a free-threaded build. {}, with the GIL.", supported));
  const symbols::SectionContent constants = interpreter.section(".rodata");
  const std::uint64_t offset = interpreter.address_of_symbol("Py_Version").value_or(0) - constants.address;
  std::uint32_t version = 0;
  if (offset < constants.bytes.size() && constants.bytes.size() - offset >= sizeof version)
    std::memcpy(&version, &constants.bytes[offset], sizeof version);
  if (wire::python_layout_of(version) == nullptr)
    return because(fmt::format("caseprof does not know its version. {}.", supported));
  return because(
      "Python's are read from within a process, which caseprof had not entered. `attach` cannot, so start it "
      "with "
      "`caseprof run`. If you did, add --engine timer, and keep LD_PRELOAD in its environment.");
}

}  // namespace caseprof::record::python
