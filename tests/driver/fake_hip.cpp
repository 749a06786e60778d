// A HIP runtime that runs no kernel. It notes each call, fails the one that it is told to, and
// aborts on the mistakes for which the real one would: a wrong current device, a dead handle, or a
// module image that is gone.
//
// Built with -DROCM=5 or -DROCM=6, for the two layouts of a device's properties.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

namespace {

struct Object {
    std::string kind;
    int device;
    const char* image;
};

std::recursive_mutex mutex;
std::map<void*, Object> live;
std::string calls, report;
long until_failure = -1;
thread_local int current = 0;

void require(bool ok, const char* what) {
    if (!ok) fprintf(stderr, "fake HIP: %s\n%s\n", what, calls.c_str()), abort();
}

bool fails(const char* name) {
    bool failing = until_failure-- == 0;
    calls += std::string(failing ? "!" : "") + name + " ";
    return failing;
}

int make(void** out, const char* kind, size_t bytes = 1, const void* image = nullptr) {
    *out = aligned_alloc(256, (bytes + 255) / 256 * 256);
    live[*out] = {kind, current, (const char*)image};
    return 0;
}

int use(void* handle, const char* kind, bool any_device = false) {
    auto found = live.find(handle);
    require(found != live.end() && found->second.kind == kind, "a dead handle");
    require(any_device || found->second.device == current, "the wrong device is current");
    require(!found->second.image || !memcmp(found->second.image, "\177ELF", 4), "a module's image is gone");
    return 0;
}

int destroy(void* handle, const char* kind) {
    use(handle, kind);
    live.erase(handle);
    free(handle);
    return 0;
}

int properties(char* out, int device, int offset) { return strcpy(out + offset, device ? "gfx1030" : "gfx90a:sramecc+:xnack-"), 0; }

int attribute(int number) {
    const std::map<int, int> values = {{56, 1024}, {26, 1024}, {27, 1024}, {28, 1024}, {29, 0x7fffffff}, {30, 0x7fffffff},
                                       {31, 0x7fffffff}, {74, 65536}, {57, 2048}, {63, 8}, {10, 1}, {88, ROCM > 5}};
    return values.at(number);
}

template <class T> int fill(void* to, T value, size_t count, void* stream) {
    while (count--) ((T*)to)[count] = value;
    return use(stream, "stream");
}

}  // namespace

#define CALL(name, params, ...)                            \
    extern "C" int name params {                           \
        std::lock_guard<std::recursive_mutex> lock(mutex); \
        return fails(#name) ? 999 : (__VA_ARGS__);         \
    }

typedef void* H;
typedef unsigned U;

CALL(hipInit, (U), 0)
CALL(hipGetDeviceCount, (int* out), *out = 2, 0)
CALL(hipDeviceGetAttribute, (int* out, int number, int), *out = attribute(number), 0)
CALL(hipDeviceGetName, (char* out, int, int), strcpy(out, "Fake"), 0)
CALL(hipMemGetInfo, (size_t* free, size_t* total), *free = *total = 1 << 30, 0)
CALL(hipGetDeviceProperties, (char* out, int device), ROCM > 5 ? 999 : properties(out, device, 396))
CALL(hipRuntimeGetVersion, (int* out), *out = ROCM > 5 ? 60342134 : 50221153, 0)
CALL(hipGetDevice, (int* out), *out = current, 0)
CALL(hipSetDevice, (int device), current = device, 0)
CALL(hipMemcpyAsync, (H to, H from, size_t bytes, int, H s), memmove(to, from, bytes), use(s, "stream"))
CALL(hipMemcpyPeerAsync, (H to, int, H from, int, size_t bytes, H s), memmove(to, from, bytes), use(s, "stream"))
CALL(hipStreamCreateWithFlags, (H* out, U), make(out, "stream"))
CALL(hipStreamDestroy, (H s), destroy(s, "stream"))
CALL(hipStreamSynchronize, (H s), use(s, "stream"))
CALL(hipStreamQuery, (H s), use(s, "stream"))
CALL(hipStreamWaitEvent, (H s, H event, U), use(s, "stream"), use(event, "event", true))
CALL(hipEventCreateWithFlags, (H* out, U), make(out, "event"))
CALL(hipEventDestroy, (H event), destroy(event, "event"))
CALL(hipEventRecord, (H event, H s), use(event, "event"), use(s, "stream"))
CALL(hipEventSynchronize, (H event), use(event, "event"))
CALL(hipEventQuery, (H event), use(event, "event"))
CALL(hipEventElapsedTime, (float* out, H start, H end), *out = 1, use(start, "event"), use(end, "event"))
CALL(hipMalloc, (H* out, size_t bytes), bytes >> 30 ? 2 : make(out, "memory", bytes))
CALL(hipFree, (H memory), destroy(memory, "memory"))
CALL(hipHostMalloc, (H* out, size_t bytes, U), make(out, "pinned", bytes))
CALL(hipHostFree, (H memory), destroy(memory, "pinned"))
CALL(hipMemsetD8Async, (H to, char value, size_t count, H s), fill(to, value, count, s))
CALL(hipMemsetD16Async, (H to, short value, size_t count, H s), fill(to, value, count, s))
CALL(hipMemsetD32Async, (H to, int value, size_t count, H s), fill(to, value, count, s))
CALL(hipModuleLoadData, (H* out, H image), require((size_t)image % 8 == 0, "a misaligned image"), make(out, "module", 4, image))
CALL(hipModuleUnload, (H module), destroy(module, "module"))
CALL(hipModuleGetFunction, (H* out, H module, H), *out = module, use(module, "module"))
CALL(hipModuleGetGlobal, (H* out, size_t* bytes, H module, H), *out = module, *bytes = 4, use(module, "module"))
CALL(hipFuncGetAttribute, (int* out, int number, H f), *out = number ? 0 : 1024, use(f, "module"))
CALL(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int* out, H f, int, size_t), *out = 2, use(f, "module"))
CALL(hipModuleLaunchKernel, (H f, U, U, U, U, U, U, U, H s, H, H), use(f, "module"), use(s, "stream"))
CALL(hipStreamBeginCapture, (H s, int), use(s, "stream"))
CALL(hipStreamEndCapture, (H s, H* out), use(s, "stream"), make(out, "graph"))
CALL(hipGraphInstantiateWithFlags, (H* out, H graph, size_t), use(graph, "graph"), make(out, "executable"))
CALL(hipGraphDestroy, (H graph), destroy(graph, "graph"))
CALL(hipGraphLaunch, (H graph, H s), use(graph, "executable"), use(s, "stream"))
CALL(hipGraphExecDestroy, (H graph), destroy(graph, "executable"))
#if ROCM > 5
CALL(hipGetDevicePropertiesR0600, (char* out, int device), properties(out, device, 1160))
CALL(hipModuleLaunchCooperativeKernel, (H f, U, U, U, U, U, U, U, H s, H), use(f, "module"), use(s, "stream"))
#endif

extern "C" const char* hipGetErrorName(int code) { return code == 999 ? "hipErrorInjected" : nullptr; }

// Makes the call with this index from now on fail, and gives the calls since the last time.
extern "C" const char* fake_calls(long failing) {
    until_failure = failing;
    report = calls;
    calls.clear();
    return report.c_str();
}

extern "C" size_t fake_live() { return live.size(); }
extern "C" int fake_current() { return current; }
