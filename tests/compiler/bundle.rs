//! The bundle that a cache is exported to, on a machine with no compiler.

use std::fs;
use std::path::{Path, PathBuf};

use hipkern::prelude::*;
use hipkern::{Module, Origin, Program, inspect};

use crate::kernel;
use crate::support::{Child, Outcome, Scenario, Trial, says, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    tests![Cxx: a_node_runs_all_that_was_rehearsed, stale_code_never_runs, bad_files_are_named]
        .chain(tests![Hiprtc: targets_match_by_what_runs_and_options_must_agree])
}

pub const SCENARIOS: [Scenario; 3] = [("job", job), ("export", export), ("look up", look_up)];

// These two are generic and list no instances, so that only the run knows them.

#[hip_kernel(block = 1, tune(STEP = [1, 2]))]
fn count<const FROM: u32, const STEP: usize>(x: &mut [u32]) {
    for start in 0..STEP {
        for i in (start..x.len()).step_by(STEP) {
            x[i] = FROM + i as u32;
        }
    }
}

#[hip_kernel(block = 64)]
fn row_sums<const WIDTH: usize>(a: gpu::Tensor<f32, 2>, mut out: gpu::TensorMut<f32, 2>) {
    for x in gpu::pipeline(a.tiles_down::<16, WIDTH>(0)) {
        x.row_sum().store(&mut out, [0, 0]);
    }
}

/// Prints the results of a tuned kernel, of tiles that lie by columns, and of a program that has a variable.
fn job() -> Outcome {
    let stream = Device::best()?.stream()?;
    let mut counts = stream.zeros(3)?;
    count::tuned::<5>(|_| stream.grid(1), &mut counts)?;

    let all = stream.upload(&Vec::from_iter((0..16u8).map(f32::from)))?;
    let mut sums = stream.zeros(4)?;
    row_sums::<32>(stream.grid(1), all.tensor_strided([4, 4], [1, 4])?, sums.tensor_mut([4, 1])?)?;

    let source = "__constant__ float gain; __global__ void k(float* x) { x[0] *= gain; }";
    let module = Module::new(stream.device(), &Program::new("gain.hip", source).kernel::<(*mut f32,)>("k"))?;
    module.global::<f32>("gain")?.write(&stream, &[0.5])?;
    says(&module.global::<i32>("gain").unwrap_err().to_string(), &["is `float`"]);
    // SAFETY: the one thread writes the first of four elements.
    unsafe { module.function::<(*mut f32,)>("k")?.launch(stream.grid(1).block(1), (&mut sums,))? };
    print!("{:?} {:?} {:?}", counts.to_vec()?, sums.to_vec()?, module.code().origin());
    Ok(())
}

fn export() -> Outcome {
    match inspect::export_cache(std::env::var("FILE")?) {
        Ok(exported) => print!("{:?} and {} winners", exported.targets, exported.winners),
        Err(error) => print!("{error}"),
    }
    Ok(())
}

/// Prints where the kernel with the body `BODY` comes from, for each of `ARCHS`.
fn look_up() -> Outcome {
    let program = kernel(&std::env::var("BODY")?).kernel::<(*mut f32, i32)>("k");
    for arch in std::env::var("ARCHS")?.split(' ') {
        match program.compile(&target(arch)) {
            Ok(code) => println!("{arch}: {:?} for {}.", code.origin(), code.target()),
            Err(error) => println!("{arch}: {:?}: {error}", error.kind()),
        }
    }
    Ok(())
}

/// A folder with a cache, and the bundle that is made of that.
struct Site(tempfile::TempDir);

impl Site {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with_compiler(&self, child: Child) -> Child {
        child.env("HIPKERN_CACHE_DIR", self.path("cache"))
    }

    fn export_to(&self, file: &Path) -> String {
        self.with_compiler(Child::new("export")).env("FILE", file).run()
    }

    fn export(&self) -> String {
        self.export_to(&self.path("bundle"))
    }

    /// Its variables differ, as they do after another `module load`.
    fn on_node(&self, child: Child) -> Child {
        let strays = ["CXX", "ROCM_PATH", "CPATH", "LIBRARY_PATH"];
        let child = strays.into_iter().fold(child, |child, name| child.env(name, "/no/such"));
        child
            .env("HIPKERN_JIT", "0")
            .env("HIPKERN_BUNDLE", self.path("bundle"))
            .env("HIPKERN_CACHE_DIR", self.path("unused"))
    }
}

fn looking_up(body: &str, archs: &str) -> Child {
    Child::new("look up").env("BODY", body).env("ARCHS", archs)
}

