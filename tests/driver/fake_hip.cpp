// A fake HIP runtime. Built with -DROCM=5 or -DROCM=6, for the two layouts of a device's properties.
#include "fake.h"

namespace {

int properties(char* out, int device, int offset) { return strcpy(out + offset, device ? "gfx1030" : "gfx90a:sramecc+:xnack-"), 0; }

int attribute(int number) {
    const std::map<int, int> values = {{56, 1024}, {26, 1024}, {27, 1024}, {28, 1024}, {29, 0x7fffffff}, {30, 0x7fffffff},
                                       {31, 0x7fffffff}, {74, 65536}, {57, 2048}, {63, 8}, {10, 1}, {88, ROCM > 5}};
    return values.at(number);
}

}  // namespace

#ifdef _WIN32
// The real one imports DLLs that are beside it.
extern "C" __declspec(dllimport) int neighbour;
int* imported = &neighbour;
#endif

CALL(hipInit, (U), 0)
CALL(hipGetDeviceCount, (int* out), *out = 2, 0)
CALL(hipDeviceGetAttribute, (int* out, int number, int), *out = attribute(number), 0)
CALL(hipDeviceGetName, (char* out, int, int), strcpy(out, "Fake"), 0)
CALL(hipDeviceGetPCIBusId, (char* out, int, int device), sprintf(out, "0000:c%d:00.0", device), 0)
CALL(hipDeviceGetUuid, (char* out, int device), memcpy(out, device ? "0123456789abcdef" : "XX\0............/", 16), 0)
CALL(hipStreamCreateWithPriority, (H* out, U, int), make(out, "stream"))
CALL(hipMemcpy3DAsync, (H, H s), queue(s))
CALL(hipHostRegister, (H start, size_t, U), lock_pages(start))
CALL(hipHostUnregister, (H start), unlock_pages(start))
CALL(hipHostGetDevicePointer, (H* out, H start, U), *out = start, use(start, "registered"))
CALL(hipMallocManaged, (H* out, size_t bytes, U), allocate(out, bytes))
CALL(hipMemPrefetchAsync, (H, size_t, int, H s), use(s, "stream"))
CALL(hipMemAdvise, (H memory, size_t, int, int), use(memory, "memory"))
CALL(hipMemGetInfo, (size_t* free, size_t* total), *free = *total = 1 << 30, 0)
CALL(hipGetDeviceProperties, (char* out, int device), ROCM > 5 ? 999 : properties(out, device, 396))
CALL(hipRuntimeGetVersion, (int* out), *out = ROCM > 5 ? 60342134 : 50221153, 0)
CALL(hipGetDevice, (int* out), *out = current, 0)
CALL(hipSetDevice, (int device), current = device, 0)
CALL(hipMemcpyAsync, (H to, H from, size_t bytes, int, H s), copy(to, from, bytes, s))
CALL(hipMemcpyPeerAsync, (H to, int, H from, int, size_t bytes, H s), copy(to, from, bytes, s))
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
CALL(hipMalloc, (H* out, size_t bytes), allocate(out, bytes))
CALL(hipFree, (H memory), destroy(memory, "memory"))
CALL(hipHostMalloc, (H* out, size_t bytes, U), make(out, "pinned", bytes))
CALL(hipHostFree, (H memory), destroy(memory, "pinned"))
CALL(hipMemsetD8Async, (H to, char value, size_t count, H s), fill(to, value, count, s))
CALL(hipMemsetD16Async, (H to, short value, size_t count, H s), fill(to, value, count, s))
CALL(hipMemsetD32Async, (H to, int value, size_t count, H s), fill(to, value, count, s))
CALL(hipModuleLoadData, (H* out, H image), load(out, image))
CALL(hipModuleUnload, (H module), destroy(module, "module"))
CALL(hipModuleGetFunction, (H* out, H module, H), *out = module, use(module, "module"))
CALL(hipModuleGetGlobal, (H* out, size_t* bytes, H module, H), *out = module, *bytes = 4, use(module, "module"))
CALL(hipFuncGetAttribute, (int* out, int number, H f), *out = number ? 0 : 1024, use(f, "module"))
CALL(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int* out, H f, int, size_t), *out = 2, use(f, "module"))
CALL(hipModuleLaunchKernel, (H f, U, U, U, U, U, U, U, H s, H, H), launch(f, s))
CALL(hipStreamBeginCapture, (H s, int), use(s, "stream"))
CALL(hipStreamEndCapture, (H s, H* out), end_capture(s, out))
CALL(hipStreamGetCaptureInfo_v2, (H s, H, H, H, const H** nodes, size_t* count), last_node(s, nodes, count))
CALL(hipGraphExecKernelNodeSetParams, (H graph, H, H), use(graph, "executable"))
CALL(hipGraphGetNodes, (H graph, H*, size_t* out), use(graph, "graph"), *out = live[graph].nodes, 0)
CALL(hipGraphInstantiateWithFlags, (H* out, H graph, size_t), use(graph, "graph"), make(out, "executable"))
CALL(hipGraphDestroy, (H graph), destroy(graph, "graph"))
CALL(hipGraphLaunch, (H graph, H s), use(graph, "executable"), use(s, "stream"))
CALL(hipGraphExecDestroy, (H graph), destroy(graph, "executable"))
#if ROCM > 5
CALL(hipGetDevicePropertiesR0600, (char* out, int device), properties(out, device, 1160))
CALL(hipModuleLaunchCooperativeKernel, (H f, U, U, U, U, U, U, U, H s, H), launch(f, s))
#endif

extern "C" const char* hipGetErrorName(int code) { return code == 999 ? "Injected" : nullptr; }

// As from version 7, an error stays until it is taken.
extern "C" int hipPeekAtLastError() { return last_error; }
extern "C" int hipGetLastError() {
    const int code = last_error;
    last_error = 0;
    return code;
}

extern "C" int hipDeviceSynchronize() { return getenv("FAKE_SAYS_WAITS") && printf("waited for %d\n", current) < 0; }
