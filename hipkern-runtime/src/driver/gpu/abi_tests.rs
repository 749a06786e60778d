//! Checks the table against the real library and the real headers. `scripts/test` runs these.

use std::fmt::Write;
use std::mem::offset_of;
use std::process::Command;

use super::boxes::HipBox;
use super::graphs::HipNode;
use super::open::{ARCH_OFFSET_5, ARCH_OFFSET_6, ATTRIBUTES, Attribute, PROPERTIES_SIZE, load_table};
use super::table::{HIP_CONSTANTS, HIP_FUNCTIONS};
use crate::locate::{self, Search};
use crate::target::Vendor;

/// The functions that ROCm 5.2 lacks.
const NEWER: [&str; 2] = ["hipGetDevicePropertiesR0600", "hipModuleLaunchCooperativeKernel"];

fn hip_functions() -> impl Iterator<Item = (&'static str, &'static [usize])> {
    HIP_FUNCTIONS
        .iter()
        .map(|(name, sizes)| (name.trim_start_matches('?'), *sizes))
        .filter(|(name, _)| !name.is_empty())
}

#[test]
#[ignore = "needs libamdhip64"]
fn the_real_library_has_every_function() {
    load_table(Vendor::Amd).unwrap();
    let path = Search::rocm().find(&["amdhip64"]).unwrap();
    let old = path.to_string_lossy().contains(".so.5");
    // SAFETY: it is HIP's library.
    let library = unsafe { locate::load(&path) }.unwrap();
    for (name, _) in hip_functions().filter(|(name, _)| !(old && NEWER.contains(name))) {
        // SAFETY: the function is not called.
        unsafe { locate::symbol::<fn()>(library, name) }.unwrap();
    }
}

/// `HIP_PATH` chooses the headers, if they are not the system's.
#[test]
#[ignore = "needs HIP's headers and a C++ compiler"]
fn the_real_headers_have_our_constants_offsets_and_parameters() {
    let mut checks = String::new();
    let mut check = |newer: bool, fact: String| {
        _ = writeln!(checks, "#if HIP_VERSION_MAJOR >= {}\nstatic_assert({fact});\n#endif", 5 + u8::from(newer));
    };
    for (name, value) in HIP_CONSTANTS {
        check(false, format!("{name} == {value}"));
    }
    for Attribute(name, number, _) in ATTRIBUTES {
        check(false, format!("hipDeviceAttribute{name} == {number}"));
    }
    check(
        false,
        format!(
            "offsetof(hipDeviceProp_t, gcnArchName) == (HIP_VERSION_MAJOR < 6 ? {ARCH_OFFSET_5} : {ARCH_OFFSET_6})"
        ),
    );
    check(false, format!("sizeof(hipDeviceProp_t) <= {PROPERTIES_SIZE}"));
    check(false, format!("sizeof(hipMemcpy3DParms) == {}", size_of::<HipBox>()));
    for (field, offset) in HipBox::OFFSETS {
        check(false, format!("offsetof(hipMemcpy3DParms, {field}) == {offset}"));
    }
    let node = [
        ("blockDim", offset_of!(HipNode, block)),
        ("func", offset_of!(HipNode, function)),
        ("gridDim", offset_of!(HipNode, grid)),
        ("kernelParams", offset_of!(HipNode, args)),
        ("sharedMemBytes", offset_of!(HipNode, shared_bytes)),
    ];
    for (field, offset) in node {
        check(false, format!("offsetof(hipKernelNodeParams, {field}) == {offset}"));
    }
    for (name, sizes) in hip_functions() {
        let sizes: Vec<_> = sizes.iter().map(usize::to_string).collect();
        check(NEWER.contains(&name), format!("takes<{}>(sizes_of(({name})))", sizes.join(", ")));
    }

    let source = format!(
        "#define __HIP_PLATFORM_AMD__\n#define __HIP_DISABLE_CPP_FUNCTIONS__\n#include <cstddef>\n#include <hip/hip_runtime_api.h>\n\
         template <size_t...> struct sizes {{}};\n\
         template <class... A> constexpr sizes<sizeof(A)...> sizes_of(hipError_t (*)(A...)) {{ return {{}}; }}\n\
         template <size_t... N> constexpr bool takes(sizes<N...>) {{ return true; }}\n{checks}"
    );
    let file = tempfile::Builder::new().suffix(".cpp").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let mut compiler = Command::new("c++");
    compiler.args(["-std=c++17", "-fsyntax-only", "-w"]).arg(file.path());
    compiler.args(locate::env_path("HIP_PATH").map(|root| format!("-I{}/include", root.display())));
    let output = compiler.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
