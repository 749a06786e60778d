#define RS_BLOCK_x 8
#define RS_BLOCK_y 8
#define RS_BLOCK_z 1
#include <hipkern/rust/integers.h>
#include <hipkern/rust/memory.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>

namespace rs::user {

RS_KERNEL void RS_BOUNDS(64) transpose_kernel(const f32* __restrict__ hipkern_data_from, usize hipkern_len_from, f32* hipkern_data_to, usize hipkern_len_to, usize width, usize height, hipkern::fault_sink sink) {
    rs::slice<const f32> from = {hipkern_data_from, hipkern_len_from};
    rs::slice<f32> to = {hipkern_data_to, hipkern_len_to};
    rs::open(sink);
    rs::clear_shared<rs::array<rs::array<f32, 8>, 8>, 0>();
    rs::barrier();
    rs::array<rs::array<f32, 8>, 8>* tile = rs::shared<rs::array<rs::array<f32, 8>, 8>, 0>();
    rs::tuple<rs::tuple<usize, usize>, rs::dim3> temp = rs::tuple<rs::tuple<usize, usize>, rs::dim3>{rs::index_2d(), rs::thread_idx()};
    usize x = temp._0._0;
    usize y = temp._0._1;
    rs::dim3 thread = temp._1;
    if ((x < width) && (y < height)) {
        rs::at(rs::at(*tile, thread.y, {sink, 0}), thread.x, {sink, 1}) = rs::at(from, (y * width) + x, {sink, 2});
    }
    rs::barrier();
    rs::tuple<usize, usize> temp_2 = rs::tuple<usize, usize>{(y - thread.y) + thread.x, (x - thread.x) + thread.y};
    usize x_2 = temp_2._0;
    usize y_2 = temp_2._1;
    if ((x_2 < height) && (y_2 < width)) {
        rs::at(to, (y_2 * height) + x_2, {sink, 3}) = rs::at(rs::at(*tile, thread.x, {sink, 4}), thread.y, {sink, 5});
    }
}

RS_KERNEL void RS_BOUNDS(64) transpose_kernel_proved(const f32* __restrict__ hipkern_data_from, usize hipkern_len_from, f32* hipkern_data_to, usize hipkern_len_to, usize width, usize height, hipkern::fault_sink sink) {
    rs::slice<const f32> from = {hipkern_data_from, hipkern_len_from};
    rs::slice<f32> to = {hipkern_data_to, hipkern_len_to};
    rs::open(sink);
    rs::clear_shared<rs::array<rs::array<f32, 8>, 8>, 0>();
    rs::barrier();
    rs::array<rs::array<f32, 8>, 8>* tile = rs::shared<rs::array<rs::array<f32, 8>, 8>, 0>();
    rs::tuple<rs::tuple<usize, usize>, rs::dim3> temp = rs::tuple<rs::tuple<usize, usize>, rs::dim3>{rs::index_2d(), rs::thread_idx()};
    usize x = temp._0._0;
    usize y = temp._0._1;
    rs::dim3 thread = temp._1;
    if ((x < width) && (y < height)) {
        (*tile).items[thread.y].items[thread.x] = from.data[(y * width) + x];
    }
    rs::barrier();
    rs::tuple<usize, usize> temp_2 = rs::tuple<usize, usize>{(y - thread.y) + thread.x, (x - thread.x) + thread.y};
    usize x_2 = temp_2._0;
    usize y_2 = temp_2._1;
    if ((x_2 < height) && (y_2 < width)) {
        to.data[(y_2 * height) + x_2] = (*tile).items[thread.x].items[thread.y];
    }
}

}

