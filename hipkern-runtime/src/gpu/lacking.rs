//! Twins for the standard library's methods that the device lacks. A call of one is an error in our own words.
//!
//! `rust/missing.rs` does that for any name, but rustc uses its words only where it has inferred all of the receiver's type.

use crate::rust::missing::MethodOnDevice;

macro_rules! lacking {
    ($(#[$doc:meta])* $name:ident $(<$applies:ident>)?: $($twin:ident $([$($chosen:tt)*])? ($($param:ident)*))*) => {
        $(#[$doc])*
        pub trait $name $(<const $applies: bool>)? {$(
            #[doc(hidden)]
            fn $twin<$($($chosen)*,)? $($param),*>(&self, $(_: $param),*) -> Self::Twin where Self: MethodOnDevice {
                unreachable!("no type meets the bound")
            }
        )*}
    };
}

lacking! {
    /// Those of slices.
    LackingSliceTwins:
    as_chunks_needs_hip_device[const N: usize]()
    as_mut_ptr_needs_hip_device()
    as_ptr_needs_hip_device()
    binary_search_needs_hip_device(A)
    binary_search_by_needs_hip_device(A)
    clone_from_slice_needs_hip_device(A)
    concat_needs_hip_device()
    copy_within_needs_hip_device(A B)
    ends_with_needs_hip_device(A)
    fill_with_needs_hip_device(A)
    is_sorted_needs_hip_device()
    partition_point_needs_hip_device(A)
    rchunks_needs_hip_device(A)
    select_nth_unstable_needs_hip_device(A)
    sort_needs_hip_device()
    sort_by_needs_hip_device(A)
    sort_by_key_needs_hip_device(A)
    sort_unstable_needs_hip_device()
    sort_unstable_by_needs_hip_device(A)
    sort_unstable_by_key_needs_hip_device(A)
    split_needs_hip_device(A)
    split_first_mut_needs_hip_device()
    split_last_mut_needs_hip_device()
    starts_with_needs_hip_device(A)
    swap_with_slice_needs_hip_device(A)
    to_owned_needs_hip_device()
    to_vec_needs_hip_device()
}

impl<T> LackingSliceTwins for [T] {}

lacking! {
    /// Those of iterators.
    LackingIteratorTwins<APPLIES>:
    collect_needs_hip_device[C]()
    cycle_needs_hip_device()
    fuse_needs_hip_device()
    is_empty_needs_hip_device()
    len_needs_hip_device()
    next_back_needs_hip_device()
    partition_needs_hip_device(A)
    peekable_needs_hip_device()
    rfind_needs_hip_device(A)
    rfold_needs_hip_device(A B)
    rposition_needs_hip_device(A)
    scan_needs_hip_device(A B)
    size_hint_needs_hip_device()
    try_fold_needs_hip_device(A B)
    try_for_each_needs_hip_device(A)
    unzip_needs_hip_device()
}

blanket!(LackingIteratorTwins for Iterator);

lacking! {
    /// Those of options.
    LackingOptionTwins:
    as_deref_needs_hip_device()
    get_or_insert_needs_hip_device(A)
    get_or_insert_with_needs_hip_device(A)
    insert_needs_hip_device(A)
    take_if_needs_hip_device(A)
    transpose_needs_hip_device()
}

impl<T> LackingOptionTwins for Option<T> {}
