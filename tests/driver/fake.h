// What the fake drivers share. They run no kernel. They note each call, fail the one that they are
// told to, and abort on the mistakes for which a real one would: a wrong current device, a dead
// handle, or a module image that is gone.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#ifdef _WIN32
#define aligned_alloc(alignment, bytes) _aligned_malloc(bytes, alignment)
#define aligned_free _aligned_free
#else
#define aligned_free free
#endif

typedef void* H;
typedef unsigned U;

namespace {

struct Object {
    std::string kind;
    int device;
    const char* image;
    // The steps that a stream has captured, or that a graph holds.
    size_t nodes;
};

std::recursive_mutex mutex;
std::map<H, Object> live;
std::string calls, report;
long long until_failure = -1;
thread_local int current = 0, last_error = 0;
bool captures_launches = true;

void require(bool ok, const char* what) {
    if (!ok) fprintf(stderr, "fake driver: %s\n%s\n", what, calls.c_str()), abort();
}

bool fails(const char* name) {
    bool failing = until_failure-- == 0;
    calls += std::string(failing ? "!" : "") + name + " ";
    return failing;
}

int make(H* out, const char* kind, size_t bytes = 1, const void* image = nullptr) {
    *out = aligned_alloc(256, (bytes + 255) / 256 * 256);
    live[*out] = {kind, current, (const char*)image, 0};
    return 0;
}

int allocate(H* out, size_t bytes) { return bytes >> 30 ? 2 : make(out, "memory", bytes); }

int load(H* out, H image) {
    require((size_t)image % 8 == 0, "a misaligned image");
    return make(out, "module", 4, image);
}

int use(H handle, const char* kind, bool any_device = false) {
    auto found = live.find(handle);
    require(found != live.end() && found->second.kind == kind, "a dead handle");
    require(any_device || found->second.device == current, "the wrong device is current");
    require(!found->second.image || !memcmp(found->second.image, "\177ELF", 4), "a module's image is gone");
    return 0;
}

int destroy(H handle, const char* kind) {
    use(handle, kind);
    live.erase(handle);
    aligned_free(handle);
    return 0;
}

int queue(H stream, bool is_captured = true) {
    use(stream, "stream");
    live[stream].nodes += is_captured;
    return 0;
}

int copy(H to, H from, size_t bytes, H stream) {
    memmove(to, from, bytes);
    return queue(stream);
}

template <class T> int fill(H to, T value, size_t count, H stream) {
    while (count--) ((T*)to)[count] = value;
    return queue(stream);
}

int lock_pages(H start) { return live[start] = {"registered", current, nullptr, 0}, 0; }
int unlock_pages(H start) { return use(start, "registered"), live.erase(start), 0; }

int launch(H function, H stream) {
    use(function, "module");
    return queue(stream, captures_launches);
}

// A stream stands for its nodes.
int last_node(H stream, const H** nodes, size_t* count) {
    static H last;
    *nodes = &(last = stream);
    *count = 1;
    return use(stream, "stream");
}

int end_capture(H stream, H* out) {
    use(stream, "stream");
    make(out, "graph");
    live[*out].nodes = live[stream].nodes;
    return 0;
}

}  // namespace

#define CALL(name, params, ...)                            \
    extern "C" int name params {                           \
        std::lock_guard<std::recursive_mutex> lock(mutex); \
        const int code = fails(#name) ? 999 : (__VA_ARGS__); \
        return code ? last_error = code : 0;               \
    }

// Makes the call with this index from now on fail, and gives the calls since the last time.
extern "C" const char* fake_calls(long long failing) {
    until_failure = failing;
    report = calls;
    calls.clear();
    return report.c_str();
}

extern "C" size_t fake_live() { return live.size(); }
extern "C" int fake_current() { return current; }
extern "C" void fake_choose_device(int index) { current = index; }
extern "C" void fake_stop_capturing_launches() { captures_launches = false; }
