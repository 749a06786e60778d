//! The kernel that is hardest on the compilers, in each of its sizes. It needs no GPU. `scripts/test` runs these.

use hipkern::prelude::*;

use super::kernels::move_keys;

fn stays_in_registers(arch: &str, largest: Option<hipkern::Kernel>) {
    let all = [
        move_keys::kernel::<f32, u8, 12, 24, 0>(),
        move_keys::kernel::<i64, u8, 8, 16, 0>(),
        move_keys::kernel::<u32, u32, 12, 16, 16>(),
        move_keys::kernel::<u64, usize, 8, 12, 12>(),
    ];
    let target: Target = arch.parse().unwrap();
    for kernel in all.into_iter().chain(largest) {
        assert_eq!(kernel.resources(&target).unwrap().scratch_bytes, 0, "{kernel:?}");
    }
}

#[test]
#[ignore = "needs hipRTC"]
fn it_compiles_for_amd() {
    stays_in_registers("gfx90a", None);
}

#[test]
#[ignore = "needs NVRTC"]
fn it_compiles_for_nvidia() {
    stays_in_registers("sm_90", Some(move_keys::kernel::<u32, u32, 16, 32, 32>()));
}
