//! Builds real crates with `Precompile`. They share a target folder, so they run one at a time.

mod embedding;
mod families;
mod library;
mod project;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::sync::{Mutex, PoisonError};

use project::{Project, run};
use support::{Need, Outcome, is_required, knows, says, trial_if};

type Test = fn(&Project) -> Outcome;

fn main() {
    static TURN: Mutex<()> = Mutex::new(());
    let tests: [(&str, Test); 12] = [
        ("runs_without_a_compiler", runs_without_a_compiler),
        ("rebuilds_only_what_changed", rebuilds_only_what_changed),
        ("errors_and_warnings", errors_and_warnings),
        ("a_machine_without_a_compiler", a_machine_without_a_compiler),
        ("libraries", libraries),
        ("refused_code_is_compiled_again", refused_code_is_compiled_again),
        ("a_relative_target_folder", embedding::a_relative_target_folder),
        ("headers_outside_the_crate", embedding::headers_outside_the_crate),
        ("variables_are_checked_by_type", embedding::variables_are_checked_by_type),
        ("tiles_take_any_strides", embedding::tiles_take_any_strides),
        ("an_optimised_static_library", embedding::an_optimised_static_library),
        ("a_shared_library_has_workers", library::has_workers),
    ];
    support::main(&[], || {
        let trial = |has_compiler: bool, (name, test): (_, Test)| {
            trial_if(has_compiler && Need::Cxx.is_met(), name, move || {
                let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
                test(&Project::new())
            })
        };
        let has_families = is_required("rocm7") || knows("gfx950");
        let family = trial(
            has_families,
            ("families::each_member_gets_the_right_code", families::each_member_gets_the_right_code),
        );
        tests.into_iter().map(|test| trial(Need::Hiprtc.is_met(), test)).chain([family]).collect()
    });
}

fn runs_without_a_compiler(project: &Project) -> Outcome {
    let matching = r#"assert_eq!(kernels::iota::kernel().compile(&"gfx90a:sramecc+:xnack-".parse()?)?.origin(), hipkern::Origin::Embedded);"#;
    project.edit("app/src/main.rs", "    Ok(())", &format!("{matching} Ok(())"));
    project.edit(
        "app/src/kernels.rs",
        "/// `x",
        "#[hip_kernel(archs(\"gfx803\"))] pub unsafe fn old() { hip!(\"nonsense\") }\n/// `x",
    );
    project.edit(
        "app/src/main.rs",
        "hipkern::kernels()",
        "hipkern::kernels().into_iter().filter(|kernel| kernel.name() != \"old\")",
    );
    project.edit("app/src/main.rs", "mod kernels;", "#[allow(dead_code)] mod kernels;");
    let log = run(&mut project.cargo("build"), true);
    assert!(!log.contains("warning"), "{log}");
    assert_eq!(
        run(&mut project.program("app"), true),
        "iota on cpu: Embedded\npower<2> on cpu: Embedded\npower<3> on cpu: Embedded\n"
    );

    let other_arch = || {
        let mut program = project.program("app");
        program.env("HIPKERN_DEVICE", "cpu:wave64").env_remove("CXX");
        program
    };
    says(&run(&mut other_arch(), true), &["iota on cpu:wave64: Compiled"]);
    says(
        &run(other_arch().env("HIPKERN_JIT", "0"), false),
        &["`iota` is not embedded for cpu:wave64; this program has code for gfx1030, gfx90a, cpu"],
    );
    Ok(())
}

/// The archive that the last build of `app` wrote.
fn archive(project: &Project, profile: &str) -> Vec<u8> {
    let builds = fs::read_dir(project.target().join(profile).join("build")).unwrap().flatten();
    let archives = builds
        .filter(|build| build.file_name().to_string_lossy().starts_with("app-"))
        .map(|build| build.path().join("out/hipkern-kernels.bin"));
    fs::read(archives.max_by_key(|path| fs::metadata(path).and_then(|file| file.modified()).ok()).unwrap()).unwrap()
}

fn rebuilds_only_what_changed(project: &Project) -> Outcome {
    let new_compiles = |arguments| {
        let before = project.compiles();
        run(&mut project.cargo(arguments), true);
        project.compiles() - before
    };
    run(&mut project.cargo("build"), true);
    let first = archive(project, "debug");
    assert!(!run(&mut project.cargo("build"), true).contains("Compiling"));

    project.edit("app/src/kernels.rs", "use hipkern", "\n\n\nuse hipkern");
    assert_eq!((new_compiles("build"), new_compiles("check --profile other")), (0, 0));
    assert!(archive(project, "debug") == first && archive(project, "other") == first);
    // From another folder, with an empty cache.
    let elsewhere = Project::new();
    run(&mut elsewhere.cargo("build"), true);
    assert!(elsewhere.compiles() > 0 && archive(project, "debug") == first);

    project.edit("app/src/kernels.rs", "x[i] = i;", "x[i] = float(i);");
    assert_eq!(new_compiles("build"), 3, "one kernel for three archs");
    project.edit("app/kernels/power.hip", "result = 1", "result = 2");
    assert_eq!(new_compiles("build"), 3, "one file for three archs");
    says(&run(&mut project.program("app"), false), &["left: [0.0, 2.0, 16.0"]);
    Ok(())
}