fn a_node_runs_all_that_was_rehearsed() -> Outcome {
    let site = Site::new();
    let job = || Child::new("job").env("HIPKERN_DEVICE", "cpu");
    let results = "[5, 6, 7] [12.0, 28.0, 32.0, 36.0]";
    assert_eq!(site.with_compiler(job()).run(), format!("{results} Compiled"));
    assert_eq!(site.export(), r#"{"cpu": 4} and 1 winners"#);
    assert!(fs::metadata(site.path("bundle"))?.permissions().readonly());
    // To tune again would print a table on standard error.
    assert_eq!(site.on_node(job()).env("HIPKERN_TUNE", "show").run(), format!("{results} Bundle"));
    assert!(!site.path("unused").exists());

    let found = inspect::code_in(&fs::read(site.path("bundle"))?)?;
    assert!(found.len() == 4 && found.iter().all(|found| found.code.origin() == Origin::Bundle));
    Ok(())
}

fn stale_code_never_runs() -> Outcome {
    let site = Site::new();
    let header = site.path("value.h");
    let body = format!("#include \"{}\"", header.display());
    let on_node = || site.on_node(looking_up(&body, "cpu")).run();
    fs::write(&header, "x[0] = 1;")?;
    site.with_compiler(looking_up(&body, "cpu")).run();
    site.export();
    says(&on_node(), &["Bundle"]);
    says(
        &site.on_node(looking_up("", "cpu")).run(),
        &["NoCompiler", "has no code for this source", "export that cache"],
    );

    fs::write(&header, "x[0] = 2;")?;
    says(&on_node(), &["NoCompiler", "is older than", "value.h"]);
    says(&site.export(), &["has nothing to export"]);
    says(&site.with_compiler(looking_up(&body, "cpu")).env("HIPKERN_BUNDLE", site.path("bundle")).run(), &["Compiled"]);
    // The new file replaces one that is read-only, and the node need not have the header.
    says(&site.export(), &[r#"{"cpu": 1}"#]);
    fs::remove_file(header)?;
    says(&on_node(), &["Bundle"]);
    Ok(())
}

fn bad_files_are_named() -> Outcome {
    let site = Site::new();
    site.with_compiler(looking_up("", "cpu")).run();
    says(&site.export_to(&site.path("no/such")), &["cannot write", "no/such", "choose a folder"]);
    says(&site.export_to(&site.path("cache")), &["is no plain file"]);
    site.export();
    let whole = fs::read(site.path("bundle"))?;
    let changed = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let last = whole.len() - 1;
    // Being allowed to compile does not hide the mistake.
    let using = |name| site.with_compiler(looking_up("", "cpu")).env("HIPKERN_BUNDLE", site.path(name)).run();
    for (bytes, words) in [
        (b"some text".to_vec(), "it is no bundle"),
        (whole[..last].to_vec(), "it is cut short"),
        (changed(8, 2), "its format has version 2"),
        (changed(70, !whole[70]), "it is damaged"),
        (changed(last, !whole[last]), "it is damaged"),
    ] {
        fs::write(site.path("bad"), bytes)?;
        says(&using("bad"), &["InvalidInput", "HIPKERN_BUNDLE", words]);
    }
    says(&using("absent"), &["cannot read the bundle", "absent", "not found"]);
    says(&using("cache"), &["it is no plain file"]);
    Ok(())
}

fn targets_match_by_what_runs_and_options_must_agree() -> Outcome {
    let site = Site::new();
    // With this the compiler takes no precompiled header, which would be most of this test's time.
    let looking_up = |archs| looking_up("", archs).env("HIPRTC_COMPILE_OPTIONS_APPEND", "-O1");
    site.with_compiler(looking_up("gfx90a gfx908:xnack+")).run();
    site.export();
    says(
        &site.on_node(looking_up("gfx90a:sramecc+:xnack- gfx908:sramecc-:xnack+ gfx908:xnack-")).run(),
        &[
            "gfx90a:sramecc+:xnack-: Bundle for gfx90a.",
            "gfx908:sramecc-:xnack+: Bundle for gfx908:xnack+.",
            "gfx908:xnack-: NoCompiler",
            "has it only for gfx908:xnack+, gfx90a",
        ],
    );
    says(
        &site.on_node(looking_up("gfx90a")).without("HIPRTC_COMPILE_OPTIONS_APPEND").run(),
        &["NoCompiler", "compiled with HIPRTC_COMPILE_OPTIONS_APPEND=-O1, and this process has no added options"],
    );
    Ok(())
}
