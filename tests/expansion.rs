//! What the macro writes draws no lint, however strict the crate, and keeps the function's attributes.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unreachable_pub, unused_qualifications, missing_debug_implementations)]
#![deny(clippy::pedantic, clippy::nursery)]

/// Kernels, as a library would export them.
pub mod kernels {
    use hipkern::prelude::*;

    /// A struct.
    #[derive(Clone, Copy, Debug, DeviceType)]
    #[repr(C)]
    pub struct Pair<T>(pub T, pub T);

    /// Without its docs and its visibility, this would not compile.
    #[hip_kernel(instances(<f32, 2>), block = (N, 2), defines(A = 1))]
    pub fn many<T: DeviceType, const N: usize>(
        a: T,
        b: Pair<u8>,
        c: &[T],
        d: *mut T,
        e: Option<&mut [T]>,
        _f: u8,
        g: u8,
        h: u8,
    ) {
        unsafe { hip!("") }
    }

    /// A helper.
    #[hip_device]
    #[must_use]
    pub fn norm<T: Float>(pair: Pair<T>) -> T {
        pair.0.hypot(pair.1)
    }

    /// A Rust body.
    #[hip_kernel]
    pub fn norms<T: Float>(pairs: &[Pair<T>], out: &mut [T]) {
        assert_eq!(pairs.len(), out.len());
        for i in gpu::grid_stride(out.len()) {
            out[i] = norm(pairs[i]).abs();
        }
    }

    #[hip_kernel]
    #[cfg(any())]
    pub fn absent(x: NoSuchType) {
        unsafe { hip!("") }
    }

    #[hip_kernel]
    #[cfg(test)]
    fn present() {
        unsafe { hip!("") }
    }

    /// # Errors
    ///
    /// Those of a launch.
    pub fn run(stream: &Stream) -> hipkern::Result<()> {
        present(stream.over(1))
    }
}

#[test]
fn only_kernels_whose_cfg_holds_are_registered() {
    use kernels::many as renamed;
    let names: Vec<_> = hipkern::kernels().iter().map(hipkern::Kernel::name).collect();
    assert_eq!(names, ["many<f32, 2>", "present"]);
    assert_eq!(hipkern::kernels()[0], renamed::kernel::<f32, 2>());
}
