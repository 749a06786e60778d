// The part of hipRTC's interface that hipkern uses, over a clang that runs as a program. scripts/newest-clang builds it,
// with the paths CLANG and DEVICE_LIBRARY.
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

// hipRTC's built-in header, in libhiprtc-builtins.
extern "C" const char __hipRTC_header[];
extern "C" const unsigned __hipRTC_header_size;

namespace {

enum Status { success = 0, invalid_input = 3, compilation = 6, internal_error = 11 };

struct Program {
    std::string name;
    std::string source;
    std::string log;
    std::string output;
};

std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

// Whether the command succeeds in `folder`. What it prints goes to the file `log` there.
bool run(std::vector<std::string> words, const std::string& folder) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT, 0600);
    pid_t child;
    const bool started = posix_spawn(&child, pointers[0], &actions, nullptr, pointers.data(), environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    int status;
    return started && waitpid(child, &status, 0) == child && status == 0;
}

Status measure(const std::string& text, size_t* size) {
    *size = text.size();
    return success;
}

Status copy(const std::string& text, char* to) {
    text.copy(to, text.size());
    return success;
}

}  // namespace

extern "C" {

Status hiprtcCreateProgram(Program** program, const char* source, const char* name, int, const char**, const char**) {
    *program = new Program{name, source, "", ""};
    return success;
}

Status hiprtcDestroyProgram(Program** program) {
    delete *program;
    return success;
}

Status hiprtcCompileProgram(Program* program, int count, const char** options) {
    std::string folder = std::filesystem::temp_directory_path() / "hiprtc-XXXXXX";
    if (!mkdtemp(folder.data())) return internal_error;
    std::ofstream(folder + "/" + program->name) << program->source;

    std::vector<std::string> words = {CLANG, "-x", "hip", "-c", "--offload-device-only", "--no-gpu-bundle-output",
                                      "--rocm-device-lib-path=" DEVICE_LIBRARY, "--hip-version=7.2.0",
                                      "-DHIP_VERSION_MAJOR=7", "-DHIP_VERSION_MINOR=2", "-DHIP_VERSION_PATCH=0",
                                      "-Wno-gnu-line-marker", "-Wno-missing-prototypes", "-O3"};
    bool has_header = true;
    for (const std::string& option : std::vector<std::string>(options, options + count)) {
        if (option == "--hiprtc-no-builtin-header") {
            has_header = false;
            continue;
        }
        words.push_back(option);
        if (option == "-fgpu-rdc") words.push_back("-emit-llvm");
    }
    if (has_header) {
        std::ofstream(folder + "/hiprtc_runtime.h").write(__hipRTC_header, __hipRTC_header_size);
        words.insert(words.end(), {"-D__HIPCC_RTC__", "-nogpuinc", "-include", "hiprtc_runtime.h"});
    }
    words.insert(words.end(), {program->name, "-o", "output"});

    const bool is_done = run(words, folder);
    program->log = read_file(folder + "/log");
    program->output = read_file(folder + "/output");
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
    return is_done ? success : compilation;
}

Status hiprtcGetProgramLogSize(Program* program, size_t* size) { return measure(program->log, size); }
Status hiprtcGetProgramLog(Program* program, char* to) { return copy(program->log, to); }
Status hiprtcGetCodeSize(Program* program, size_t* size) { return measure(program->output, size); }
Status hiprtcGetCode(Program* program, char* to) { return copy(program->output, to); }
Status hiprtcGetBitcodeSize(Program* program, size_t* size) { return measure(program->output, size); }
Status hiprtcGetBitcode(Program* program, char* to) { return copy(program->output, to); }

// hipkern looks these up, and calls them only in NVRTC.
Status hiprtcAddNameExpression(Program*, const char*) { return invalid_input; }
Status hiprtcGetLoweredName(Program*, const char*, const char**) { return invalid_input; }

}
