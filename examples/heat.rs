//! Lets hot and cold spots spread over a plate whose edges wrap around, and draws it before and after.
//!
//! `cargo run --example heat [SIDE] [PICTURE.png]`

mod common;

use std::error::Error;
use std::fs::File;
use std::path::{Path, PathBuf};

use hipkern::prelude::*;

const TILE: usize = 16;
/// The share of its difference from each neighbour that a cell gains in a step. Over 0.25 is unstable.
const RATE: f32 = 0.2;

/// One step of the five-point stencil.
///
/// # Safety
///
/// Both buffers hold `side * side` cells, and `side` is from 1 to 2^15.
#[hip_kernel(block = (TILE, TILE), defines(TILE = TILE))]
unsafe fn diffuse(side: u32, rate: f32, old: &[f32], next: &mut [f32]) {
    hip!(
        r#"
        // The block's cells, with a border of their neighbours.
        constexpr unsigned SPAN = TILE + 2;
        __shared__ float tile[SPAN][SPAN];
        unsigned left = blockIdx.x * TILE, top = blockIdx.y * TILE;
        for (unsigned i = threadIdx.y * TILE + threadIdx.x; i < SPAN * SPAN; i += TILE * TILE) {
            unsigned x = (left + i % SPAN + side - 1) % side, y = (top + i / SPAN + side - 1) % side;
            tile[i / SPAN][i % SPAN] = old[y * side + x];
        }
        __syncthreads();

        unsigned x = left + threadIdx.x, y = top + threadIdx.y, u = threadIdx.x + 1, v = threadIdx.y + 1;
        float around = tile[v][u - 1] + tile[v][u + 1] + tile[v - 1][u] + tile[v + 1][u];
        if (x < side && y < side) next[y * side + x] = tile[v][u] + rate * (around - 4 * tile[v][u]);
        "#
    )
}

/// Random discs, at temperatures from -1 to 1.
fn spots(side: usize) -> Vec<f32> {
    let mut plate = vec![0.0; side * side];
    for _ in 0..40 {
        let (x, y, heat) = (fastrand::usize(..side), fastrand::usize(..side), common::random());
        let radius = 1 + fastrand::usize(side / 32..=side / 9);
        let distance = |a: usize, b: usize| a.abs_diff(b).min(side - a.abs_diff(b));
        for (i, cell) in plate.iter_mut().enumerate() {
            if distance(i % side, x).pow(2) + distance(i / side, y).pow(2) < radius.pow(2) {
                *cell = heat;
            }
        }
    }
    plate
}

/// The same physics in f64, as flows across the edges between cells.
fn reference(start: &[f32], side: usize, steps: usize) -> Vec<f64> {
    let mut plate: Vec<f64> = start.iter().map(|&heat| heat.into()).collect();
    for _ in 0..steps {
        let old = plate.clone();
        for cell in 0..old.len() {
            for other in [cell - cell % side + (cell + 1) % side, (cell + side) % old.len()] {
                let flow = f64::from(RATE) * (old[cell] - old[other]);
                plate[cell] -= flow;
                plate[other] += flow;
            }
        }
    }
    plate
}

/// Draws two plates side by side: blue for cold, orange for hot.
fn draw(path: &Path, side: usize, before: &[f32], after: &[f32]) -> Result<(), Box<dyn Error>> {
    let shade = |level: u8| {
        let heat = f32::from(level) / 127.0 - 1.0;
        let full = if heat < 0.0 { [20.0, 90.0, 190.0] } else { [220.0, 70.0, 10.0] };
        full.map(|channel| (245.0 + (channel - 245.0) * heat.abs()) as u8)
    };
    let levels = |row: &[f32]| row.iter().map(|heat| (127.0 * (heat + 1.0)).round() as u8).collect::<Vec<_>>();
    let gap = vec![255; 8];
    let rows = before.chunks(side).zip(after.chunks(side));
    let pixels: Vec<u8> = rows.flat_map(|(left, right)| [levels(left), gap.clone(), levels(right)].concat()).collect();

    let file = File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    let mut encoder = png::Encoder::new(file, (2 * side + gap.len()) as u32, side as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..255).flat_map(shade).chain([255; 3]).collect::<Vec<_>>());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    Ok(writer.finish()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let side = common::size(120, 1..=1 << 15);
    let path = std::env::args_os().nth(2).map_or_else(|| "heat.png".into(), PathBuf::from);
    let steps = side.div_ceil(2);
    let start = spots(side);

    let device = Device::best()?;
    let stream = device.stream()?;
    let mut old = stream.upload(&start)?;
    let mut next = stream.zeros(start.len())?;
    let profile = stream.profile(|stream| {
        for _ in 0..steps {
            // SAFETY: both buffers hold `side * side` cells, and `size` has checked the range.
            unsafe { diffuse(stream.over((side, side)), side as u32, RATE, &old, &mut next)? };
            std::mem::swap(&mut old, &mut next);
        }
        Ok(())
    })?;
    let end = old.to_vec()?;

    let error = common::check(&end, &reference(&start, side, steps), 1e-4);
    draw(&path, side, &start, &end)?;
    println!("heat on {side} x {side} cells for {steps} steps, on {device}");
    println!("  within {error:.1e} of the host; the picture is {}\n{profile}", path.display());
    Ok(())
}
