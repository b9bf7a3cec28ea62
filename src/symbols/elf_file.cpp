#include "symbols/elf_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "os/guarded_paths.hpp"

namespace caseprof::symbols {
namespace {

bool read_fully(int fd, std::uint64_t offset, std::span<std::byte> out) {
  while (!out.empty()) {
    const ssize_t count = ::pread(fd, out.data(), out.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    offset += count;
    out = out.subspan(count);
  }
  return true;
}

bool same_time(timespec a, timespec b) { return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec; }

template <typename Item, typename Predicate>
const Item* first_where(const std::vector<Item>& items, Predicate predicate) {
  const auto found = std::find_if(items.begin(), items.end(), predicate);
  return found != items.end() ? &*found : nullptr;
}

}  // namespace

std::string_view string_at(std::span<const char> table, std::uint64_t offset) {
  if (offset >= table.size()) return {};
  const std::string_view rest(table.data() + offset, table.size() - offset);
  const std::size_t length = rest.find('\0');
  return length != std::string_view::npos ? rest.substr(0, length) : std::string_view();
}

std::string to_hex(std::span<const char> bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

std::optional<ElfFile> ElfFile::open(os::Descriptor file) {
  ElfFile elf;
  if (::fstat(file.get(), &elf.opened_) != 0 || !S_ISREG(elf.opened_.st_mode)) return std::nullopt;
  elf.file_ = std::move(file);
  elf.size_ = elf.opened_.st_size;
  if (!elf.read_headers()) return std::nullopt;
  return elf;
}

std::optional<ElfFile> ElfFile::open(const std::filesystem::path& path) {
  // Without O_NONBLOCK a FIFO of that name would hang the open.
  return open(os::Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

std::optional<ElfFile> ElfFile::from_image(std::vector<std::byte> image) {
  ElfFile elf;
  elf.size_ = image.size();
  elf.image_ = std::move(image);
  if (!elf.read_headers()) return std::nullopt;
  return elf;
}

uid_t ElfFile::author() const { return in_memory() ? 0 : os::author_of(file_); }

bool ElfFile::changed() const {
  if (in_memory()) return false;
  struct stat now {};
  if (::fstat(file_.get(), &now) != 0) return true;
  if (now.st_size != opened_.st_size || !same_time(now.st_mtim, opened_.st_mtim)) return true;
  if (same_time(now.st_ctim, opened_.st_ctim)) return false;
  // Renamed or unlinked, which is harmless, or overwritten by a copy that kept the size and the time.
  std::vector<char> id(build_id_.size() / 2);
  return !read_fully(file_.get(), build_id_offset_, std::as_writable_bytes(std::span(id))) ||
         to_hex(id) != build_id_;
}

bool ElfFile::read_into(std::uint64_t offset, std::span<std::byte> out) const {
  if (!holds(offset, out.size())) return false;
  if (!in_memory()) return read_fully(file_.get(), offset, out) && !changed();
  std::copy_n(image_.data() + offset, out.size(), out.data());
  return true;
}

bool ElfFile::read_headers() {
  if (!read_into(0, std::as_writable_bytes(std::span(&header_, 1)))) return false;
  if (std::memcmp(header_.e_ident, ELFMAG, SELFMAG) != 0 || header_.e_ident[EI_CLASS] != ELFCLASS64 ||
      header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    return false;
  }
  segments_ = read<Elf64_Phdr>(header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
  read_section_headers();
  // A separate debug file's segments describe the original, so its sections are asked first.
  for (const Elf64_Shdr& notes : sections_) {
    if (notes.sh_type == SHT_NOTE) read_build_id(notes.sh_offset, notes.sh_size, notes.sh_addralign);
  }
  for (const Elf64_Phdr& notes : segments_) {
    if (notes.p_type == PT_NOTE) read_build_id(notes.p_offset, notes.p_filesz, notes.p_align);
  }
  return true;
}

void ElfFile::read_section_headers() {
  if (header_.e_shoff == 0) return;
  const auto first = read<Elf64_Shdr>(header_.e_shoff, sizeof(Elf64_Shdr));
  if (first.empty()) return;
  // Numbers too large for the file header are kept in the first section header.
  const std::uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first[0].sh_size;
  const std::uint64_t names = header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first[0].sh_link;
  sections_ = read<Elf64_Shdr>(header_.e_shoff, count * sizeof(Elf64_Shdr));
  if (names < sections_.size()) section_names_ = read<char>(&sections_[names]);
}

void ElfFile::read_build_id(std::uint64_t offset, std::uint64_t size, std::uint64_t alignment) {
  if (!build_id_.empty()) return;
  const auto notes = read<char>(offset, size);
  const auto aligned = [step = alignment == 8 ? 8U : 4U](std::uint64_t at) {
    return (at + step - 1) / step * step;
  };
  for (std::uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= notes.size();) {
    Elf64_Nhdr note;
    std::memcpy(&note, &notes[at], sizeof note);
    const std::uint64_t content = aligned(at + sizeof note + note.n_namesz);
    if (content + note.n_descsz > notes.size()) return;
    if (note.n_type == NT_GNU_BUILD_ID && string_at(notes, at + sizeof note) == ELF_NOTE_GNU) {
      build_id_ = to_hex(std::span(notes).subspan(content, note.n_descsz));
      build_id_offset_ = offset + content;
      return;
    }
    at = aligned(content + note.n_descsz);
  }
}

const Elf64_Shdr* ElfFile::section(std::string_view name) const {
  return first_where(sections_, [&](const Elf64_Shdr& section) {
    return section.sh_type != SHT_NOBITS && section.sh_size != 0 &&
           string_at(section_names_, section.sh_name) == name;
  });
}

const Elf64_Shdr* ElfFile::section_of_type(std::uint32_t type) const {
  return first_where(sections_, [&](const Elf64_Shdr& section) { return section.sh_type == type; });
}

const Elf64_Shdr* ElfFile::linked_section(const Elf64_Shdr& section) const {
  return section.sh_link != 0 && section.sh_link < sections_.size() ? &sections_[section.sh_link] : nullptr;
}

const Elf64_Phdr* ElfFile::segment_of_type(std::uint32_t type) const {
  return first_where(segments_, [&](const Elf64_Phdr& segment) { return segment.p_type == type; });
}

}  // namespace caseprof::symbols
