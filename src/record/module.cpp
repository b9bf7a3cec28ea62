#include "record/module.hpp"

namespace caseprof::record {
namespace {

unwind::ModuleSections unwind_sections(const symbols::ObjectFile& file) {
  const auto section = [&file](std::string_view name) {
    symbols::SectionContent content = file.section(name);
    return unwind::SectionBytes{content.address, std::move(content.bytes)};
  };
  unwind::ModuleSections sections{section(".eh_frame"), section(".eh_frame_hdr"), {}, file.entry_point()};
  for (const char* name : {".plt", ".plt.got", ".plt.sec", ".iplt", ".init", ".fini"}) {
    if (auto stub = section(name); !stub.bytes.empty()) sections.stubs.push_back(std::move(stub));
  }
  sections.read_supplement = [&file] {
    unwind::Supplement supplement{file.debug_frame()};
    for (const auto& [start, end, is_also_called] : file.stack_roots())
      supplement.roots.push_back({start, end, is_also_called});
    return supplement;
  };
  return sections;
}

}  // namespace

Module::Module(std::shared_ptr<symbols::ObjectFile> file)
    : kind(Kind::object),
      path(file->path()),
      object(std::move(file)),
      table(std::make_unique<unwind::UnwindTable>(unwind_sections(*object))),
      names(std::make_unique<CodeNames>(*object, *table)) {}

}  // namespace caseprof::record
