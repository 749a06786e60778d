//! How a cluster's rank finds its device, and what profilers hear from it.

use hipkern::prelude::*;
use hipkern::{ErrorKind, NamedRange};

use crate::fake::{Fake, Kind};
use crate::support::{Child, Need, Outcome, Scenario, Trial, fails, says, tests};

pub const SCENARIOS: [Scenario; 2] = [("without_a_gpu", without_a_gpu), ("ranges", ranges)];

pub fn tests() -> impl Iterator<Item = Trial> {
    let profiled = tests!(Need::Cxx => ranges_reach_both_profilers).filter(|_| cfg!(unix));
    tests!(Need::Cxx => the_cpu_is_no_stand_in).chain(profiled)
}

fn set(name: &str, value: &str) {
    unsafe { std::env::set_var(name, value) };
}

pub fn each_finds_its_device() -> Outcome {
    let fake = Fake::open();
    let both = [fake.device(0)?, fake.device(1)?];
    set("HIPKERN_DEVICE", "");
    let gpus = Device::gpus()?;
    assert!(gpus.windows(2).any(|pair| pair == both) && gpus.iter().all(|gpu| !gpu.id().starts_with("cpu")));
    assert_eq!([Device::best_gpu()?, Device::for_local_rank()?], [gpus[0]; 2]);
    // Each launcher's variable beats those before it.
    for (rank, name) in
        ["SLURM_LOCALID", "PALS_LOCAL_RANKID", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK"].iter().enumerate()
    {
        set(name, &(rank + 1).to_string());
        assert_eq!(Device::for_local_rank()?, gpus[(rank + 1) % gpus.len()], "{name}");
    }
    set("OMPI_COMM_WORLD_LOCAL_RANK", "-1");
    fails(Device::for_local_rank(), ErrorKind::InvalidInput, &["OMPI_COMM_WORLD_LOCAL_RANK is `-1`"]);

    assert_eq!(both[1].pci_address().unwrap(), "0000:c1:00.0");
    match fake.kind {
        Kind::Cuda => assert_eq!(both[1].uuid().unwrap(), "GPU-30313233-3435-3637-3839-6162636465ff"),
        _ => assert_eq!(both.map(|device| device.uuid()), [None, Some("GPU-0123456789abcdef".into())]),
    }
    Ok(())
}

fn without_a_gpu() -> Outcome {
    let reasons = ["no GPU can be used", "amd: libamdhip64", "nvidia: "];
    fails(Device::gpus(), ErrorKind::NoDevice, &reasons);
    fails(Device::best_gpu(), ErrorKind::NoDevice, &reasons);
    fails(Device::for_local_rank(), ErrorKind::NoDevice, &reasons);
    set("HIPKERN_DEVICE", "cpu");
    fails(Device::best_gpu(), ErrorKind::NoDevice, &["needs a GPU", "HIPKERN_DEVICE chose cpu"]);
    let cpu = Device::for_local_rank()?;
    assert_eq!((cpu.id(), cpu.pci_address(), cpu.uuid(), cpu.numa_node()), ("cpu", None, None, None));
    Ok(())
}

fn the_cpu_is_no_stand_in() -> Outcome {
    let child = Child::new("without_a_gpu").env("ROCM_PATH", "/no/rocm").env("CUDA_VISIBLE_DEVICES", "");
    child.without("HIPKERN_DEVICE").run();
    Ok(())
}

fn ranges() -> Outcome {
    let _outer = NamedRange::new("step");
    drop(NamedRange::new("50%s \0é"));
    Ok(())
}

fn ranges_reach_both_profilers() -> Outcome {
    let folder = tempfile::tempdir()?;
    std::fs::create_dir(folder.path().join("lib"))?;
    let source = folder.path().join("profiler.cpp");
    std::fs::write(&source, include_str!("fake_profiler.cpp"))?;
    let library = folder.path().join("lib/libroctx64.so.4");
    assert!(
        std::process::Command::new("c++")
            .args(["-shared", "-fPIC", "-o"])
            .args([&library, &source])
            .status()?
            .success()
    );
    let child = Child::new("ranges").env("ROCM_PATH", folder.path()).env("LD_LIBRARY_PATH", folder.path().join("lib"));
    let heard = child.env("NVTX_INJECTION64_PATH", "libroctx64.so.4").run();
    says(&heard, &["roctx(step nvtx(step roctx(50%s  é nvtx(50%s  é roctx) nvtx) roctx) nvtx) "]);
    assert_eq!(Child::new("ranges").env("ROCM_PATH", "/no/rocm").env("NVTX_INJECTION64_PATH", "/no/tool").run(), "");
    Ok(())
}
