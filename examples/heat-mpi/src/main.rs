//! The heat example on MPI. Each rank has one device and a band of the plate's rows.
//!
//! `examples/heat-mpi/run RANKS [SIDE] [STEPS] [--gpu-aware]`
//!
//! In each step a band's two edge rows are worked out first. They travel to the neighbours while the
//! device works on the rows between them.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::time::Instant;

use hipkern::gpu::{Tensor, TensorMut};
use hipkern::prelude::*;
use hipkern::{Buffer, NamedRange, PinnedBuffer, Priority};
use mpi::datatype::PartitionMut;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

/// The share of its difference from each neighbour that a cell gains in a step.
const RATE: f32 = 0.2;

#[hip_device]
fn warmed(cell: f32, around: [f32; 4]) -> f32 {
    cell + RATE * (around[0] + around[1] + around[2] + around[3] - 4.0 * cell)
}

/// `old` has one more row above `next`, and one below.
#[hip_kernel(block = (64, 4))]
fn diffuse(old: Tensor<f32, 2>, mut next: TensorMut<f32, 2>) {
    let [rows, side] = next.shape();
    let (x, y) = gpu::index_2d();
    if x < side && y < rows {
        let left = if x == 0 { side - 1 } else { x - 1 };
        let right = if x + 1 == side { 0 } else { x + 1 };
        next[[y, x]] = warmed(old[[y + 1, x]], [old[[y + 1, left]], old[[y + 1, right]], old[[y, x]], old[[y + 2, x]]]);
    }
}

/// A rank's rows, between a copy of the last row of the rank above and one of the first row of the rank below.
struct Band {
    side: usize,
    rows: usize,
    old: Buffer<f32>,
    next: Buffer<f32>,
    interior: Stream,
    edges: Stream,
    /// What leaves and what arrives, where MPI takes only the host's memory.
    staging: Option<[PinnedBuffer<f32>; 2]>,
}

/// Sends the `first` row up and the `last` down, and receives the neighbours'.
fn swap_rows(world: &SimpleCommunicator, [first, last]: [&[f32]; 2], [above, below]: [&mut [f32]; 2]) {
    let up = world.process_at_rank((world.rank() + world.size() - 1) % world.size());
    let down = world.process_at_rank((world.rank() + 1) % world.size());
    send_receive_into(first, &up, below, &down);
    send_receive_into(last, &down, above, &up);
}

impl Band {
    fn cells(&self, rows: Range<usize>) -> Range<usize> {
        rows.start * self.side..rows.end * self.side
    }

    fn step(&mut self, world: &SimpleCommunicator) -> hipkern::Result<()> {
        let _step = NamedRange::new("step");
        let shape = [self.rows + 2, self.side];
        for (stream, rows) in
            [(&self.edges, 1..2), (&self.edges, self.rows..self.rows + 1), (&self.interior, 2..self.rows)]
        {
            let old = self.old.tensor(shape)?.slice(0, rows.start - 1..rows.end + 1)?;
            diffuse(stream.over((self.side, rows.len())), old, self.next.tensor_mut(shape)?.slice(0, rows)?)?;
        }
        self.exchange(world)?;
        std::mem::swap(&mut self.old, &mut self.next);
        Ok(())
    }

    /// None of this touches the interior, so none of it waits for that.
    fn exchange(&mut self, world: &SimpleCommunicator) -> hipkern::Result<()> {
        let _exchange = NamedRange::new("halo exchange");
        let side = self.side;
        let [above, first, last, below] = [0, 1, self.rows, self.rows + 1].map(|row| self.cells(row..row + 1));
        let Some([leaving, arriving]) = &mut self.staging else {
            return self.exchange_in_place(world, [first, last], [above, below]);
        };
        self.edges.copy(&self.next.view(first)?, &mut leaving.view_mut(..side)?)?;
        self.edges.copy(&self.next.view(last)?, &mut leaving.view_mut(side..)?)?;
        swap_rows(world, leaving.read()?.split_at(side).into(), arriving.write()?.split_at_mut(side).into());
        self.edges.copy(&arriving.view(..side)?, &mut self.next.view_mut(above)?)?;
        self.edges.copy(&arriving.view(side..)?, &mut self.next.view_mut(below)?)
    }

