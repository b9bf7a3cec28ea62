#include "work.h"

int main(void) { fixed_work(); }
