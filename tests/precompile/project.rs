//! A cargo workspace outside the checkout, under a path with a space.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub struct Project {
    folder: tempfile::TempDir,
    pub root: PathBuf,
}

pub fn text(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).into_owned() + &String::from_utf8_lossy(&output.stderr)
}

impl Project {
    /// The example `precompiled`, as the member `app`.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self { root: folder.path().join("my project"), folder };
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
        // Two quick profiles that differ. Build scripts and their dependencies are shared.
        project.write("Cargo.toml", "[workspace]\nmembers = [\"*\"]\nresolver = \"3\"\n[profile.dev]\ndebug = false\n[profile.other]\ninherits = \"dev\"\n");
        fs::copy(checkout.join("Cargo.lock"), project.root.join("Cargo.lock")).unwrap();
        project.package("app", "", "");
        for name in ["build.rs", "src/main.rs", "src/kernels.rs", "kernels/power.hip"] {
            project.write(
                &format!("app/{name}"),
                &fs::read_to_string(checkout.join("examples/precompiled").join(name)).unwrap(),
            );
        }
        project
    }

    /// Adds a member that depends on hipkern and on `other`, also in its build script.
    pub fn package(&self, name: &str, other: &str, alias: &str) {
        let (key, path) = (if alias.is_empty() { "hipkern" } else { alias }, env!("CARGO_MANIFEST_DIR"));
        let mut dependencies = format!("{key} = {{ package = \"hipkern\", path = {path:?} }}\n");
        if !other.is_empty() {
            dependencies += &format!("{other} = {{ path = \"../{other}\" }}\n");
        }
        let head = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
        self.write(
            &format!("{name}/Cargo.toml"),
            &format!("{head}[dependencies]\n{dependencies}[build-dependencies]\n{dependencies}"),
        );
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.root.join(name)).unwrap();
        assert!(text.contains(from), "{name} lacks {from}");
        self.write(name, &text.replacen(from, to, 1));
    }

    /// Kept between runs of the tests, so that hipkern itself is built once.
    pub fn target(&self) -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("pre compile")
    }

    pub fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    pub fn cargo(&self, arguments: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments.split(' ')).current_dir(&self.root).env("CARGO_TARGET_DIR", self.target());
        cargo
            .env("HIPKERN_CACHE_DIR", self.cache())
            .env("HIPKERN_ARCHS", "gfx90a, gfx1030, cpu")
            .env("CARGO_TERM_COLOR", "never");
        cargo
    }

    /// A built program, on the CPU, with no compiler and no cache.
    pub fn program(&self, name: &str) -> Command {
        let mut program = Command::new(self.target().join("debug").join(name));
        program
            .env("HIPKERN_DEVICE", "cpu")
            .env("CXX", "no-compiler")
            .env("ROCM_PATH", "/no/rocm")
            .env("HIPKERN_CACHE_DIR", "off");
        program
    }

    /// How many compiles have been stored in the cache.
    pub fn compiles(&self) -> usize {
        fs::read_dir(self.cache().join("v1")).unwrap().count()
    }
}

/// What `command` printed. It must succeed exactly if `succeeds`.
#[track_caller]
pub fn run(command: &mut Command, succeeds: bool) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.success(), succeeds, "{}", text(&output));
    text(&output)
}
