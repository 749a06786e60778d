//! The signs of code that only a host can run.

use std::collections::HashSet;

use hipkern_source::{Token, tokens};

use crate::program::headers::{OWN, STAND_INS};
use crate::runtime::Part;

/// Those of the language and of its libraries.
const WORDS: [&str; 22] = [
    "FILE",
    "cerr",
    "cout",
    "endl",
    "exit",
    "fopen",
    "fprintf",
    "getenv",
    "ifstream",
    "istream",
    "ofstream",
    "ostream",
    "ostringstream",
    "rand",
    "srand",
    "stderr",
    "stdout",
    "string",
    "stringstream",
    "throw",
    "try",
    "vector",
];

const NAMESPACES: [&str; 9] = ["at", "boost", "c10", "chrono", "cv", "py", "pybind11", "thrust", "torch"];

/// The names in those that the prelude has.
const OF_DEVICES: [&str; 22] = [
    "BFloat16",
    "DefaultPtrTraits",
    "GenericPackedTensorAccessor",
    "Half",
    "PackedTensorAccessor",
    "PackedTensorAccessor32",
    "PackedTensorAccessor64",
    "RestrictPtrTraits",
    "TensorAccessor",
    "acc_type",
    "ceil_div",
    "get",
    "make_pair",
    "make_tuple",
    "maximum",
    "minimum",
    "opmath_type",
    "pair",
    "plus",
    "round_up",
    "tie",
    "tuple",
];

/// A capital or a `_` follows each in the names of its library.
const PREFIXES: [&str; 15] = [
    "AT", "MPI", "TORCH", "cu", "cublas", "cuda", "cudnn", "cufft", "cusolver", "cusparse", "hip", "hipblas", "nccl",
    "nvtx", "rocblas",
];

/// How the headers start that no kernel can use.
const HEADERS: [&str; 49] = [
    "GL/",
    "Python.h",
    "ctype.h",
    "cub/device/",
    "cublas",
    "cuda_gl_interop",
    "cuda_profiler_api",
    "cudnn",
    "cufft",
    "cusolver",
    "cusparse",
    "dirent.h",
    "dlfcn.h",
    "errno.h",
    "fcntl.h",
    "getopt.h",
    "gtest/",
    "hip/hiprtc",
    "hipblas",
    "hipcub/device/",
    "hipfft",
    "hipsolver",
    "hipsparse",
    "malloc.h",
    "memory.h",
    "miopen",
    "mpi.h",
    "nccl",
    "nvToolsExt",
    "nvml",
    "nvrtc",
    "nvtx",
    "omp.h",
    "opencv",
    "pthread.h",
    "pybind11/",
    "rccl",
    "rocblas",
    "rocfft",
    "rocsolver",
    "rocsparse",
    "roctracer",
    "signal.h",
    "stdarg.h",
    "strings.h",
    "sys/",
    "thrust/",
    "unistd.h",
    "windows.h",
];

/// Every name in hipkern's own headers that a kernel can use.
pub(super) struct Library(pub HashSet<&'static str>);

impl Default for Library {
    fn default() -> Self {
        let all = OWN
            .iter()
            .chain(STAND_INS)
            .filter(|(name, _)| !name.ends_with("/handles.h"))
            .flat_map(|(_, text)| tokens(text));
        Self(all.filter(Token::is_name).map(|token| token.text).collect())
    }
}

impl Part for Library {}

/// Whether the header `name` is of a library for the host. Those of the standard library have no ending.
pub(super) fn is_header(name: &str) -> bool {
    !name.contains(['.', '/']) || HEADERS.iter().any(|start| name.starts_with(start))
}

pub(super) fn is_torch_header(name: &str) -> bool {
    ["ATen/", "THC/", "c10/", "torch/"].iter().any(|start| name.starts_with(start))
}

pub(super) fn is_word(name: &str) -> bool {
    WORDS.contains(&name)
}

pub(super) fn is_namespace(name: &str) -> bool {
    NAMESPACES.contains(&name)
}

/// Whether the token at `at` is a launch, or a name from such a library, if the program does not declare that itself.
pub(super) fn is_sign(all: &[Token], at: usize, library: &Library) -> bool {
    let word = |at: usize| all.get(at).map_or("", |token| token.text);
    let own = word(at);
    let before = [2, 1].map(|back| word(at.wrapping_sub(back)));
    let is_in_library = |prefix: &&str| {
        own.strip_prefix(*prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '_'))
    };
    match own {
        "<<<" => before[1] != "operator",
        _ if !all[at].is_name() || matches!(before[1], "." | "->") => false,
        _ if is_word(own) => true,
        _ if is_namespace(own) && word(at + 1) == "::" => !OF_DEVICES.contains(&word(at + 2)),
        _ => (before == ["std", "::"] || PREFIXES.iter().any(is_in_library)) && !library.0.contains(own),
    }
}