fn errors_and_warnings(project: &Project) -> Outcome {
    // Cargo shows what the script told it, and on failure repeats the script's raw output below.
    let shown = |succeeds| {
        run(&mut project.cargo("build"), succeeds)
            .lines()
            .filter(|line| line.contains(": app@"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    project.edit("app/src/kernels.rs", "x[i] = i;", "x[i] = nope;");
    let log = shown(false);
    says(&log, &["--> app/src/kernels.rs:9:103", "x[i] = nope;", "^^^^", "compiling for gfx1030, gfx90a, cpu"]);
    assert_eq!(log.matches("-->").count(), 1, "{log}");

    project.edit("app/src/kernels.rs", "nope", "i / 0");
    says(&shown(true), &["warning: app@0.0.0: division by zero", "--> app/src/kernels.rs:9:"]);
    project.edit("app/src/kernels.rs", "n: u32);", "n: f32);");
    says(&shown(false), &["parameter 2 is `n: f32` in Rust and `unsigned int` in C++", "--> app/src/kernels.rs:18:15"]);
    says(&run(project.cargo("build").env("HIPKERN_ARCHS", "gfx11"), false), &["name one of them: gfx1100"]);
    Ok(())
}

fn a_machine_without_a_compiler(project: &Project) -> Outcome {
    let build = |succeeds| run(project.cargo("build").env("ROCM_PATH", "/no/rocm").env("CXX", "no-compiler"), succeeds);
    let log = build(true);
    says(&log, &["not precompiled for gfx1030, gfx90a, cpu", "/no/rocm/lib"]);
    assert_eq!(log.matches("warning").count(), 1, "{log}");
    says(&run(project.program("app").env_remove("CXX"), true), &["iota on cpu: Compiled"]);
    project.edit("app/build.rs", ".run()", ".required().run()");
    says(&build(false), &["which build.rs requires"]);

    project.write("app/build.rs", "fn main() { hipkern::build::Precompile::new().run() }");
    says(&run(&mut project.cargo("build"), true), &["no kernels were found", "mod src { pub mod kernels; }"]);

    let call = r#"Precompile::new().archs(["cpu"]).program(&hipkern::Program::assembly("a.s", "")).required().run()"#;
    project.write("app/build.rs", &format!("fn main() {{ hipkern::build::{call} }}"));
    let log = run(project.cargo("build").env_remove("HIPKERN_ARCHS"), false);
    says(&log, &["which build.rs requires", "`a.s` supports none of the archs"]);
    Ok(())
}

fn libraries(project: &Project) -> Outcome {
    let library = |name: &str, body| {
        project.package(name, "", "gpu");
        project.write(&format!("{name}/src/lib.rs"), "pub mod kernels;");
        project.write(
            &format!("{name}/src/kernels.rs"),
            &format!(
                "#[gpu::hip_kernel] pub unsafe fn k(x: &mut [i32]) {{ {body} }}
                #[gpu::hip_kernel(instances(<1>))] pub fn {name}<const N: i32>(x: &mut [i32]) {{ x[0] = N; }}"
            ),
        );
    };
    let application = |name: &str, library, extra| {
        project.package(name, library, "");
        let main = format!(
            "println!(\"{{:?}}\", {library}::kernels::k::kernel().compile(&\"cpu\".parse().unwrap()).unwrap().origin())"
        );
        project.write(&format!("{name}/src/main.rs"), &format!("{extra} fn main() {{ {main} }}"));
    };
    // One library precompiles for its users. The other leaves that to the application.
    library("eager", "x[gpu::gpu::index()] = 1;");
    project.write(
        "eager/build.rs",
        "#[allow(dead_code)] mod src { pub mod kernels; } fn main() { gpu::build::Precompile::new().run() }",
    );
    application("simple", "eager", "");
    library("lazy", r#"hip!("x[0] = 2;")"#);
    application("thorough", "lazy", "hipkern::embed!();");
    project.write("thorough/build.rs", "use lazy as _; fn main() { hipkern::build::Precompile::new().run() }");
    embedding::add_own_instances(project);
    run(&mut project.cargo("build -p simple -p thorough -p own"), true);
    for name in ["simple", "thorough"] {
        assert_eq!(run(&mut project.program(name), true), "Embedded\n");
    }
    embedding::check_own_instances(project)?;
    application("thorough", "lazy", "");
    says(&run(&mut project.cargo("build -p thorough"), true), &["add `hipkern::embed!();`"]);
    Ok(())
}

/// The build's compiler links a library that is gone at run time, so the loader refuses the code.
fn refused_code_is_compiled_again(project: &Project) -> Outcome {
    let library = project.root.join("libgone.so");
    run(std::process::Command::new("c++").args(["-shared", "-x", "c++", "/dev/null", "-o"]).arg(&library), true);
    let linked = tempfile::tempdir()?;
    fs::rename(library, linked.path().join("libgone.so"))?;
    let compiler = format!("c++ -Wl,--no-as-needed -L{} -lgone", linked.path().display());
    run(project.cargo("build").env("CXX", compiler), true);
    says(&run(project.program("app").env("HIPKERN_JIT", "0"), false), &["cannot load `iota`", "libgone.so"]);
    run(project.program("app").env_remove("CXX"), true);
    Ok(())
}
