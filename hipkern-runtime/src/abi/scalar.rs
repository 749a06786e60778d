//! The numbers and `bool`.

macro_rules! scalars {
    ($($variant:ident $rust:literal $hip:literal $size:literal;)*) => {
        /// A number or `bool`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Scalar {
            $(#[doc = concat!("`", $rust, "`.")] $variant,)*
        }

        impl Scalar {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in Rust, which translated code has too.
            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$variant => $rust,)* }
            }

            /// Its name in HIP.
            pub(crate) fn hip_name(self) -> &'static str {
                match self { $(Self::$variant => $hip,)* }
            }

            pub(crate) fn size(self) -> usize {
                match self { $(Self::$variant => $size,)* }
            }
        }
    };
}

// Never `long`: it has 32 bits on Windows.
scalars! {
    Bool "bool" "bool" 1;
    I8 "i8" "signed char" 1;
    U8 "u8" "unsigned char" 1;
    I16 "i16" "short" 2;
    U16 "u16" "unsigned short" 2;
    I32 "i32" "int" 4;
    U32 "u32" "unsigned" 4;
    I64 "i64" "long long" 8;
    U64 "u64" "unsigned long long" 8;
    I128 "i128" "hipkern::i128" 16;
    U128 "u128" "hipkern::u128" 16;
    Isize "isize" "hipkern::isize" 8;
    Usize "usize" "hipkern::usize" 8;
    F16 "f16" "__half" 2;
    Bf16 "bf16" "__hip_bfloat16" 2;
    F32 "f32" "float" 4;
    F64 "f64" "double" 8;
}

impl Scalar {
    /// The integer for an enum with these discriminants.
    pub fn for_enum(numbers: &[i128]) -> Self {
        let fits = |bits: u32| numbers.iter().all(|number| matches!(number >> (bits - 1), 0 | -1));
        [(32, Self::I32), (64, Self::I64)].into_iter().find(|(bits, _)| fits(*bits)).map_or(Self::I128, |(_, of)| of)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128 | Self::Isize)
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::U128 | Self::Usize)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    pub(crate) fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16)
    }
}
