//! What stands in for glam's functions. A matrix is an array of its columns. A result may be longer than its struct.

use std::array::from_fn;

use crate::{Float, Number};

/// A matrix, and then a translation.
type Affine<T, const N: usize> = ([[T; N]; N], [T; N]);

stand_ins! {
    fn two[T: Copy](x: T, y: T) -> [T; 2] { [x, y] }
    fn three[T: Copy](x: T, y: T, z: T) -> [T; 3] { [x, y, z] }
    fn four[T: Copy](x: T, y: T, z: T, w: T) -> [T; 4] { [x, y, z, w] }
    fn splat[T: Number, const N: usize](x: T) -> [T; N] { [x; N] }
    fn same[T: Number, const N: usize](a: [T; N]) -> [T; N] { a }
    fn extend[T: Number, const N: usize, const M: usize](a: [T; N], last: T) -> [T; M] {
        from_fn(|at| a.get(at).copied().unwrap_or(last))
    }

    // Of a NaN and a number, glam gives the second.
    fn lesser[T: Number](a: T, b: T) -> T { if a < b { a } else { b } }
    fn greater[T: Number](a: T, b: T) -> T { if a > b { a } else { b } }
    fn least[T: Number, const N: usize](a: [T; N], b: [T; N]) -> [T; N] { from_fn(|at| lesser(a[at], b[at])) }
    fn greatest[T: Number, const N: usize](a: [T; N], b: [T; N]) -> [T; N] { from_fn(|at| greater(a[at], b[at])) }
    fn clamp[T: Number, const N: usize](a: [T; N], low: [T; N], high: [T; N]) -> [T; N] { least(greatest(a, low), high) }
    fn min_element[T: Number, const N: usize](a: [T; N]) -> T { (1..N).fold(a[0], |all, at| lesser(all, a[at])) }
    fn max_element[T: Number, const N: usize](a: [T; N]) -> T { (1..N).fold(a[0], |all, at| greater(all, a[at])) }
    fn element_sum[T: Number, const N: usize](a: [T; N]) -> T { (1..N).fold(a[0], |all, at| all + a[at]) }
    fn abs[T: Number, const N: usize](a: [T; N]) -> [T; N] { a.map(|x| if x <= T::ZERO { T::ZERO - x } else { x }) }
    fn scaled[T: Number, const N: usize](a: [T; N], by: T) -> [T; N] { a.map(|x| x * by) }
    fn dot[T: Number, const N: usize](a: [T; N], b: [T; N]) -> T { (1..N).fold(a[0] * b[0], |all, at| all + a[at] * b[at]) }
    fn length_squared[T: Number, const N: usize](a: [T; N]) -> T { dot(a, a) }
    fn distance_squared[T: Number, const N: usize](a: [T; N], b: [T; N]) -> T {
        length_squared::<T, N>(from_fn(|at| a[at] - b[at]))
    }
    fn cross[T: Number](a: [T; 3], b: [T; 3]) -> [T; 3] {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    fn length[T: Float, const N: usize](a: [T; N]) -> T { dot(a, a).sqrt() }
    fn length_recip[T: Float, const N: usize](a: [T; N]) -> T { length(a).recip() }
    fn distance[T: Float, const N: usize](a: [T; N], b: [T; N]) -> T { distance_squared(a, b).sqrt() }
    fn normalize[T: Float, const N: usize](a: [T; N]) -> [T; N] { scaled(a, length_recip(a)) }
    fn normalize_or_zero[T: Float, const N: usize](a: [T; N]) -> [T; N] {
        let share = length_recip(a);
        if T::ZERO < share && share < T::INFINITY { scaled(a, share) } else { [T::ZERO; N] }
    }
    fn lerp[T: Float, const N: usize](a: [T; N], b: [T; N], share: T) -> [T; N] {
        from_fn(|at| a[at] * (T::ONE - share) + b[at] * share)
    }
    fn reflect[T: Float, const N: usize](a: [T; N], normal: [T; N]) -> [T; N] {
        let twice = T::of(2.0) * dot(a, normal);
        from_fn(|at| a[at] - twice * normal[at])
    }
    fn mul_add[T: Float, const N: usize](a: [T; N], b: [T; N], c: [T; N]) -> [T; N] {
        from_fn(|at| a[at].mul_add(b[at], c[at]))
    }
    fn powf[T: Float, const N: usize](a: [T; N], power: T) -> [T; N] { a.map(|x| x.powf(power)) }
    fn is_finite[T: Float, const N: usize](a: [T; N]) -> bool { a.into_iter().all(T::is_finite) }
    fn signum[T: Float, const N: usize](a: [T; N]) -> [T; N] { a.map(T::signum) }
    fn floor[T: Float, const N: usize](a: [T; N]) -> [T; N] { a.map(T::floor) }
    fn ceil[T: Float, const N: usize](a: [T; N]) -> [T; N] { a.map(T::ceil) }
    fn round[T: Float, const N: usize](a: [T; N]) -> [T; N] { a.map(T::round) }
    fn fract[T: Float, const N: usize](a: [T; N]) -> [T; N] { a.map(T::fract) }
    fn recip[T: Float, const N: usize](a: [T; N]) -> [T; N] { a.map(T::recip) }
    fn sqrt[T: Float, const N: usize](a: [T; N]) -> [T; N] { a.map(T::sqrt) }
    fn exp[T: Float, const N: usize](a: [T; N]) -> [T; N] { a.map(T::exp) }

    fn conjugate[T: Float](q: [T; 4]) -> [T; 4] { [-q[0], -q[1], -q[2], q[3]] }
    fn from_axis_angle[T: Float](axis: [T; 3], angle: T) -> [T; 4] {
        let (sine, cosine) = (angle * T::of(0.5)).sin_cos();
        extend(scaled(axis, sine), cosine)
    }
    fn compose[T: Float](p: [T; 4], q: [T; 4]) -> [T; 4] {
        let u = [p[0], p[1], p[2]];
        let v = [q[0], q[1], q[2]];
        let across = cross(u, v);
        extend::<T, 3, 4>(from_fn(|at| p[3] * v[at] + q[3] * u[at] + across[at]), p[3] * q[3] - dot(u, v))
    }
    fn rotate[T: Float](q: [T; 4], v: [T; 3]) -> [T; 3] {
        let u = [q[0], q[1], q[2]];
        let across = cross(u, v);
        let weights = [q[3] * q[3] - dot(u, u), dot(v, u) * T::of(2.0), q[3] * T::of(2.0)];
        apply([v, u, across], weights)
    }

    fn transpose[T: Float, const N: usize](m: [[T; N]; N]) -> [[T; N]; N] { from_fn(|row| m.map(|column| column[row])) }
    fn apply[T: Float, const N: usize](m: [[T; N]; N], v: [T; N]) -> [T; N] { transpose(m).map(|row| dot(row, v)) }
    fn multiply[T: Float, const N: usize](a: [[T; N]; N], b: [[T; N]; N]) -> [[T; N]; N] { b.map(|column| apply(a, column)) }
    fn column[T: Float, const N: usize](m: [[T; N]; N], index: usize) -> [T; N] { m[index] }
    fn row[T: Float, const N: usize](m: [[T; N]; N], index: usize) -> [T; N] { transpose(m)[index] }
    fn area[T: Float](m: [[T; 2]; 2]) -> T { m[0][0] * m[1][1] - m[0][1] * m[1][0] }
    fn volume[T: Float](m: [[T; 3]; 3]) -> T { dot(m[2], cross(m[0], m[1])) }
    fn inverse_in_plane[T: Float](m: [[T; 2]; 2]) -> [[T; 2]; 2] {
        let share = area(m).recip();
        [[m[1][1], -m[0][1]], [-m[1][0], m[0][0]]].map(|column| scaled(column, share))
    }
    fn inverse_in_space[T: Float](m: [[T; 3]; 3]) -> [[T; 3]; 3] {
        let share = volume(m).recip();
        transpose(from_fn(|at| scaled(cross(m[(at + 1) % 3], m[(at + 2) % 3]), share)))
    }
    fn transform_point[T: Float](m: [[T; 4]; 4], v: [T; 3]) -> [T; 4] { apply(m, extend(v, T::ONE)) }
    fn transform_vector[T: Float](m: [[T; 4]; 4], v: [T; 3]) -> [T; 4] {
        transpose(m).map(|row| dot([row[0], row[1], row[2]], v))
    }
    fn project_point[T: Float](m: [[T; 4]; 4], v: [T; 3]) -> [T; 4] {
        let point = transform_point(m, v);
        point.map(|x| x / point[3])
    }

    fn map_vector[T: Float, const N: usize](map: Affine<T, N>, v: [T; N]) -> [T; N] { apply(map.0, v) }
    fn map_point[T: Float, const N: usize](map: Affine<T, N>, v: [T; N]) -> [T; N] {
        let turned = apply(map.0, v);
        from_fn(|at| turned[at] + map.1[at])
    }
    fn chain[T: Float, const N: usize](later: Affine<T, N>, first: Affine<T, N>) -> Affine<T, N> {
        (multiply(later.0, first.0), map_point(later, first.1))
    }
    fn undo[T: Float, const N: usize](inverse: [[T; N]; N], shift: [T; N]) -> Affine<T, N> {
        (inverse, apply(inverse, shift).map(|x| -x))
    }
    fn undo_in_plane[T: Float](map: Affine<T, 2>) -> Affine<T, 2> { undo(inverse_in_plane(map.0), map.1) }
    fn undo_in_space[T: Float](map: Affine<T, 3>) -> Affine<T, 3> { undo(inverse_in_space(map.0), map.1) }
}
