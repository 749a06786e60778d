//! The disk cache.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hipkern::{Origin, Program};

use crate::support::{ANY, Child, LIBRARY, Outcome, Scenario, Trial, eventually, target, tests};
use crate::{fresh, kernel};

pub fn tests() -> impl Iterator<Item = Trial> {
    tests![ANY.0 => damaged_entries, unusable_folders, least_recently_used, a_hit_writes_nothing, sixteen_cold_processes, an_open_entry_is_replaced]
        .chain(tests![LIBRARY.0 => the_key_covers_the_program, a_dead_process_holds_no_lock])
        .chain(tests![Hiprtc: the_key_covers_the_environment])
        .chain(tests![Cxx: the_key_covers_the_compiler, a_killed_writer, waiters_never_take_turns])
}

pub const SCENARIOS: [Scenario; 1] = [("compile", compile)];

/// Compiles the kernels that `KERNELS` numbers, and prints a letter for each: Compiled, or a Hit.
fn compile() -> Outcome {
    let arch = target(&std::env::var("ARCH").unwrap_or(ANY.1.into()));
    for number in std::env::var("KERNELS")?.split(' ') {
        let code = kernel(&format!("x[0] = {number};")).kernel::<(*mut f32, i32)>("k").compile(&arch)?;
        assert!(code.bytes().starts_with(b"\x7fELF"));
        print!("{}", if code.origin() == Origin::Cache { 'H' } else { 'C' });
    }
    Ok(())
}

fn child(cache: &Path, kernels: &str) -> Child {
    Child::new("compile").env("HIPKERN_CACHE_DIR", cache).env("KERNELS", kernels)
}

fn files(cache: &Path) -> Vec<PathBuf> {
    fs::read_dir(cache.join("v1")).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn origin(program: &Program) -> Origin {
    program.compile(&target(LIBRARY.1)).unwrap().origin()
}

fn the_key_covers_the_program() -> Outcome {
    let base = fresh().header("a.h", "1").define("A", 1);
    assert_eq!((origin(&base), origin(&base)), (Origin::Compiled, Origin::Cache));
    let changes: [fn(Program) -> Program; 4] =
        [|p| p.header("a.h", "2"), |p| p.define("A", 2), |p| p.include_dir("/"), |p| p.kernel::<(*mut f32, i32)>("k")];
    for change in changes {
        assert_eq!(origin(&change(base.clone())), Origin::Compiled);
    }
    let other = if cfg!(windows) { "sm_90a" } else { "gfx90a:xnack+" };
    assert_eq!(base.compile(&target(other))?.origin(), Origin::Compiled);
    Ok(())
}

fn the_key_covers_the_environment() -> Outcome {
    let number = fastrand::u32(..).to_string();
    let run = || Child::new("compile").env("ARCH", "gfx90a").env("KERNELS", &number);
    assert_eq!([run().run(), run().run(), run().env("HIPRTC_COMPILE_OPTIONS_APPEND", "-O1").run()], ["C", "H", "C"]);
    Ok(())
}

/// A compiler that notes each compile in the file `calls`, and first runs `before`.
pub fn wrapper(folder: &Path, before: &str) -> PathBuf {
    let path = folder.join("my c++");
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *unit.cpp*) echo >> '{}/calls'; {before};; esac\nexec c++ \"$@\"\n",
        folder.display()
    );
    // Written by another process, so that no thread of this one can pass on an open descriptor.
    let status = std::process::Command::new("sh")
        .args(["-c", "printf %s \"$1\" > \"$0\" && chmod +x \"$0\""])
        .arg(&path)
        .arg(script)
        .status();
    assert!(status.unwrap().success());
    path
}

fn the_key_covers_the_compiler() -> Outcome {
    let cache = tempfile::tempdir()?;
    let run = |compiler| child(cache.path(), "1 1").env("CXX", compiler).run();
    assert_eq!([run(wrapper(cache.path(), ":")), run(wrapper(cache.path(), "true"))], ["CH", "CH"]);
    Ok(())
}

fn damaged_entries() -> Outcome {
    let cache = tempfile::tempdir()?;
    assert_eq!(child(cache.path(), "1 2").run(), "CC");
    #[cfg(unix)]
    assert_eq!(fs::metadata(cache.path().join("v1"))?.permissions().mode() & 0o777, 0o700);
    let [first, second] = &files(cache.path())[..] else { panic!("two entries, and nothing else") };
    let whole = fs::read(first)?;
    let changed = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for damaged in
        [Vec::new(), whole[..whole.len() / 2].to_vec(), changed(8), changed(whole.len() / 2), fs::read(second)?]
    {
        fs::write(first, damaged)?;
        assert_eq!(child(cache.path(), "1 2 1 2").run().matches('C').count(), 1);
    }
    Ok(())
}

fn unusable_folders() -> Outcome {
    let open = tempfile::tempdir()?;
    assert_eq!(child(open.path(), "1").run(), "C");
    #[cfg(unix)]
    fs::set_permissions(open.path().join("v1"), fs::Permissions::from_mode(0o777))?;
    let entry = files(open.path()).remove(0);
    let folders = match cfg!(windows) {
        true => [&entry, Path::new("no?such"), Path::new("NUL"), Path::new("off")],
        false => [open.path(), Path::new("/proc/no/such"), Path::new("/dev/null"), Path::new("off")],
    };
    for folder in folders {
        assert_eq!(child(folder, "1 1").run(), "CC", "{folder:?}");
    }
    Ok(())
}

