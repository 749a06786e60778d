use super::*;
use crate::compile::adapt;
use crate::compile::compiler::Install;
use crate::compile::sources::Sources;

/// The first of `files` is the main one.
fn dialect_of(target: &str, files: &[(&str, &str)]) -> Result<Dialect> {
    let program = Program::new("test", files[0].1).kernel::<(*mut i32,)>("ops::k<1>");
    let program = files[1..].iter().fold(program, |program, (name, text)| program.header(*name, text));
    let install = Install::default();
    let target = target.parse().unwrap();
    let program = adapt::program(&Sources::of(&program, &install)?, &target).unwrap_or(program.clone());
    let mut dialect = read(&program, Sources::of(&program, &install)?.all(), &target)?;
    dialect.emptied.pop().map_or(Ok(dialect), |(_, error)| Err(error))
}

fn on_amd(text: &str) -> Dialect {
    dialect_of("gfx942", &[("", text)]).unwrap()
}

#[test]
fn conditions() {
    let cases = [
        ("0", Some(false)),
        ("THREE * 2 + 1 == 7 && !(THREE >= 4)", Some(true)),
        ("defined THREE && !defined(OTHER) && OTHER < 1", Some(true)),
        ("1 << 4 > 0x0F && 010 == 8u && 7 % 4 - 8 / 2 == -1", Some(true)),
        ("__compilers_own", None),
        ("__compilers_own || THREE", Some(true)),
        ("defined(__compilers_own) && OTHER", Some(false)),
        ("SUM * 2 == 4", None),
        ("ENDLESS", None),
        ("1 / 0", None),
        ("__has_include(<x.h>)", None),
        ("(1", None),
    ];
    for (condition, expected) in cases {
        let text = format!(
            "#define THREE (1 + 2)\n#define SUM 1 + 1\n#define ENDLESS ENDLESS\n#if {condition}\nyes\n#else\nno\n#endif"
        );
        let words = on_amd(&text).compiled;
        let found = (words.contains("yes"), words.contains("no"));
        assert_eq!(found, (expected != Some(false), expected != Some(true)), "{condition}");
    }
}

#[test]
fn warps() {
    let cases = [
        ("__shfl_sync(0xffffffff, a, 0);", true),
        ("#include <hip/hip_runtime.h>\n__any_sync(~0u, a);", true),
        ("#include <hip/hip_runtime.h>\n#define FULL 0xFFFFFFFFu\n__any_sync(FULL, a);", true),
        ("__ballot_sync(__activemask(), a);", true),
        ("#include <cuda_runtime.h>\n__shfl_down(a, 16);", true),
        ("#ifdef USE_ROCM\n#define WARP_SIZE 64\n#else\n__shfl_sync(uint32_t(-1), a, 0);\n#endif", true),
        ("const int ITEMS_PER_WARP = 64; __shfl_sync(-1, a, 0);", true),
        ("#ifdef __HIP_PLATFORM_AMD__\n__shfl(a, 0);\n#else\n__shfl_sync(0xffffffff, a, 0);\n#endif", false),
        ("#if 0\n__shfl_sync(0xffffffff, a, 0);\n#endif\n__shfl(a, 0); // __any_sync(0xffffffff, a)", false),
        ("#define WARP_SIZE 64\n__shfl_sync(0xffffffff, a, 0, WARP_SIZE);", false),
        ("__shfl_sync(0xffffffff, a, 0); __any_sync(~0ull, a);", false),
        ("constexpr auto all = 0xffffffffffffffff; __any_sync(all, a);", false),
        ("__shfl_sync(0xffffffff, __builtin_amdgcn_readfirstlane(a), 0);", false),
        ("#include <hip/hip_runtime.h>\n__ballot_sync(__activemask(), a);", false),
        ("const int WARP_WIDTH = 64; using namespace nvcuda; wmma::mma_sync(c, a, b, c);", true),
        ("#include <mma.h>\n#if 0\nnvcuda::wmma::mma_sync(c, a, b, c);\n#endif", false),
        ("namespace nvcuda { namespace wmma = rocwmma; }", false),
        ("__syncwarp(); __shfl_down(a, warpSize / 2);", false),
    ];
    for (text, expected) in cases {
        assert_eq!(on_amd(text).has_warps, expected, "{text}");
    }
    for (condition, expected) in [("ifdef", true), ("ifndef", false)] {
        let main = format!("#{condition} OTHER\n#include \"port/amd.h\"\n#endif\n__any_sync(-1, a);");
        let files = [("", main.as_str()), ("port/amd.h", "#define WARP_SIZE 64")];
        assert_eq!(dialect_of("gfx942", &files).unwrap().has_warps, expected);
    }
}

