#include "formats/wanted_function.hpp"

#include <gtest/gtest.h>

namespace caseprof::formats {
namespace {

using NameAndWanted = std::pair<const char*, const char*>;

TEST(WantedFunction, IsNamedAsInTheSource) {
  const NameAndWanted pairs[] = {
      {"ns::f[abi:v160000](int)", "f"},
      {"ns::f[abi:v160000](int)", "ns::f(int)"},
      {"ns::Box[abi:a][abi:b]::get() const", "Box::get"},
      {"ns::f[abi:cxx11]()", "ns::f[abi:cxx11]()"},
      {"std::__1::vector<int>::push_back[abi:ne180100](int&&)", "std::vector::push_back"},
      {"ns::(anonymous namespace)::f(int)", "ns::f(int)"},
      {"ns::f(int) [clone .avx2.0]", "f(int)"},
      {"void* stock<int>(int)", "stock<int>(int)"},
      {"void* shop::stock<int>(int)", "stock<int>"},
      {"a::b::c::d::e::f::g()", "b::c::d::e::f::g"},
      {"ns::Less::operator()(int) const", "Less::operator()"},
      {"f()", "::f"},
      {"bell\a", "bell\\x07"}};
  for (const auto& [name, wanted] : pairs) EXPECT_TRUE(WantedFunction(wanted).matches(name)) << wanted;
}

TEST(WantedFunction, IsNoOtherFunction) {
  const NameAndWanted pairs[] = {{"ns::off(int)", "f"},
                                 {"ns::f(int)", "s::f"},
                                 {"ns::f(int)", "f(long)"},
                                 {"g(ns::f)", "f"},
                                 {"void g<ns::f>()", "f"},
                                 {"A::operator ns::f() const", "f"},
                                 {"f()::{lambda()#1}::operator()() const", "f"},
                                 {"f", "::"}};
  for (const auto& [name, wanted] : pairs) EXPECT_FALSE(WantedFunction(wanted).matches(name)) << name;
}

std::string suggestion_for(const char* text) {
  NearestFunctions nearest((WantedFunction(text)));
  for (const char* name :
       {"read", "io::Disk::read(char const*)", "io::Net::read(int)", "parse_file", "sparse"})
    nearest.consider(name);
  return nearest.suggestion();
}

TEST(NearestFunctions, SuggestsOnlyTheNearest) {
  EXPECT_EQ(suggestion_for("Disk::raed"), "Did you mean io::Disk::read?");
  EXPECT_EQ(suggestion_for("Dsk::read"), "Did you mean io::Disk::read?");
  EXPECT_EQ(suggestion_for("Disk::read(const char*)"), "Did you mean io::Disk::read(char const*)?");
  EXPECT_EQ(suggestion_for("ParseFile"), "Did you mean parse_file?");
  EXPECT_EQ(suggestion_for("unrelated"), "");
}

}  // namespace
}  // namespace caseprof::formats