fn least_recently_used() -> Outcome {
    let cache = tempfile::tempdir()?;
    child(cache.path(), "1").run();
    let limit = fs::metadata(&files(cache.path())[0])?.len() * 7 / 2;
    assert_eq!(child(cache.path(), "2 3 1 4 1 3 4 2").env("HIPKERN_CACHE_SIZE", limit.to_string()).run(), "CCHCHHHC");
    assert_eq!(files(cache.path()).len(), 3);
    Ok(())
}

fn a_hit_writes_nothing() -> Outcome {
    let cache = tempfile::tempdir()?;
    child(cache.path(), "1").run();
    let entry = files(cache.path()).remove(0);
    let long_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 3600);
    fs::File::options().write(true).open(&entry)?.set_modified(long_ago)?;
    let times = || [&entry, &cache.path().join("v1")].map(|path| fs::metadata(path).unwrap().modified().unwrap());
    let before = times();
    assert_eq!(child(cache.path(), "1 1").run(), "HH");
    assert_eq!(times(), before);
    // A process that writes anyway marks what it has used.
    assert_eq!(child(cache.path(), "1 2").run(), "HC");
    assert!(times()[0] > before[0]);
    Ok(())
}

/// Rank 0 compiles until two others wait for it. Neither of their compiles then ends before both have started.
fn waiters_never_take_turns() -> Outcome {
    for (ending, size, succeeds) in [("exit 1", "1G", false), (":", "1", true)] {
        let cache = tempfile::tempdir()?;
        let script = format!(
            "(cd '{}'; touch started$RANK; tries=0
            until [ -e go -a $RANK = 0 ] || [ -e started1 -a -e started2 ]; do
                tries=$((tries + 1)); [ $tries -lt 600 ] || {{ touch alone; break; }}; sleep 0.05
            done); {ending}",
            cache.path().display()
        );
        let compiler = wrapper(cache.path(), &script);
        let start = |rank| {
            child(cache.path(), "1").env("CXX", &compiler).env("RANK", rank).env("HIPKERN_CACHE_SIZE", size).spawn()
        };
        let first = start("0");
        eventually(|| cache.path().join("started0").exists());
        let waiters = ["1", "2"].map(start);
        for waiter in &waiters {
            let is_lock =
                |file: fs::DirEntry| fs::read_link(file.path()).is_ok_and(|to| to.extension() == Some("lock".as_ref()));
            eventually(|| fs::read_dir(format!("/proc/{}/fd", waiter.id())).unwrap().flatten().any(is_lock));
        }
        fs::write(cache.path().join("go"), "").unwrap();
        for rank in waiters.into_iter().chain([first]) {
            assert_eq!(rank.wait_with_output().unwrap().status.success(), succeeds);
        }
        assert!(cache.path().join("started2").exists() && !cache.path().join("alone").exists());
    }
    Ok(())
}

fn sixteen_cold_processes() -> Outcome {
    let cache = tempfile::tempdir()?;
    // NVRTC is slow enough by itself.
    let compiler = cfg!(unix).then(|| wrapper(cache.path(), "sleep 0.3"));
    let start = |order| child(cache.path(), order).env("CXX", compiler.clone().unwrap_or_default()).spawn();
    let children: Vec<_> = ["1 2 3", "3 2 1"].repeat(8).into_iter().map(start).collect();
    let letters: String = children.into_iter().map(Child::finish).collect();
    assert_eq!((letters.len(), letters.matches('C').count(), files(cache.path()).len()), (48, 3, 3));
    if compiler.is_some() {
        assert_eq!(fs::read(cache.path().join("calls"))?.len(), 3);
    }
    Ok(())
}

/// As when another process, or a virus scanner, is reading it.
fn an_open_entry_is_replaced() -> Outcome {
    let cache = tempfile::tempdir()?;
    child(cache.path(), "1").run();
    let entry = files(cache.path()).remove(0);
    fs::write(&entry, "damaged")?;
    let reader = fs::File::open(&entry)?;
    assert_eq!(child(cache.path(), "1 1").run(), "CH");
    drop(reader);
    assert_eq!(files(cache.path()), [entry]);
    Ok(())
}

/// A header is no part of the key, so the two want the same entry.
fn a_dead_process_holds_no_lock() -> Outcome {
    let cache = tempfile::tempdir()?;
    let header = cache.path().join("h.h");
    let number = format!("1;\n#include\"{}\"\n", header.display());
    let start = || child(cache.path(), &number).env("ARCH", LIBRARY.1);
    let locks =
        || files(cache.path()).iter().filter(|file| file.extension().is_some_and(|ending| ending == "lock")).count();
    fs::write(&header, crate::workers::endless())?;
    let mut victim = start().spawn();
    eventually(|| locks() > 0);
    victim.kill().and(victim.wait())?;
    fs::write(&header, "")?;
    assert_eq!([start().run(), start().run()], ["C", "H"]);
    Ok(())
}

/// The victim holds the entry's lock, and has left half a file.
fn a_killed_writer() -> Outcome {
    let cache = tempfile::tempdir()?;
    let compiler = wrapper(cache.path(), "[ -z \"$STALL\" ] || sleep 100");
    let mut victim = child(cache.path(), "1").env("CXX", &compiler).env("STALL", "1").spawn();
    eventually(|| cache.path().join("calls").exists());
    fs::write(files(cache.path())[0].with_extension("part"), b"hipkernC").unwrap();
    let waiting = child(cache.path(), "1 1").env("CXX", &compiler).spawn();
    victim.kill().and(victim.wait()).unwrap();
    assert_eq!(Child::finish(waiting), "CH");
    Ok(())
}
