#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// The numbers are instructions, in the old build and then in the new one.
void light(void);           // 20,000 in `leaf`
void heavy(void);           // 70,000 in `leaf` and 10,000 in `inlined`
void fixed_work(void);      // both of those
void planted(void);         // 100,000, then 108,000
void relieved(void);        // 100,000, then 50,000
void random_work(void);     // up to 20 million
void threaded_work(void);   // `light` in another thread
void forked_work(void);     // `heavy`, and `light` in a child process
void handle_request(void);  // 50,000; then also one allocation
void touch_lines(void);     // 10,000 cache lines
void nap(void);             // sleeps for 0.2 s, then 0.6 s

#ifdef __cplusplus
}
#endif
