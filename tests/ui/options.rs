use hipkern::prelude::*;

macro_rules! kernels {
    ($($name:ident($($options:tt)*);)*) => {$(
        #[hip_kernel($($options)*)]
        unsafe fn $name() {
            hip!("")
        }
    )*};
}

kernels! {
    a(blocks = 64);
    b(block = 2048);
    c(wave = 48);
    d(block = 32, block = 64);
    e(defines = ["A"]);
    f(variant("rdna3", block = 64));
    g(name = "other");
    h(instances(<f32>));
    i(file = "Cargo.toml");
    j(includes("/usr/include/stdio.h"));
}

#[hip_kernel(file = "Cargo.toml", name = "fill<{U}>")]
unsafe fn hole<T: DeviceType>(x: T);

#[hip_kernel(file = "Cargo.toml")]
fn safe_file();

#[hip_kernel(contract)]
unsafe fn contracted_cpp() {
    hip!("")
}

#[hip_kernel(contract, variant("sm_*", body = ""))]
unsafe fn contracted_variant() {}

fn main() {}
