// Links GoogleTest, as a tool that borrows a test helper does, but runs no tests.

#include "scripted.hpp"

int main() { note_start(); }
