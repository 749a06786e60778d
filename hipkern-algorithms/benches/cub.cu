// CUB's side of cub.rs. Each function puts one run on a stream, or gives the bytes that it needs if `room` is null.
#include <cub/cub.cuh>

struct Job {
    void* room;
    size_t bytes;
    unsigned* input;
    unsigned* output;
    unsigned* values;
    unsigned* other_values;
    unsigned long long* result;
    int length;
    cudaStream_t stream;
};

struct Below {
    __device__ bool operator()(unsigned x) const { return x < 1u << 31; }
};

#define JOB(name, ...) \
    extern "C" int name(Job* job) { return __VA_ARGS__; }
#define ROOM job->room, job->bytes

JOB(sum, cub::DeviceReduce::Sum(ROOM, job->input, job->output, job->length, job->stream))
JOB(arg_max, cub::DeviceReduce::ArgMax(ROOM, job->input, job->output, (long long*)job->result, job->length, job->stream))
JOB(exclusive_sum, cub::DeviceScan::ExclusiveSum(ROOM, job->input, job->output, job->length, job->stream))
JOB(select_if, cub::DeviceSelect::If(ROOM, job->input, job->output, job->result, job->length, Below(), job->stream))
JOB(histogram, cub::DeviceHistogram::HistogramEven(ROOM, (float*)job->input, job->output, 257, 0.f, 1.f, job->length, job->stream))
JOB(sort, cub::DeviceRadixSort::SortKeys(ROOM, job->input, job->output, job->length, 0, 32, job->stream))
JOB(sort_by_key,
    cub::DeviceRadixSort::SortPairs(ROOM, job->input, job->output, job->values, job->other_values, job->length, 0, 32, job->stream))
