//! More than 2^32 elements, on a GPU that has room for them.

use hipkern::prelude::*;
use hipkern_algorithms::*;

use crate::support::{Outcome, Trial, devices, scaled, trial_if};

const LEN: usize = (1 << 32) + 5003;

pub fn tests() -> impl Iterator<Item = Trial> {
    devices().into_iter().filter(|(id, _)| !id.starts_with("cpu")).map(|(id, is_there)| {
        let has_room =
            || Device::open(&id).and_then(|device| device.memory()).is_ok_and(|memory| memory.free > 5 * LEN);
        let is_possible = is_there && scaled(1000) == 1000 && has_room();
        trial_if(is_possible, format!("huge::past_32_bits [{id}]"), move || past_32_bits(&Device::open(&id)?.stream()?))
    })
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Not(u8);

#[hip_device]
impl Test<u8> for Not {
    fn holds(&self, _: usize, element: u8) -> bool {
        element != self.0
    }
}

/// All elements are 3, but for a 9 and a 1 near the end.
fn past_32_bits(stream: &Stream) -> Outcome {
    let mut input = stream.zeros::<u8>(LEN)?;
    let mut output = stream.zeros::<u8>(LEN)?;
    let mut number = stream.zeros::<usize>(1)?;
    stream.fill(&mut input, 3)?;
    stream.copy_from_host(&[9, 1], &mut input.view_mut(LEN - 4..LEN - 2)?)?;
    arg_max(stream, &input, &mut number)?;
    assert_eq!(number.to_vec()?, [LEN - 4]);
    inclusive_sum(stream, &input, &mut output)?;
    sum(stream, &input, &mut output.view_mut(..1)?)?;
    assert_eq!([output.view(..1)?.to_vec()?, output.view(LEN - 1..)?.to_vec()?], [[(3 * LEN + 4) as u8]; 2]);
    select(stream, &input, Not(9), &mut output, &mut number)?;
    assert_eq!((number.to_vec()?[0], output.view(LEN - 5..LEN - 1)?.to_vec()?), (LEN - 1, vec![3, 1, 3, 3]));
    let mut counts = stream.zeros(4)?;
    histogram(stream, &input, Even::new(0, 4)?, &mut counts)?;
    assert_eq!(counts.to_vec()?, [0, 1, 0, LEN as u64 - 2]);
    sort(stream, &mut input)?;
    assert_eq!([input.view(..2)?.to_vec()?, input.view(LEN - 2..)?.to_vec()?], [[1, 3], [3, 9]]);
    Ok(())
}
