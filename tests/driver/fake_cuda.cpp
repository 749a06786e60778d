// A fake CUDA driver. A context is its device's index, plus one.
#include "fake.h"

namespace {

int attribute(int number) {
    const std::map<int, int> values = {{1, 1024},  {2, 1024},  {3, 1024},    {4, 64},    {5, 0x7fffffff},
                                       {6, 65535}, {7, 65535}, {8, 49152},   {16, 8},    {39, 2048},
                                       {75, 9},    {76, 0},    {95, 1},      {97, 232448}, {115, 1}, {89, 1}};
    return values.at(number);
}

int variable(H* out, size_t* bytes, H module, const char* name) {
    *out = module;
    *bytes = strcmp(name, "hipkern_module_sink") ? 4 : 24;
    return use(module, "module");
}

// Under another context the real one refuses, and does not abort.
int launch_or_refuse(H function, H stream) {
    use(stream, "stream", true);
    return live[stream].device == current ? launch(function, stream) : 400;
}

}  // namespace

CALL(cuInit, (U), 0)
CALL(cuDeviceGetCount, (int* out), *out = 2, 0)
CALL(cuDeviceGetAttribute, (int* out, int number, int), *out = attribute(number), 0)
CALL(cuDeviceGetName, (char* out, int, int), strcpy(out, "Fake"), 0)
CALL(cuDeviceGetPCIBusId, (char* out, int, int device), sprintf(out, "0000:C%d:00.0", device), 0)
CALL(cuDeviceGetUuid_v2, (char* out, int), memcpy(out, "0123456789abcde\xff", 16), 0)
CALL(cuStreamCreateWithPriority, (H* out, U, int), make(out, "stream"))
CALL(cuMemcpy3DAsync_v2, (H, H s), queue(s))
CALL(cuMemHostRegister_v2, (H start, size_t, U), lock_pages(start))
CALL(cuMemHostUnregister, (H start), unlock_pages(start))
CALL(cuMemHostGetDevicePointer_v2, (H* out, H start, U), *out = start, use(start, "registered"))
CALL(cuMemAllocManaged, (H* out, size_t bytes, U), allocate(out, bytes))
CALL(cuMemPrefetchAsync, (H, size_t, int, H s), use(s, "stream"))
CALL(cuMemAdvise, (H memory, size_t, int, int), use(memory, "memory"))
CALL(cuMemGetInfo_v2, (size_t* free, size_t* total), *free = *total = 1 << 30, 0)
CALL(cuDevicePrimaryCtxRetain, (size_t* out, int device), *out = device + 1, 0)
CALL(cuCtxGetCurrent, (size_t* out), *out = current + 1, 0)
CALL(cuCtxSetCurrent, (size_t context), current = context - 1, 0)
CALL(cuCtxGetDevice, (int* out), *out = current, 0)
CALL(cuMemcpyAsync, (H to, H from, size_t bytes, H s), copy(to, from, bytes, s))
CALL(cuMemcpyPeerAsync, (H to, H, H from, H, size_t bytes, H s), copy(to, from, bytes, s))
CALL(cuStreamCreate, (H* out, U), make(out, "stream"))
CALL(cuStreamDestroy_v2, (H s), destroy(s, "stream"))
CALL(cuStreamSynchronize, (H s), use(s, "stream"))
CALL(cuStreamQuery, (H s), use(s, "stream"))
CALL(cuStreamWaitEvent, (H s, H event, U), use(s, "stream"), use(event, "event", true))
CALL(cuEventCreate, (H* out, U), make(out, "event"))
CALL(cuEventDestroy_v2, (H event), destroy(event, "event"))
CALL(cuEventRecord, (H event, H s), use(event, "event"), use(s, "stream"))
CALL(cuEventSynchronize, (H event), use(event, "event"))
CALL(cuEventQuery, (H event), use(event, "event"))
CALL(cuEventElapsedTime, (float* out, H start, H end), *out = 1, use(start, "event"), use(end, "event"))
CALL(cuMemAlloc_v2, (H* out, size_t bytes), allocate(out, bytes))
CALL(cuMemFree_v2, (H memory), destroy(memory, "memory"))
CALL(cuMemPoolCreate, (H* out, H), *out = out, 0)
CALL(cuMemPoolSetAttribute, (H, int, H), 0)
CALL(cuMemPoolTrimTo, (H, size_t), 0)
CALL(cuMemAllocFromPoolAsync, (H* out, size_t bytes, H, H s), use(s, "stream"), allocate(out, bytes))
CALL(cuMemFreeAsync, (H memory, H s), use(s, "stream"), destroy(memory, "memory"))
CALL(cuMemHostAlloc, (H* out, size_t bytes, U), make(out, "pinned", bytes))
CALL(cuMemFreeHost, (H memory), destroy(memory, "pinned"))
CALL(cuMemsetD8Async, (H to, char value, size_t count, H s), fill(to, value, count, s))
CALL(cuMemsetD16Async, (H to, short value, size_t count, H s), fill(to, value, count, s))
CALL(cuMemsetD32Async, (H to, int value, size_t count, H s), fill(to, value, count, s))
CALL(cuModuleLoadData, (H* out, H image), load(out, image))
CALL(cuModuleUnload, (H module), destroy(module, "module"))
CALL(cuModuleGetFunction, (H* out, H module, H), *out = module, use(module, "module"))
CALL(cuModuleGetGlobal_v2, (H* out, size_t* bytes, H module, const char* name), variable(out, bytes, module, name))
CALL(cuFuncGetAttribute, (int* out, int number, H f), *out = number ? 0 : 1024, use(f, "module"))
CALL(cuFuncSetAttribute, (H f, int, int), use(f, "module"))
CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int* out, H f, int, size_t), *out = 2, use(f, "module"))
CALL(cuLaunchKernel, (H f, U, U, U, U, U, U, U, H s, H, H), launch_or_refuse(f, s))
CALL(cuLaunchCooperativeKernel, (H f, U, U, U, U, U, U, U, H s, H), launch(f, s))
CALL(cuStreamBeginCapture_v2, (H s, int), use(s, "stream"))
CALL(cuStreamEndCapture, (H s, H* out), end_capture(s, out))
CALL(cuStreamGetCaptureInfo_v2, (H s, H, H, H, const H** nodes, size_t* count), last_node(s, nodes, count))
CALL(cuGraphExecKernelNodeSetParams, (H graph, H, H), use(graph, "executable"))
CALL(cuGraphGetNodes, (H graph, H*, size_t* out), use(graph, "graph"), *out = live[graph].nodes, 0)
CALL(cuGraphInstantiateWithFlags, (H* out, H graph, size_t), use(graph, "graph"), make(out, "executable"))
CALL(cuGraphDestroy, (H graph), destroy(graph, "graph"))
CALL(cuGraphLaunch, (H graph, H s), use(graph, "executable"), use(s, "stream"))
CALL(cuGraphExecDestroy, (H graph), destroy(graph, "executable"))

extern "C" int cuGetErrorName(int code, const char** out) {
    *out = code == 999 ? "Injected" : nullptr;
    return 0;
}
