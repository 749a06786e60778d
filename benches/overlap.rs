//! A stencil with the copies of its halo, against the stencil alone.
//!
//! `cargo bench --bench overlap [-- SIDE]`
//!
//! The faces go to pinned memory, the host waits for them as it would for MPI, and they come back as the opposite ghosts.

use std::time::Instant;

use hipkern::gpu::{Tensor, TensorMut};
use hipkern::prelude::*;
use hipkern::{PinnedBuffer, Priority, Result};

const STEPS: usize = 40;
const ROUNDS: usize = 9;

/// `old` has one more plane ahead of `next`, and one behind. The walls of a plane are left alone.
#[hip_kernel(block = (64, 4))]
fn diffuse(old: Tensor<f64, 3>, mut next: TensorMut<f64, 3>) {
    let [_, height, width] = next.shape();
    let (x, y, plane) = gpu::index_3d();
    let z = plane + 1;
    if y > 0 && x > 0 && y + 1 < height && x + 1 < width {
        let across = old[[z, y, x - 1]] + old[[z, y, x + 1]] + old[[z, y - 1, x]] + old[[z, y + 1, x]];
        next[[z - 1, y, x]] = 0.4 * old[[z, y, x]] + 0.1 * (across + old[[z - 1, y, x]] + old[[z + 1, y, x]]);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Alone,
    OneStream,
    Overlapped,
}

struct Grid {
    side: usize,
    old: Buffer<f64>,
    next: Buffer<f64>,
    faces: PinnedBuffer<f64>,
}

impl Grid {
    fn new(stream: &Stream, start: &[f64], side: usize) -> Result<Self> {
        Ok(Self {
            side,
            old: stream.upload(start)?,
            next: stream.upload(start)?,
            faces: stream.device().pinned(2 * side * side)?,
        })
    }

    fn shape(&self) -> [usize; 3] {
        [self.side + 2, self.side, self.side]
    }

    fn work_out(&mut self, stream: &Stream, planes: std::ops::Range<usize>) -> Result<()> {
        let old = self.old.tensor(self.shape())?.slice(0, planes.start - 1..planes.end + 1)?;
        let launch = stream.over((self.side, self.side, planes.len()));
        diffuse(launch, old, self.next.tensor_mut([self.side + 2, self.side, self.side])?.slice(0, planes)?)
    }

    fn exchange(&mut self, stream: &Stream) -> Result<()> {
        let side = self.side;
        let plane = |index: usize| index * side * side..(index + 1) * side * side;
        for (face, from) in [1, side].into_iter().enumerate() {
            stream.copy(&self.next.view(plane(from))?, &mut self.faces.view_mut(plane(face))?)?;
        }
        drop(self.faces.write()?);
        for (face, to) in [side + 1, 0].into_iter().enumerate() {
            stream.copy(&self.faces.view(plane(face))?, &mut self.next.view_mut(plane(to))?)?;
        }
        Ok(())
    }

    /// The seconds of a step.
    fn run(&mut self, way: Way, [compute, edges]: &[Stream; 2], steps: usize) -> Result<f64> {
        let side = self.side;
        let start = Instant::now();
        for _ in 0..steps {
            if way == Way::Overlapped {
                self.work_out(edges, 1..2).and(self.work_out(edges, side..side + 1))?;
                self.work_out(compute, 2..side)?;
            } else {
                self.work_out(compute, 1..side + 1)?;
            }
            match way {
                Way::Alone => {}
                Way::OneStream => self.exchange(compute)?,
                Way::Overlapped => self.exchange(edges)?,
            }
            std::mem::swap(&mut self.old, &mut self.next);
        }
        compute.synchronize().and(edges.synchronize())?;
        Ok(start.elapsed().as_secs_f64() / steps as f64)
    }
}

fn on_the_host(start: &[f64], side: usize, steps: usize) -> Vec<f64> {
    let plane = side * side;
    let mut grid = start.to_vec();
    for _ in 0..steps {
        let old = grid.clone();
        let is_inside = |at: &usize| [at % side, at / side % side].iter().all(|index| (1..side - 1).contains(index));
        for at in (plane..(side + 1) * plane).filter(is_inside) {
            let across = old[at - 1] + old[at + 1] + old[at - side] + old[at + side];
            grid[at] = 0.4 * old[at] + 0.1 * (across + old[at - plane] + old[at + plane]);
        }
        grid.copy_within(plane..2 * plane, (side + 1) * plane);
        grid.copy_within(side * plane..(side + 1) * plane, 0);
    }
    grid
}

fn main() -> Result<()> {
    let side = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(512usize).max(3);
    let device = Device::best()?;
    let streams = [device.stream()?, device.stream_with(Priority::High)?];
    let start = Vec::from_iter((0..(side + 2) * side * side).map(|_| fastrand::f64()));
    let expected = on_the_host(&start, side, 4);
    for way in [Way::OneStream, Way::Overlapped] {
        let mut grid = Grid::new(&streams[0], &start, side)?;
        grid.run(way, &streams, 4)?;
        assert!(grid.old.to_vec()? == expected, "the grid differs from the host's");
    }

    let ways = [
        (Way::Alone, "the stencil alone"),
        (Way::OneStream, "with copies, on one stream"),
        (Way::Overlapped, "with copies, overlapped"),
    ];
    let mut grid = Grid::new(&streams[0], &start, side)?;
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..ROUNDS {
        for ((way, _), times) in ways.iter().zip(&mut times) {
            times.push(grid.run(*way, &streams, STEPS)?);
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    println!("{side}^3 f64 on {device}; the median step of {ROUNDS} rounds of {STEPS}");
    for ((_, name), own) in ways.iter().zip(&times) {
        println!("{name:28} {:8.1} µs {:6.3}", own[ROUNDS / 2] * 1e6, own[ROUNDS / 2] / times[0][ROUNDS / 2]);
    }
    Ok(())
}
