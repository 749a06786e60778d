// Prints the ranges that it hears of, as roctx and as a tool of NVTX 3.
#include <cstdio>

extern "C" int roctxRangePushA(const char* name) { return printf("roctx(%s ", name); }
extern "C" int roctxRangePop() { return printf("roctx) "); }

static int push(const char* name) { return printf("nvtx(%s ", name); }
static int pop() { return printf("nvtx) "); }

struct Callbacks {
    size_t size;
    int (*table_of)(int group, void**** table, unsigned* size);
};

extern "C" int InitializeInjectionNvtx2(const void* (*exported)(unsigned)) {
    void*** table;
    unsigned size;
    const auto callbacks = (const Callbacks*)exported(1);
    if (callbacks->table_of(7, &table, &size) || !callbacks->table_of(1, &table, &size) || table[size]) return 0;
    *table[9] = (void*)push;
    *table[11] = (void*)pop;
    return 1;
}
