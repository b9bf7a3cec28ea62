void plugin_entry(void) { __asm__ volatile(""); }
