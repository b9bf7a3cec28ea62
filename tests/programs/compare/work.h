#pragma once

#ifdef __cplusplus
extern "C" {
#endif

extern const int is_new;

void slower_work(void);  // 8 ms in `steady`; 8 ms in `planted`, then 16
void rearranged_work(
    void);  // 8 ms in `dropped`, then 16 in `introduced`; 8 in `small`, which is then inlined
void steady(void);
void allocate_blocks(void);  // 100 blocks of 1000 bytes, all live at once; then 200, and one is leaked
void wait_a_while(void);     // 10 ms, then 40

#ifdef __cplusplus
}
#endif
