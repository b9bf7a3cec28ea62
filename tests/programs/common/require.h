#pragma once

#include <stdio.h>
#include <stdlib.h>

// Ends the program unless the condition holds, so that a broken set-up fails its test with a reason.
#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))
