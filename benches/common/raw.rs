//! The driver, called by hand: the floor that hipkern is measured against.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::null_mut;

use hipkern::{Stream, Vendor};

pub type Handle = *mut c_void;
type Args = *const *const c_void;

pub struct Raw {
    library: libloading::Library,
    amd: bool,
    launch: unsafe extern "C" fn(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, Args, Args) -> c_int,
    pub stream: Handle,
}

/// Calls the function with these names in HIP and in CUDA, which must succeed.
macro_rules! call {
    ($raw:expr, $hip:literal, $cuda:literal $(, $argument:expr => $ty:ty)*) => {
        assert_eq!($raw.library.get::<unsafe extern "C" fn($($ty),*) -> c_int>(if $raw.amd { $hip } else { $cuda }).unwrap()($($argument),*), 0)
    };
}

#[allow(
    clippy::missing_safety_doc,
    clippy::undocumented_unsafe_blocks,
    reason = "each is the driver's call of that name"
)]
impl Raw {
    /// On the same stream, since two streams of one GPU differ by more than what is measured.
    pub fn new(stream: &Stream) -> Self {
        let amd = stream.device().vendor() == Vendor::Amd;
        // hipkern has loaded one of these already.
        let names =
            if amd { &["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"][..] } else { &["libcuda.so.1"] };
        let library = names.iter().find_map(|name| unsafe { libloading::Library::new(*name) }.ok()).unwrap();
        let launch = *unsafe { library.get(if amd { "hipModuleLaunchKernel" } else { "cuLaunchKernel" }) }.unwrap();
        Self { library, amd, launch, stream: stream.as_raw().unwrap() }
    }

    pub fn function(&self, code: &[u8], name: &str) -> Handle {
        let (image, name, mut module, mut function) =
            (code.to_vec().leak(), CString::new(name).unwrap(), null_mut(), null_mut());
        unsafe {
            call!(self, "hipModuleLoadData", "cuModuleLoadData", &mut module => *mut Handle, image.as_ptr() => *const u8);
            call!(self, "hipModuleGetFunction", "cuModuleGetFunction", &mut function => *mut Handle, module => Handle, name.as_ptr() => *const c_char);
        }
        function
    }

    #[inline]
    pub unsafe fn launch(&self, function: Handle, blocks: u32, threads: u32, args: &[*const c_void]) {
        assert_eq!(
            unsafe {
                (self.launch)(function, blocks, 1, 1, threads, 1, 1, 0, self.stream, args.as_ptr(), std::ptr::null())
            },
            0
        );
    }

    pub fn wait(&self) {
        unsafe { call!(self, "hipStreamSynchronize", "cuStreamSynchronize", self.stream => Handle) };
    }

    pub unsafe fn copy(&self, to: u64, from: u64, bytes: usize, upload: bool) {
        unsafe {
            match upload {
                true => {
                    call!(self, "hipMemcpyHtoDAsync", "cuMemcpyHtoDAsync_v2", to => u64, from => u64, bytes => usize, self.stream => Handle)
                }
                false => {
                    call!(self, "hipMemcpyDtoHAsync", "cuMemcpyDtoHAsync_v2", to => u64, from => u64, bytes => usize, self.stream => Handle)
                }
            }
        }
    }

    /// Captures what `record` puts on the stream, and gives a closure that replays it.
    pub fn capture(&self, record: impl FnOnce()) -> impl Fn() {
        let (mut graph, mut executable, stream) = (null_mut(), null_mut(), self.stream);
        unsafe {
            call!(self, "hipStreamBeginCapture", "cuStreamBeginCapture_v2", stream => Handle, 2 => c_int);
            record();
            call!(self, "hipStreamEndCapture", "cuStreamEndCapture", stream => Handle, &mut graph => *mut Handle);
            call!(self, "hipGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags", &mut executable => *mut Handle, graph => Handle, 0 => u64);
            let launch = *self
                .library
                .get::<unsafe extern "C" fn(Handle, Handle) -> c_int>(if self.amd {
                    "hipGraphLaunch"
                } else {
                    "cuGraphLaunch"
                })
                .unwrap();
            move || assert_eq!(launch(executable, stream), 0)
        }
    }
}

/// The addresses of a launch's arguments.
#[allow(unused_macros, reason = "not every benchmark launches")]
macro_rules! args {
    ($($argument:expr),*) => { &[$(std::ptr::from_ref(&$argument).cast()),*] };
}
#[allow(unused_imports, reason = "as above")]
pub(crate) use args;
