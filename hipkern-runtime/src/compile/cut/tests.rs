//! The cutter alone. `tests/compiler/host_code.rs` has it with the compilers.

use hipkern_source::tokens;

use super::{Reach, rest};
use crate::compile::compiler::Install;
use crate::compile::sources::Sources;
use crate::program::Program;

const LAUNCH: &str = "\nvoid launch() { k<<<1, 1>>>(); }";

fn cut(text: &str) -> Option<String> {
    let program = Program::new("test", text);
    Some(rest(&Sources::of(&program, &Install::default()).unwrap(), Reach::HostCode, &[])?.text.to_string())
}

/// What should go stands between `«` and `»`.
#[track_caller]
fn check(marked: &str) {
    let words = |text: &str| Vec::from_iter(tokens(text).map(|token| token.text)).join(" ");
    let expected = String::from_iter(marked.split(['«', '»']).step_by(2)).replace('§', ";");
    let found = cut(&(marked.replace(['«', '»', '§'], "") + LAUNCH)).unwrap();
    assert_eq!(words(&found), words(&expected));
}

#[test]
fn what_is_named_stays() {
    check("const int a = 1, b = 2; «const int c = 3; int n;» __global__ void k(int n) { n = b; } «void k(long) {}»");
    check(
        "enum { A, B }; «enum class C : int { D };» typedef struct { int x; } P; __global__ void k(P p) { p.x = B; }",
    );
    check("namespace a::b { «void f() {}» using T = int; } namespace c = a::b; __global__ void k(c::T) {}");
    check("extern \"C\" { «int f(FILE*);» __constant__ int t[2] = {1, 2}; } «using std::cout; using namespace at;»");
    check("typedef float (*Op)(float); «std::mt19937 g(1); dim3 grid(1);» __global__ void k(Op, int grid, int g) {}");
    check("struct __align__(16) V { int x; }; «struct alignas(8) W {};» __global__ void k(V) {}");
}

#[test]
fn what_is_used_without_its_name_stays() {
    check("struct V {}; __device__ V operator+(V, V) { return {}; } «std::ostream& operator<<(std::ostream&, V) {}»");
    check("struct V {}; __device__ V __shfl_xor(V, int); __device__ int* begin(V); «__device__ int unheard_of(V);»");
    check("struct V {}; template <> struct std::numeric_limits<V> {}; «template <> struct Own<at::Tensor> {};»");
    check(
        "#define CAT(a, b) a##_##b\n__device__ int op_f32(); «__device__ int no_f16();» __global__ void k() { CAT(op, f32)(); }",
    );
    check("#define TRAIT(T) template <> struct Of<T> { std::string name; };\nTRAIT(int)");
    check("template <class> struct Of; template <class vector> struct Of<vector*> {}; __global__ void k(Of<int*>) {}");
    check("#define N(x) x##f\n__device__ int N(pick)(int) { return 1; }");
}

#[test]
fn members_for_the_host_lose_their_bodies() {
    check(
        "struct B { float* p; B(int n)§ «: p{nullptr} { cudaMalloc(&p, n); }» «std::string name() const { return {}; }» \
         virtual int f()§ «{ throw 1; }» int size() const { return 1; } void other()§ «{}» \
         public: __device__ float operator()(int i) const; «static std::vector<int> all;» }; \
         __device__ float B::operator()(int i) const { return p[i]; } «void B::save() { std::cout << 1; }» \
         __global__ void k(B b) { b.size(); }",
    );
}

#[test]
fn a_class_that_is_only_a_scope_loses_its_objects_members() {
    let classes = "struct Base { «std::vector<int> all; virtual void f(std::string) = 0;» enum { N = 2 }; }; \
        class Model : public Base { public: struct Params { int n; }; static const int M = 1; «Model() {} Params own;» };";
    check(&format!("{classes} __global__ void k(Model::Params p) {{ p.n = Model::N; }}"));
    check("struct A { typedef int I; float x; }; using B = A; __global__ void k(A::I, B) {}");
    check("struct A { int x; static __device__ int f() { return sizeof(x); } }; __global__ void k() { A::f(); }");
    check("«__device__ int f(std::vector<int>& v) {}» __device__ int f(int); __global__ void k() { f(1); }");
}

#[test]
fn macros_stand_for_what_they_hold() {
    check(
        "#define HD __host__ __device__\n#define K(n) __global__ void n() { f(); }\nHD int f() { return 1; } K(a) K(b)",
    );
    check("#define GO(T) template void run<T>();\n«template <class T> void run() { cudaFree(0); } GO(int) GO(float)»");
    check("«PYBIND11_MODULE(name, m) { m.def(\"f\", &f); } REGISTER(a, b)»\n\n__global__ void k() {}");
    check("#define OPEN namespace n {\n#define CLOSE }\nOPEN «void f() {}» __global__ void k() {} CLOSE");
}

#[test]
fn branches_may_each_open_the_same_bracket() {
    check(
        "#if A\n__global__ void k(int) {\n#else\n__global__ void k(long) {\n#endif\n} «void f() {}»\n#if 0\n{ don't\n#endif",
    );
    check("«void f() {»\n#ifdef TYPO\n«if (a)) { ((b; }»\n#endif\n«}» __global__ void k() {}");
    check("«void f() {\n#pragma omp parallel for»\n#define N 1\n«for (;;) {} }»\n#pragma pack(1)");
}

#[test]
fn device_code_alone_is_left_as_it_is() {
    assert_eq!(cut("__device__ int unused(); __global__ void k() { nope; } // k<<<1, 1>>>()"), None);
}

#[test]
fn any_text_keeps_its_lines_and_columns() {
    let pieces = "{ } ( ) [ ] < > <<< ; , : :: = ~ * \n \n#if\n \n#else\n \n#endif\n \n#define \n#pragma\tomp ## \\\n \" ' /* */ // R\"( \
                  é a b MACRO template struct enum class namespace using extern \"C\" operator typedef public static_assert \
                  __global__ __device__ const std vector 1 inline";
    let pieces = Vec::from_iter(pieces.split(' '));
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..5000 {
        let text = String::from_iter((0..rng.usize(..40)).flat_map(|_| [rng.choice(&pieces).unwrap(), " "]));
        let Some(found) = cut(&text) else { continue };
        let is_same = |(old, new): (u8, u8)| old == new || (old != b'\n' && b" ;".contains(&new));
        assert!(found.len() == text.len() && text.bytes().zip(found.bytes()).all(is_same), "{text:?}");
    }
}

/// Each would take very long if the time grew with the square of the length.
#[test]
fn long_and_deep_texts_end() {
    let count = 10_000;
    let repeated =
        ["(", "struct a {", "namespace a {", "a<", "operator ", "#if 1\n", "R\"(", "MACRO() ", "void a(); ", "int a, "];
    let chain =
        |make: fn(usize) -> String| String::from_iter((0..count).rev().map(make)) + "__global__ void k() { f0(); }";
    let chains = [
        chain(|n| format!("#define f{n} f{}\n", n + 1)),
        chain(|n| format!("__device__ void f{n}() {{ f{}(); }}", n + 1)),
        chain(|n| format!("void f{}() {{ f{n}(); exit(1); }}", n + 1)),
    ];
    for text in repeated.map(|piece| piece.repeat(count)).into_iter().chain(chains) {
        let text = format!("{LAUNCH}\n{text}");
        assert_eq!(cut(&text).map(|found| found.len()), Some(text.len()));
    }
}
