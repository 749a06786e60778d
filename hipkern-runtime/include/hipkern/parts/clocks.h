// Clocks and short sleeps. The length of a tick differs from device to device.
#ifndef HIPKERN_PARTS_CLOCKS_H
#define HIPKERN_PARTS_CLOCKS_H

typedef long clock_t;

#if defined(HIPKERN_AMD)
// A step is 64 cycles, which is about 40 ns.
HIPKERN_FALLBACK void __nanosleep(unsigned nanoseconds) {
    for (unsigned step = 0; step <= nanoseconds / 40; step++) __builtin_amdgcn_s_sleep(1);
}
#elif defined(HIPKERN_NVIDIA)
HIPKERN_FALLBACK long long wall_clock64() {
    long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
#else
namespace hipkern {
namespace cpu {
struct instant { long seconds, nanoseconds; };
constexpr int monotonic_clock = 1;
extern "C" __attribute__((visibility("default"))) int clock_gettime(int clock, instant* now);
}  // namespace cpu
}  // namespace hipkern

HIPKERN_FALLBACK long long wall_clock64() {
    hipkern::poll();
    hipkern::cpu::instant now;
    hipkern::cpu::clock_gettime(hipkern::cpu::monotonic_clock, &now);
    return now.seconds * 1000000000ll + now.nanoseconds;
}
HIPKERN_FALLBACK long long clock64() { return wall_clock64(); }
HIPKERN_FALLBACK clock_t clock() { return wall_clock64(); }
HIPKERN_FALLBACK void __nanosleep(unsigned nanoseconds) {
    for (const long long end = wall_clock64() + nanoseconds; wall_clock64() < end;) {}
}
#endif

#endif
