//! One call of a compiler, in a form that can be sent to a worker process.

use crate::wire::{Bytes, wire};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Task {
    /// hipRTC, to a code object.
    Hip,
    /// hipRTC, to what it calls bitcode: anything that the front end writes.
    HipFrontEnd,
    /// comgr, from assembly to a code object.
    Assemble,
    /// NVRTC, to a cubin.
    Cuda,
    /// The host's compiler, to a shared library.
    Host,
    /// comgr, from a code object to a listing.
    Disassemble,
    /// NVRTC, to PTX.
    Ptx,
    /// The host's compiler, to assembly or IR.
    HostText,
}
wire!(
    enum Task {
        Hip,
        HipFrontEnd,
        Assemble,
        Cuda,
        Host,
        Disassemble,
        Ptx,
        HostText,
    }
);

#[derive(Clone)]
pub(crate) struct Job {
    pub task: Task,
    /// The compiler's path, followed by the words of its command if it is a program.
    pub compiler: Vec<String>,
    /// The library that the compiler opens by name, to be loaded ahead of it. May be empty.
    pub helper: String,
    pub target: String,
    pub source: String,
    /// Files to write into a scratch folder, by their relative paths.
    pub files: Vec<(String, String)>,
    /// Include folders, in order. A relative one is in the scratch folder.
    pub include_dirs: Vec<String>,
    pub arguments: Vec<String>,
    /// C++ names whose symbols are wanted.
    pub names: Vec<String>,
    /// A precompiled header. May be empty.
    pub header: Bytes,
    /// What to disassemble.
    pub code: Bytes,
}
wire!(struct Job { task, compiler, helper, target, source, files, include_dirs, arguments, names, header, code });

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Done,
    /// The program is at fault.
    Rejected,
    /// The compiler does not know the target. The log lists those that it knows.
    UnknownTarget,
    /// The compiler or the machine is at fault.
    Broken,
}
wire!(
    enum Status {
        Done,
        Rejected,
        UnknownTarget,
        Broken,
    }
);

pub(crate) struct Outcome {
    pub status: Status,
    pub log: String,
    pub output: Bytes,
    /// One for each of the job's names.
    pub symbols: Vec<String>,
}
wire!(struct Outcome { status, log, output, symbols });

impl Outcome {
    pub fn failed(status: Status, log: String) -> Self {
        Self { status, log, output: Bytes::default(), symbols: Vec::new() }
    }

    pub fn done(output: Vec<u8>, log: String) -> Self {
        Self { status: Status::Done, log, output: Bytes(output), symbols: Vec::new() }
    }
}
