//! The parent's handle on one worker.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use super::child::{OUTPUT, TOKEN, VARIABLE};
use super::system::{self, Link};
use crate::compile::job::{Header, Job, Outcome, Task, Unit};
use crate::compile::scratch::{private_folder, take_text, unusable};
use crate::compile::toolchain::Toolchain;
use crate::error::{Result, error};

/// How many precompiled headers a worker keeps.
const MOST_HEADERS: usize = 8;

pub(super) struct Worker {
    pub toolchain: &'static Toolchain,
    link: Link,
    /// Its working folder and its temporary one, so that nothing outlives a crash.
    folder: TempDir,
    /// The precompiled headers in that folder, oldest first.
    headers: VecDeque<PathBuf>,
}

/// Has `command` run in `folder`, where relative paths would mean something else.
pub(super) fn enter(command: &mut Command, folder: &Path) {
    command.current_dir(folder);
    for name in ["LD_LIBRARY_PATH", "PATH", "CPATH", "CPLUS_INCLUDE_PATH"] {
        let paths = crate::locate::env_paths(name);
        if let (false, Ok(paths)) = (paths.is_empty(), std::env::join_paths(paths)) {
            command.env(name, paths);
        }
    }
}

impl Worker {
    pub fn start(toolchain: &'static Toolchain) -> Result<Self> {
        let temp = std::path::absolute(std::env::temp_dir()).unwrap_or_else(|_| "/tmp".into());
        let folder = private_folder(&temp).map_err(|why| error!(CompilerFailed, "{why}"))?;
        let start = || -> io::Result<_> {
            let output = File::options().create(true).append(true).open(folder.path().join(OUTPUT))?;
            let mut command = system::command(folder.path())?;
            command.env(VARIABLE, TOKEN);
            // hipkern has a cache already, and comgr's would fill a second folder.
            command.env("AMD_COMGR_CACHE", "0");
            for (name, value) in &toolchain.environment {
                match value {
                    Some(value) => command.env(name, value),
                    None => command.env_remove(name),
                };
            }
            enter(&mut command, folder.path());
            command.stdout(output.try_clone()?).stderr(output);
            Link::start(command)
        };
        let advice = "set HIPKERN_WORKERS=0 to compile in this process";
        let link = start().map_err(|why| {
            error!(CompilerFailed, "cannot start a compiler process: {why}; {advice}").with_source(why)
        })?;
        Ok(Self { toolchain, link, folder, headers: VecDeque::new() })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.link.child.try_wait(), Ok(None))
    }

    /// After an error the worker is dead, and must be dropped.
    pub fn run(&mut self, job: &Job, limit: Duration) -> Result<Outcome> {
        if let Task::Compile(Unit { header: Some(header), .. }) = &job.task {
            self.provide(header).map_err(|why| error!(CompilerFailed, "{}", unusable(self.folder.path(), &why)))?;
        }
        match self.link.exchange(job, limit) {
            Ok(mut outcome) => {
                let printed = self.take_output();
                outcome.log_mut().into_iter().for_each(|log| *log += &printed);
                Ok(outcome)
            }
            Err(why) if matches!(why.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => Err(error!(
                Timeout,
                "the compiler was stopped after {limit:?}; raise HIPKERN_COMPILE_TIMEOUT (in seconds) if it needs longer"
            )),
            Err(_) => {
                let status = self.stop();
                let output = self.take_output();
                let words: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).take(20).collect();
                let words = if words.is_empty() { "nothing".into() } else { format!(":\n{}", words.join("\n")) };
                let space = if output.trim().is_empty() { " " } else { "" };
                Err(error!(CompilerFailed, "the compiler died ({status}). It said{space}{words}"))
            }
        }
    }

    fn provide(&mut self, header: &Header) -> io::Result<()> {
        let path = self.folder.path().join(&header.name);
        if path.is_file() {
            return Ok(());
        }
        if self.headers.len() == MOST_HEADERS {
            _ = self.headers.pop_front().map(fs::remove_file);
        }
        fs::write(&path, &header.bytes)?;
        self.headers.push_back(path);
        Ok(())
    }

    /// What it has printed since the last call.
    fn take_output(&self) -> String {
        take_text(&self.folder.path().join(OUTPUT))
    }

    /// Ends it and the programs that it started, and says how it ended.
    fn stop(&mut self) -> String {
        // Once it has been waited for, its id may belong to another process.
        if self.is_alive() {
            self.link.kill();
        }
        self.link.child.wait().map_or_else(|why| why.to_string(), system::describe)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}
