use hipkern::prelude::*;

#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(C)]
struct Point(f32);

impl Point {
    fn sqrt(self) -> f32 {
        self.0
    }
}

trait Magnitude {
    fn abs(self) -> u32;
}

impl Magnitude for u32 {
    fn abs(self) -> u32 {
        7
    }
}

fn on_the_host() {}

#[hip_kernel]
fn unmarked_function() {
    on_the_host();
}

#[hip_kernel]
fn unmarked_method(point: Point, x: &mut [f32]) {
    x[0] = point.sqrt();
}

#[hip_kernel]
fn own_trait_with_a_known_name(x: &mut [u32]) {
    x[0] = x[0].abs();
}

#[hip_kernel]
fn unmarked_operator(point: Point) {
    assert!(point == point);
}

struct Plain(f32);

impl Point {
    fn origin() -> Self {
        Self(0.0)
    }

    fn norm(self) -> f32 {
        self.0
    }
}

#[hip_kernel]
fn own_unmarked_method(point: Point, x: &mut [f32]) {
    x[0] = point.norm();
}

#[hip_kernel]
fn unmarked_associated_function(x: &mut [f32]) {
    x[0] = Point::origin().0;
}

#[hip_kernel]
fn method_of_the_host(x: &mut [u32]) {
    x.sort_by(|a, b| b.cmp(a));
}

#[hip_kernel]
fn adapter_of_the_host(x: &mut [u32]) {
    x[0] = x.iter().peekable().map(|x| x.pow(2)).sum();
}

#[hip_kernel]
fn collected(x: &mut [u32]) {
    x[0] = x.iter().copied().collect::<Vec<u32>>()[0];
}

#[hip_kernel]
fn unmarked_tuple_struct(x: &mut [f32]) {
    x[0] = Plain(1.0).0;
}

#[hip_kernel]
fn unmarked_method_through_a_reference(point: &Point, x: &mut [f32]) {
    x[0] = point.norm();
}

#[hip_kernel]
fn unmarked_path(points: &[Point], x: &mut [f32]) {
    x[0] = points.iter().copied().map(Point::norm).sum();
}

fn main() {}
