#include "profilers/ftrace/trace_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>

#include "os/error.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/proc.hpp"

namespace caseprof::profilers {
namespace {

using record::trace::EventName;
using record::trace::tracefs_root;

// Of a section, and of the option that points to it.
enum class PartId : std::uint16_t {
  options = 0,
  buffer = 3,
  trace_clock = 4,
  cpu_count = 8,
  strings = 15,
  header_info = 16,
  ftrace_events = 17,
  event_formats = 18,
  kernel_symbols = 19,
  printk_formats = 20,
  thread_names = 21,
};

template <typename Number>
std::string raw(auto value) {
  const auto number = static_cast<Number>(value);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

template <typename Size>
std::string sized(const std::string& bytes) {
  return raw<Size>(bytes.size()) + bytes;
}

std::string terminated(const std::string& text) { return text + '\0'; }

std::string header_info() {
  std::string bytes;
  for (const char* name : {"header_page", "header_event"})
    bytes += terminated(name) + sized<std::uint64_t>(os::read_file(tracefs_root() / "events" / name));
  return bytes;
}

// Recent kernels print the data of a write with a helper that older readers do not know.
std::string portable_format(std::string format) {
  constexpr std::string_view helper = "__print_dynamic_array(";
  for (std::size_t start = 0; (start = format.find(helper, start)) != std::string::npos;) {
    const std::size_t comma = format.find(',', start);
    const std::size_t end = format.find(')', start);
    if (end == std::string::npos || comma > end) break;
    const std::string field = format.substr(start + helper.size(), comma - start - helper.size());
    const std::string array = fmt::format("__get_dynamic_array({0}), __get_dynamic_array_len({0})", field);
    if (format.substr(comma, end - comma) == ", 1")
      format.replace(start, end - start, "__print_hex(" + array);
    ++start;
  }
  return format;
}

std::string event_formats(const std::vector<EventName>& events) {
  std::map<std::string, std::vector<std::string>> systems;
  for (const EventName& event : events) systems[event.system].push_back(portable_format(format_of(event)));
  std::string bytes = raw<std::uint32_t>(systems.size());
  for (const auto& [system, formats] : systems) {
    bytes += terminated(system) + raw<std::uint32_t>(formats.size());
    for (const std::string& format : formats) bytes += sized<std::uint64_t>(format);
  }
  return bytes;
}

bool prints_functions(const std::string& formats) {
  return formats.find("%ps") != std::string::npos || formats.find("%pS") != std::string::npos;
}

std::string name_lines(const std::map<pid_t, std::string>& thread_names) {
  std::string lines;
  for (auto [id, name] : thread_names) {
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
    // A reader stops at the first line without a name.
    if (name.find_first_not_of(' ') != std::string::npos) lines += fmt::format("{} {}\n", id, name);
  }
  return lines;
}

class TraceFileWriter {
 public:
  explicit TraceFileWriter(const std::filesystem::path& path)
      : path_(path), file_(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
    if (!file_) throw os::system_error("cannot create " + path.string());
    constexpr int little_endian = 0;
    put(std::string("\x17\x08\x44tracing") + terminated("7") + raw<std::uint8_t>(little_endian) +
        raw<std::uint8_t>(sizeof(long)) + raw<std::uint32_t>(record::trace::page_size()) +
        terminated("zstd") + terminated(::ZSTD_versionString()));
    options_pointer_ = size_;
    put(raw<std::uint64_t>(0));
  }

  void add_option(PartId id, const std::string& bytes) {
    options_ += raw<std::uint16_t>(id) + sized<std::uint32_t>(bytes);
  }

  void add_section(PartId id, const std::string& description, const std::string& bytes) {
    add_option(id, raw<std::uint64_t>(size_));
    const std::string block = compressed_block(bytes);
    put(section_header(id, description, true, block.size()) + block);
  }

  void add_events(const EventPages& pages) {
    const std::size_t page_size = record::trace::page_size();
    const std::size_t start = size_;
    put(section_header(PartId::buffer, "events", true, 0));
    const std::size_t content_start = size_;
    std::string option = raw<std::uint64_t>(start) + terminated("") + terminated("mono") +
                         raw<std::uint32_t>(page_size) + raw<std::uint32_t>(pages.chunks().size());
    for (const auto& [cpu, chunks] : pages.chunks()) {
      put(std::string((page_size - size_ % page_size) % page_size, '\0'));
      option += raw<std::uint32_t>(cpu) + raw<std::uint64_t>(size_);
      put(raw<std::uint32_t>(chunks.size()));
      const std::size_t chunks_start = size_;
      for (const EventPages::Chunk chunk : chunks) put(pages.read(chunk));
      option += raw<std::uint64_t>(size_ - chunks_start);
    }
    patch(content_start - sizeof(std::uint64_t), size_ - content_start);
    add_option(PartId::buffer, option);
  }

  void finish() {
    add_option(PartId::options, raw<std::uint64_t>(0));  // no more follow
    patch(options_pointer_, size_);
    put(section_header(PartId::options, "options", false, options_.size()) + options_);
    const std::string block = compressed_block(descriptions_ + terminated("strings"));
    put(section_header(PartId::strings, "strings", true, block.size()) + block);
  }

 private:
  std::string section_header(PartId id, const std::string& description, bool is_compressed,
                             std::size_t size) {
    const std::size_t description_id = descriptions_.size();
    descriptions_ += terminated(description);
    return raw<std::uint16_t>(id) + raw<std::uint16_t>(is_compressed) + raw<std::uint32_t>(description_id) +
           raw<std::uint64_t>(size);
  }

  void put(std::string_view bytes) {
    if (const int code = os::write_all(file_, bytes))
      throw os::system_error("cannot write " + path_.string(), code);
    size_ += bytes.size();
  }

  void patch(std::size_t offset, std::uint64_t value) {
    if (::pwrite(file_.get(), &value, sizeof value, static_cast<off_t>(offset)) != sizeof value)
      throw os::system_error("cannot write " + path_.string());
  }

  std::filesystem::path path_;
  os::Descriptor file_;
  std::size_t size_ = 0;
  std::size_t options_pointer_ = 0;
  std::string options_;
  std::string descriptions_;
};

}  // namespace

void write_trace_file(const std::filesystem::path& path, const EventPages& pages,
                      const std::vector<EventName>& events,
                      const std::map<pid_t, std::string>& thread_names) {
  const std::string formats = event_formats(events);
  // The kernel's symbols take megabytes, and few events need them.
  const std::string symbols =
      prints_functions(formats) ? os::try_read_file("/proc/kallsyms").value_or("") : "";
  TraceFileWriter file(path);
  file.add_section(PartId::header_info, "headers", header_info());
  file.add_section(PartId::ftrace_events, "ftrace events", raw<std::uint32_t>(0));
  file.add_section(PartId::event_formats, "event formats", formats);
  file.add_section(PartId::kernel_symbols, "kallsyms", sized<std::uint32_t>(symbols));
  file.add_section(PartId::printk_formats, "printk formats",
                   sized<std::uint32_t>(os::try_read_file(tracefs_root() / "printk_formats").value_or("")));
  file.add_section(PartId::thread_names, "thread names", sized<std::uint64_t>(name_lines(thread_names)));
  file.add_option(PartId::cpu_count, raw<std::uint32_t>(os::known_cpus().back() + 1));
  file.add_option(PartId::trace_clock, terminated("[mono]"));
  file.add_events(pages);
  file.finish();
}

}  // namespace caseprof::profilers
