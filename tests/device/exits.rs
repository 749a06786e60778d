//! A process may end while its work is in flight.

use hipkern::prelude::*;

use crate::slow::slow_copy;
use crate::support::{Child, Outcome, Scenario, Trial, device_tests};

pub const SCENARIOS: [Scenario; 1] = [("leave", leave)];

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![work_in_flight_does_not_spoil_an_exit]
}

const STATUS: i32 = 7;

fn leave() -> Outcome {
    let stream = Device::best()?.stream()?;
    let from = stream.upload(&[1])?;
    let mut to = stream.zeros(1)?;
    let graph = stream.capture(|stream| unsafe { slow_copy(stream, &from, &mut to) })?;
    for _ in 0..3 {
        stream.replay(&graph)?;
        unsafe { slow_copy(&stream, &from, &mut to)? };
    }
    std::process::exit(STATUS)
}

fn work_in_flight_does_not_spoil_an_exit(stream: &Stream) -> Outcome {
    for _ in 0..4 {
        let output = Child::new("leave").env("HIPKERN_DEVICE", stream.device().id()).spawn().wait_with_output()?;
        assert_eq!(output.status.code(), Some(STATUS), "{output:?}");
    }
    Ok(())
}