#[test]
fn a_file_with_no_guard_is_read_each_time() {
    let main = "#define MODE 1\n#include \"a.h\"\n#undef MODE\n#define MODE 2\n#include \"a.h\"";
    let files = [("", main), ("a.h", "#if MODE == 2\nsecond\n#elif MODE == 3\nthird\n#endif")];
    let words = dialect_of("gfx942", &files).unwrap().compiled;
    assert!(words.contains("second") && !words.contains("third"));
}

#[test]
fn archs() {
    let cases = [
        ("#ifdef __CUDA_ARCH__\na;\n#endif", Some(800)),
        ("#if __CUDA_ARCH__ >= 800\nasm(\"mma.sync;\");\n#elif __CUDA_ARCH__\na;\n#endif", Some(700)),
        ("#if __CUDA_ARCH__ >= 800\nasm(\"mma.sync;\");\n#else\nasm(\"membar.gl;\");\n#endif", Some(700)),
        ("#ifdef __CUDA_ARCH__\nasm(\"mma.sync;\");\n#else\na;\n#endif", None),
        // With nothing to take its place, PTX must be refused by the compiler.
        ("#ifdef __CUDA_ARCH__\nasm(\"mma.sync;\");\n#endif", Some(800)),
        ("#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)\na;\n#endif", None),
        ("#if __CUDA_ARCH__ >= 700\nnvcuda::wmma::mma_sync(c, a, b, c);\n#else\na;\n#endif", Some(800)),
        ("#if __CUDA_ARCH__ >= 750\nwmma::experimental::precision::s4\n#elif __CUDA_ARCH__\na;\n#endif", Some(700)),
        ("// __CUDA_ARCH__", None),
    ];
    for (text, expected) in cases {
        assert_eq!(on_amd(text).arch, expected, "{text}");
        assert_eq!(dialect_of("sm_90", &[("", text)]).unwrap().arch, None);
    }
}

#[test]
fn own_names() {
    let own = "using int8_t = char; typedef long unsigned int uint64_t; int __vsub4(int a, int b) {}";
    assert_eq!(on_amd(own).own_names, ["int8_t", "uint64_t", "__vsub4"]);
    let others = "typedef signed long long int int64_t; struct S { typedef int size_t; }; using int8_t = Byte;";
    assert_eq!(on_amd(others).own_names, [""; 0]);
}

#[test]
fn emptied_kernels() {
    let kernel =
        |body: &str| format!("template <int N> __global__ void __launch_bounds__(64) k(int* p) {{\n{body}\n}}");
    let new = kernel("#if __CUDA_ARCH__ >= 900\n#if 1\n*p = 1;\n#endif\n#endif");
    let error = dialect_of("gfx942", &[("", &new)]).unwrap_err().to_string();
    assert!(error.contains("`#if __CUDA_ARCH__ >= 900` leaves the kernel `k` empty; give `__CUDA_ARCH__`"));
    assert!(dialect_of("sm_80", &[("", &new)]).is_err());
    assert!(dialect_of("sm_90", &[("", &new)]).is_ok());
    for body in ["", "#ifdef A\n*p = 1;\n#else\n*p = 2;\n#endif", "#ifdef M_PI\n*p = 1;\n#endif"] {
        assert!(dialect_of("gfx942", &[("", &kernel(body))]).is_ok(), "{body}");
    }
    assert!(dialect_of("gfx942", &[("", &(new + "template <> __global__ void k<1>(int* p) { *p = 1; }"))]).is_ok());
}

#[test]
fn any_text_is_read() {
    let pieces: Vec<_> =
        "\n#if \n#else \n#elif \n#endif \n#define \n#undef \n#include \n# A ( ) ! - = 64 ; , { } k defined \
        __global__ __any_sync __CUDA_ARCH__ asm \" < && 0x /*"
            .split(' ')
            .collect();
    let mut state = 7u64;
    for _ in 0..300 {
        let mut pick = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            pieces[(state >> 33) as usize % pieces.len()]
        };
        let text = (0..80).map(|_| pick()).collect::<Vec<_>>().join(" ");
        if let Err(error) = dialect_of("gfx942", &[("", &text), ("A", &text)]) {
            assert!(error.to_string().contains("empty"), "{text}");
        }
    }
    assert!(!on_amd(&format!("#if {}\n#endif", "(!".repeat(100_000))).has_warps);
}
