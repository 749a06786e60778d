//! hipkern in a shared library, which a program in C++ loads.

use std::fs;
use std::process::Command;

use crate::project::{Project, run};
use crate::support::{Outcome, says};

const LIBRARY: &str = r##"
use hipkern::prelude::*;

unsafe extern "C" {
    safe fn of_the_host() -> u32;
}

#[hip_kernel]
fn set(value: u32, x: &mut [u32]) {
    x[0] = value;
}

#[unsafe(no_mangle)]
pub extern "C" fn work(crashes: bool) {
    if crashes {
        let crash = Program::new("k", "#pragma clang __debug crash").compile(&"gfx90a".parse().unwrap());
        println!("{}", crash.unwrap_err());
    }
    let stream = Device::best().unwrap().stream().unwrap();
    let mut x = stream.zeros(1).unwrap();
    set(stream.grid(1).block(1), of_the_host(), &mut x).unwrap();
    println!("{:?}", x.to_vec().unwrap());
}
"##;

/// It notes each run of its `main`. A second argument is a file that takes the library's place once that is loaded.
const HOST: &str = r#"
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#ifndef LATE
extern "C" unsigned of_the_host() { return 7; }
#endif
int main(int count, char** arguments) {
    FILE* runs = fopen(getenv("RUNS"), "a");
    fputs("x", runs), fclose(runs);
#ifdef LATE
    dlopen(LATE, RTLD_NOW | RTLD_GLOBAL);
#endif
    void* library = dlopen(arguments[1], RTLD_NOW);
    if (count > 2) rename(arguments[2], arguments[1]);
    ((void (*)(bool))dlsym(library, "work"))(getenv("CRASHES"));
}
"#;

pub fn has_workers(project: &Project) -> Outcome {
    project.edit("app/Cargo.toml", "[dependencies]", "[lib]\ncrate-type = [\"cdylib\"]\n[dependencies]");
    ["app/src/main.rs", "app/build.rs"].into_iter().try_for_each(|name| fs::remove_file(project.root.join(name)))?;
    project.write("app/src/lib.rs", LIBRARY);
    run(&mut project.cargo("build"), true);
    let folder = project.root.parent().unwrap();
    fs::write(folder.join("host.cpp"), HOST)?;
    fs::write(folder.join("late.cpp"), "extern \"C\" unsigned of_the_host() { return 8; }")?;
    for arguments in
        ["host.cpp -rdynamic -ldl -o host", "late.cpp -shared -o late.so", "host.cpp -DLATE=\"./late.so\" -ldl -o late"]
    {
        run(Command::new("c++").args(arguments.split(' ')).current_dir(folder), true);
    }
    let start = |host: &str, arguments: &[&str], crashes: bool| {
        let runs = folder.join("runs");
        fs::write(&runs, "").unwrap();
        fs::copy(project.target().join("debug/libapp.so"), folder.join(arguments[0])).unwrap();
        let mut command = Command::new(folder.join(host));
        command.args(arguments).current_dir(folder).env("RUNS", &runs).envs(crashes.then_some(("CRASHES", "1")));
        let said = run(command.env("HIPKERN_DEVICE", "cpu").env("HIPKERN_CACHE_DIR", "off"), true);
        assert_eq!(fs::read_to_string(runs).unwrap(), "x", "the host's `main` has run again");
        said
    };
    for name in ["./plain.so", "./a b:c.so"] {
        says(&start("host", &[name], true), &["the compiler died", "[7]"]);
    }
    // Neither of these can be preloaded, so they compile in the host.
    assert_eq!(start("host", &["./plain.so", "late.cpp"], false), "[7]\n");
    assert_eq!(start("late", &["./plain.so"], false), "[8]\n");
    Ok(())
}