    /// Hands the device's addresses to a GPU-aware MPI.
    fn exchange_in_place(
        &mut self,
        world: &SimpleCommunicator,
        sent: [Range<usize>; 2],
        received: [Range<usize>; 2],
    ) -> hipkern::Result<()> {
        let count = self.side as i32;
        let neighbours = [world.size() - 1, 1].map(|by| (world.rank() + by) % world.size());
        for way in 0..2 {
            let from = self.next.view(sent[way].clone())?.as_ptr_on(&self.edges)?;
            let to = self.next.view_mut(received[1 - way].clone())?.as_mut_ptr_on(&self.edges)?;
            // MPI knows no streams, so the work that those two calls have ordered ahead of it must have ended.
            self.edges.synchronize()?;
            // SAFETY: both addresses have `count` floats, which nothing else uses until this call has returned.
            // They are no Rust slices, since the host may not be able to read them.
            unsafe {
                mpi::ffi::MPI_Sendrecv(
                    from.address() as *const _,
                    count,
                    mpi::ffi::RSMPI_FLOAT,
                    neighbours[way],
                    0,
                    to.address() as *mut _,
                    count,
                    mpi::ffi::RSMPI_FLOAT,
                    neighbours[1 - way],
                    0,
                    world.as_raw(),
                    mpi::ffi::RSMPI_STATUS_IGNORE,
                );
            }
        }
        Ok(())
    }
}

/// The first temperature of each cell, from -1 to 1.
fn first_row(row: usize, side: usize) -> impl Iterator<Item = f32> {
    (0..side).map(move |x| ((row / 7 * 31 + x / 5 * 17) % 23) as f32 / 11.0 - 1.0)
}

fn on_the_host(side: usize, steps: usize) -> Vec<f32> {
    let mut plate = Vec::from_iter((0..side).flat_map(|row| first_row(row, side)));
    for _ in 0..steps {
        let at = |y: usize, x: usize| plate[y % side * side + x % side];
        let cell = |y: usize, x: usize| {
            warmed(at(y, x), [at(y, x + side - 1), at(y, x + 1), at(y + side - 1, x), at(y + 1, x)])
        };
        plate = (0..side * side).map(|index| cell(index / side, index % side)).collect();
    }
    plate
}

fn run(world: &SimpleCommunicator) -> Result<(), Box<dyn Error>> {
    let (flags, numbers): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word == "--gpu-aware");
    let number = |index: usize, default: usize| {
        numbers
            .get(index)
            .map_or(Ok(default), |word| word.parse().map_err(|_| format!("`{word}` is no count of cells or steps")))
    };
    let side = number(0, 1001)?;
    let steps = number(1, 50)?;
    let ranks = world.size() as usize;
    if !(2 * ranks..=1 << 15).contains(&side) {
        return Err(format!("the side must be from {} to 32768, so that each rank has two rows", 2 * ranks).into());
    }
    let rows_of = |rank: usize| rank * side / ranks..(rank + 1) * side / ranks;
    let own = rows_of(world.rank() as usize);

    let device = Device::for_local_rank()?;
    let interior = device.stream()?;
    let start = Vec::from_iter((own.start + side - 1..=own.end + side).flat_map(|row| first_row(row % side, side)));
    let mut band = Band {
        side,
        rows: own.len(),
        old: interior.upload(&start)?,
        next: interior.upload(&start)?,
        interior,
        edges: device.stream_with(Priority::High)?,
        staging: if flags.is_empty() { Some([device.pinned(2 * side)?, device.pinned(2 * side)?]) } else { None },
    };
    diffuse::kernel().load(&device)?;
    world.barrier();
    let started = Instant::now();
    (0..steps).try_for_each(|_| band.step(world))?;
    band.edges.synchronize().and(band.interior.synchronize())?;
    let time = started.elapsed();

    let end = band.old.view(band.cells(1..band.rows + 1))?.to_vec()?;
    let root = world.process_at_rank(0);
    if world.rank() > 0 {
        root.gather_varcount_into(&end);
        return Ok(());
    }
    let mut plate = vec![f32::NAN; side * side];
    let counts = Vec::from_iter((0..ranks).map(|rank| (rows_of(rank).len() * side) as i32));
    let starts = Vec::from_iter((0..ranks).map(|rank| (rows_of(rank).start * side) as i32));
    root.gather_varcount_into_root(&end, &mut PartitionMut::new(&mut plate[..], counts, starts));

    // A Rust body rounds as the host does, so the check needs no tolerance.
    if plate != on_the_host(side, steps) {
        return Err("the plate differs from the host's".into());
    }
    let mut hasher = DefaultHasher::new();
    plate.iter().for_each(|cell| hasher.write_u32(cell.to_bits()));
    println!(
        "heat on {side} x {side} cells for {steps} steps in {time:.1?}, with {ranks} ranks; the first is on {device}"
    );
    println!("the same bits as on the host: {:016x}", hasher.finish());
    Ok(())
}

fn main() {
    let universe = mpi::initialize().expect("this is the only call");
    let world = universe.world();
    if let Err(error) = run(&world) {
        // The other ranks would wait for this one.
        eprintln!("rank {}: {error}", world.rank());
        world.abort(1);
    }
}
