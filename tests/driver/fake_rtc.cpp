// A fake hipRTC and comgr in one. It compiles nothing. It dies in the way that the source names, or else refuses
// the source with a log that says which process and which file it is.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace {

char report[8192];

void describe() {
    char* file = report + sprintf(report, "error: process %d with ", (int)getpid());
#ifdef _WIN32
    HMODULE module;
    wchar_t wide[1024];
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, report, &module);
    GetModuleFileNameW(module, wide, 1024);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, file, 4096, nullptr, nullptr);
#else
    Dl_info info;
    dladdr(report, &info);
    strcpy(file, info.dli_fname);
#endif
}

int recurse(volatile char* outer) {
    volatile char frame[1 << 16];
    frame[0] = *outer;
    return frame[0] ? recurse(frame) + frame[0] : 0;
}

}  // namespace

extern "C" int hiprtcCompileProgram(const char* source, int, const char**) {
    auto asks = [&](const char* word) { return strstr(source, word) != nullptr; };
    if (asks("fake:print")) puts("words on stdout"), fputs("words on stderr\n", stderr), fflush(nullptr);
    if (asks("fake:crash")) *(volatile int*)8 = 0;
    if (asks("fake:overflow")) recurse(const_cast<char*>(source));
    if (asks("fake:abort")) abort();
    if (asks("fake:exit")) exit(7);
    while (asks("fake:hang")) usleep(10000);
    describe();
    return 6;
}

extern "C" int hiprtcCreateProgram(char** out, const char* source, void*, int, void*, void*) { return *out = strdup(source), 0; }
extern "C" int hiprtcDestroyProgram(char** program) { return free(*program), 0; }
extern "C" int hiprtcAddNameExpression(void*, const char*) { return 0; }
extern "C" int hiprtcGetProgramLogSize(void*, size_t* out) { return *out = strlen(report), 0; }
extern "C" int hiprtcGetProgramLog(void*, char* out) { return strcpy(out, report), 0; }

extern "C" void amd_comgr_get_version(size_t* major, size_t* minor) { *major = 3, *minor = 0; }
extern "C" int amd_comgr_create_action_info(void*) { return 0; }
extern "C" int amd_comgr_action_info_set_isa_name(size_t, const char*) { return 0; }
extern "C" int amd_comgr_action_info_set_option_list(size_t, const char**, size_t) { return 0; }
extern "C" int amd_comgr_action_info_set_logging(size_t, bool) { return 0; }
