//! An overflow or a false `debug_assert!` is a fault exactly where it is a panic on the host.

use hipkern::prelude::*;
use hipkern::{ErrorKind, FaultKind};
use hipkern_test_helpers::{add_to, overflowing};

use crate::ahead::quietly;
use crate::support::{Outcome, Trial, device_tests, fails, rng, scaled};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![faults_are_the_hosts_panics, an_atomic_sum_overflows_too]
}

#[hip_kernel(block = 1)]
fn apply_one(which: u32, a: i8, b: u8, out: &mut [i8]) {
    out[0] = overflowing(which, a, b);
}

fn faults_are_the_hosts_panics(stream: &Stream) -> Outcome {
    let mut out = stream.zeros(1)?;
    let mut rng = rng(3);
    for which in 0..13 {
        let edges = [(-128, 1), (127, 1), (-128, 255), (100, 7), (1, 8), (2, 7), (-2, 7), (11, 129), (3, 2)];
        let mut panics = 0;
        for (a, b) in edges.into_iter().chain((0..scaled(40)).map(|_| (rng.i8(..), rng.u8(..)))) {
            apply_one(stream.grid(1), which, a, b, &mut out)?;
            match quietly(|| overflowing(which, a, b)) {
                Ok(expected) => assert_eq!(out.to_vec()?, [expected], "{which} of {a} and {b}"),
                Err(_) => {
                    let error = fails(out.to_vec(), ErrorKind::Fault, &["helpers/src/lib.rs"]);
                    let kind = if which == 12 { FaultKind::Assertion } else { FaultKind::Overflow };
                    assert_eq!(error.fault().unwrap().kind, kind);
                    panics += 1;
                }
            }
        }
        assert_eq!(panics > 0, cfg!(debug_assertions), "{which}");
    }
    Ok(())
}

#[hip_kernel(block = 4)]
fn sum_up(value: u32, total: &mut [u32]) {
    add_to(&mut total[0], value);
}

fn an_atomic_sum_overflows_too(stream: &Stream) -> Outcome {
    let mut total = stream.zeros(1)?;
    sum_up(stream.grid(1), u32::MAX / 4, &mut total)?;
    assert_eq!(total.to_vec()?, [u32::MAX - 3]);
    sum_up(stream.grid(1), 1, &mut total)?;
    assert_eq!(total.to_vec().ok(), (!cfg!(debug_assertions)).then(|| vec![0]));
    Ok(())
}
