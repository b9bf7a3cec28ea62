#pragma once

#define TEN_LETTERS "long name "
#define FIFTY_LETTERS TEN_LETTERS TEN_LETTERS TEN_LETTERS TEN_LETTERS "0123456789"

// CASE(name, number) for each. The tests have the same list.
#define AWKWARD_NAMES(CASE) \
  CASE("a, b", 0)           \
  CASE("v[0] and [tag]", 1) \
  CASE("~tilde", 2)         \
  CASE("\"quoted\" <&>", 3) \
  CASE("back\\slash\\", 4)  \
  CASE("-dash", 5)          \
  CASE("*star", 6)          \
  CASE("a *star", 7)        \
  CASE("star*", 8)          \
  CASE("star*s", 9)         \
  CASE("*", 10)             \
  CASE("exclude:this", 11)  \
  CASE("#hash", 12)         \
  CASE("x", 13)             \
  CASE("größe\ttab", 14)    \
  CASE(FIFTY_LETTERS FIFTY_LETTERS FIFTY_LETTERS FIFTY_LETTERS, 15)
