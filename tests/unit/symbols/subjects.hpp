#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "os/command.hpp"
#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "symbols/object_file.hpp"

namespace caseprof::symbols {

using Functions = std::vector<std::string>;

inline std::shared_ptr<ObjectFile> open_object(const std::filesystem::path& path) {
  return ObjectFile::open(os::Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), path);
}

inline Functions functions_at(const ObjectFile& object, std::uint64_t address) {
  Functions functions;
  for (const SourceFrame& frame : object.describe(address)) functions.push_back(frame.function);
  return functions;
}

// A private copy of one build of subject.cpp, named `program`, and the places that it printed.
class Subject {
 public:
  struct Place {
    std::uint64_t address = 0;
    std::uint32_t line = 0;
  };

  explicit Subject(const std::string& build) {
    std::filesystem::copy_file(original(build), path());
    std::istringstream lines(shell("./program"));
    Place place;
    for (std::string label; lines >> label >> std::hex >> place.address >> std::dec >> place.line;) {
      places_[label] = place;
    }
  }

  static std::filesystem::path original(const std::string& build) {
    return std::filesystem::path(SUBJECT_FOLDER) / build;
  }
  std::filesystem::path path(const std::string& name = "program") const { return folder_.path() / name; }
  std::shared_ptr<ObjectFile> open() const { return open_object(path()); }
  Place operator[](const std::string& label) const { return places_.at(label); }

  // Runs in the copy's folder, and returns the output.
  std::string shell(const std::string& script) const {
    const os::Command command{.arguments = {"sh", "-ec", "exec >output; " + script},
                              .directory = folder_.path()};
    EXPECT_EQ(std::system(os::shell_line(command).c_str()), 0) << script;
    return os::read_file(path("output"));
  }

  void expect_whole_names(const ObjectFile& object) const {
    const Place method = places_.at("method");
    ASSERT_EQ(functions_at(object, method.address),
              (Functions{"shop::checkout(int)",
                         "shop::(anonymous namespace)::weigh(shop::Cart const&, unsigned long, char const*)",
                         "shop::Cart::total(long) const"}));
    const std::vector<SourceFrame> frames = object.describe(method.address);
    EXPECT_EQ(frames[0].line, places_.at("outer").line);
    EXPECT_EQ(frames[1].line, places_.at("local").line);
    EXPECT_EQ(frames[2].line, method.line);
    for (const SourceFrame& frame : frames) EXPECT_EQ(frame.file, SUBJECT_SOURCE);
    EXPECT_EQ(object.naming_problem(), "");
  }

 private:
  process::TemporaryFolder folder_;
  std::map<std::string, Place> places_;
};

inline testing::AssertionResult problem_mentions(const ObjectFile& object, const std::string& words) {
  const std::string problem = object.naming_problem();
  return testing::AssertionResult(problem.find(words) != std::string::npos) << "the problem is: " << problem;
}

}  // namespace caseprof::symbols
