//! A Rust body, as the macro hands it to the runtime.
//!
//! Its names are resolved, and its types are not: wherever one matters it has a [`Hole`], which rustc
//! fills in. A [`Syntax`] means something only to the macro, which prints the tree for rustc.

#![expect(missing_docs, reason = "a node is named for the Rust that it stands for")]

use crate::wire::Wire;

/// The number of something that rustc finds out.
pub type Hole = u32;
/// The number of some tokens that the macro keeps.
pub type Syntax = u32;
/// An index into [`Body::places`].
pub type At = u32;
/// An index into [`Body::variables`].
pub type Variable = u32;
/// The number of a loop or a labelled block.
pub type Label = u32;

/// Declares types that can be written as bytes.
macro_rules! nodes {
    () => {};
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* $field:ident: $ty:ty,)* } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name { $($(#[$doc])* pub $field: $ty,)* }

        crate::implement_wire!(struct $name { $($field),* });
        nodes!($($rest)*);
    };
    (
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$doc:meta])* $variant:ident $({ $($field:ident: $ty:ty),* $(,)? })?,)* }
        $($rest:tt)*
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name { $($(#[$doc])* $variant $({ $($field: $ty),* })?,)* }

        const _: () = {
            #[derive(Clone, Copy)]
            enum Tag { $($variant,)* }

            impl Wire for $name {
                fn put(&self, out: &mut Vec<u8>) {
                    match self {
                        $(Self::$variant $({ $($field),* })? => {
                            (Tag::$variant as u32).put(out);
                            $($($field.put(out);)*)?
                        })*
                    }
                }

                fn take(input: &mut &[u8]) -> Option<Self> {
                    // A function for each keeps the frames of this recursion small.
                    let read: fn(&mut &[u8]) -> Option<Self> = match [$(Tag::$variant),*].get(u32::take(input)? as usize)? {
                        $(Tag::$variant => |_input| Some(Self::$variant $({ $($field: Wire::take(_input)?),* })?),)*
                    };
                    read(input)
                }
            }
        };
        nodes!($($rest)*);
    };
}

nodes! {
    pub struct Body {
        params: Vec<Pattern>,
        block: Block,
        variables: Vec<Declaration>,
        closures: Vec<Closure>,
        places: Vec<Place>,
        files: Vec<String>,
    }

    pub struct Place {
        file: u32,
        line: u32,
        column: u32,
    }

    pub struct Declaration {
        name: String,
        syntax: Syntax,
        /// Whether it can be assigned to after its `let`.
        is_mutable: bool,
        ty: Hole,
    }

    pub struct Closure {
        /// Each may have its type written out, as may the result.
        params: Vec<(Pattern, (Option<Syntax>, Hole))>,
        result: (Option<Syntax>, Hole),
        body: Expr,
        is_move: bool,
        /// The variables from outside that it may name.
        captures: Vec<Variable>,
    }

    pub struct Block {
        statements: Vec<Statement>,
        tail: Option<Box<Expr>>,
    }

    pub enum Statement {
        /// `let name: ty = value;`. The variable's type is the value's.
        Declare { at: At, variable: Variable, ty: Option<Syntax>, value: Option<Expr> },
        /// Any other `let`.
        Let { at: At, pattern: Pattern, ty: Option<(Syntax, Hole)>, value: Expr, otherwise: Option<Expr> },
        Run { expr: Expr },
    }

    pub struct Expr {
        at: At,
        kind: Kind,
    }

    /// A literal or an expression that is a statement in C++ gets its type from what it stands in.
    pub enum Kind {
        Literal { value: Literal, syntax: Syntax },
        /// Gives one of those its type, where nothing else does.
        Typed { inner: Box<Expr>, ty: Hole },
        /// What rustc evaluates: a path, `const { .. }`, or a cast of a literal.
        Constant { syntax: Syntax, hole: Hole },
        /// A path in lower case, which is a function or a constant.
        Named { path: Syntax, hole: Hole },
        /// An index into [`Body::closures`].
        Closure { index: u32 },
        /// A call of a value.
        Apply { callee: Box<Expr>, arguments: Vec<Expr> },
        Variable { variable: Variable, syntax: Syntax },
        /// One of several variables of one name. Under `macro_rules!`, only rustc can tell which.
        Namesake { syntax: Syntax, hole: Hole },
        Field { base: Box<Expr>, name: String, syntax: Syntax },
        Index { base: Box<Expr>, index: Box<Expr>, brackets: At, hole: Hole },
        Deref { reference: Box<Expr> },
        Borrow { is_mutable: bool, place: Box<Expr> },
        Operation { operator: Operator, syntax: Syntax, operands: Vec<Expr>, hole: Hole },
        /// `&&` or `||`.
        Lazy { is_and: bool, left: Box<Expr>, right: Box<Expr> },
        Cast { operand: Box<Expr>, ty: Syntax, hole: Hole },
        Call { path: Syntax, arguments: Vec<Expr>, hole: Hole },
        /// In a function with type parameters, `is_concrete` says whether the receiver is none of them.
        Method {
            receiver: Box<Expr>,
            name: Syntax,
            turbofish: Syntax,
            arguments: Vec<Expr>,
            hole: Hole,
            is_concrete: Option<Hole>,
        },
        Make { form: Form, parts: Vec<Expr>, ty: Hole },
        Try { operand: Box<Expr> },

        /// `rereads` counts how often the value names the target, unless that is a variable.
        Assign { target: Target, equals: Syntax, value: Box<Expr>, rereads: u32 },
        /// `+=` and its like. `is_built_in` is there if it could matter which side is evaluated first.
        Update {
            operator: Operator,
            syntax: Syntax,
            place: Box<Expr>,
            value: Box<Expr>,
            hole: Hole,
            is_built_in: Option<Hole>,
        },
        Block { label: Option<Label>, block: Block },
        If { condition: Vec<Condition>, then: Block, otherwise: Option<Box<Expr>> },
        Match { value: Box<Expr>, arms: Vec<Arm> },
        Loop { label: Label, unroll: Unroll, head: Head, body: Block },
        Break { label: Label, value: Option<Box<Expr>> },
        Continue { label: Label },
        Return { value: Option<Box<Expr>> },
        /// A macro of the standard library. `probe` is a call of it that shows that it is no other.
        Macro { probe: Syntax, meaning: Box<Expr> },
        Assert { condition: Box<Expr>, is_debug: bool, message: Syntax },
        Panic { message: Syntax },
        Print { pieces: Vec<Piece>, arguments: Vec<(Expr, Hole)> },
    }

    pub enum Literal {
        /// In decimal, with its sign.
        Number { text: String },
        Bool { value: bool },
    }

    #[derive(Copy)]
    pub enum Operator {
        Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge, Neg, Not,
    }

    pub enum Form {
        Tuple,
        Array,
        Repeat { count: Syntax },
        Range { has_start: bool, limits: Syntax },
        /// A part beyond the `fields` is the base, after `..`. With `function`, it may be a call instead.
        Struct { path: Constructor, fields: Vec<(String, Syntax)>, function: Option<Hole> },
    }

    /// The path of a struct or of a variant.
    pub struct Constructor {
        syntax: Syntax,
        /// The variant's name, where that is certain. A name that stands alone could be an alias.
        variant: Option<String>,
    }

    /// What `=` assigns to.
    pub enum Target {
        Ignored,
        Tuple { parts: Vec<Target> },
        Place { place: Box<Expr> },
    }

    /// One of those that `&&` joins, where a `let` is among them.
    pub enum Condition {
        Test { expr: Expr },
        Let { pattern: Pattern, value: Expr },
    }

    pub struct Arm {
        pattern: Pattern,
        guard: Option<Expr>,
        body: Expr,
    }

    pub enum Head {
        Forever,
        While { condition: Vec<Condition> },
        For { pattern: Box<Pattern>, source: Box<Expr>, hole: Hole },
    }

    #[derive(Copy)]
    pub enum Unroll {
        Unstated,
        Wholly,
        By { count: u32 },
    }

    /// Part of a format.
    pub enum Piece {
        Text { text: String },
        Argument { index: u32, style: Style },
    }

    /// What follows the colon. `align` and `kind` are each one character, or none.
    pub struct Style {
        fill: String,
        align: String,
        kind: String,
        has_sign: bool,
        is_alternate: bool,
        has_zeros: bool,
        width: u32,
        precision: Option<u32>,
    }

    /// All but the first three look through references.
    pub enum Pattern {
        Any,
        /// `modifiers` are its `ref` and `mut`. The variable's type says whether it borrows.
        Bind { variable: Variable, modifiers: Syntax, rest: Box<Pattern> },
        Reference { is_mutable: bool, inner: Box<Pattern> },
        Struct { path: Constructor, fields: Vec<((String, Syntax), Pattern)> },
        /// A tuple, or with a path a struct or a variant that is like one.
        Tuple { path: Option<Constructor>, parts: Parts },
        Slice { parts: Parts },
        Or { cases: Vec<Pattern> },
        /// A literal, a constant or a range.
        Compare { syntax: Syntax, bounds: Vec<(Operator, Bound)> },
    }

    pub struct Parts {
        all: Vec<Pattern>,
        /// The index of the one that stands for `..`.
        rest: Option<u32>,
    }

    pub enum Bound {
        Literal { value: Literal },
        Constant { syntax: Syntax, hole: Hole },
    }
}

impl Kind {
    /// Whether C++ has it only as a statement.
    pub fn is_statement(&self) -> bool {
        matches!(
            self,
            Self::Assign { .. }
                | Self::Update { .. }
                | Self::Block { .. }
                | Self::If { .. }
                | Self::Match { .. }
                | Self::Loop { .. }
                | Self::Break { .. }
                | Self::Continue { .. }
                | Self::Return { .. }
                | Self::Macro { .. }
                | Self::Assert { .. }
                | Self::Panic { .. }
                | Self::Print { .. }
        )
    }
}

impl Operator {
    /// Each, with its symbol in Rust.
    pub const ALL: [(Self, &str); 18] = [
        (Self::Add, "+"),
        (Self::Sub, "-"),
        (Self::Mul, "*"),
        (Self::Div, "/"),
        (Self::Rem, "%"),
        (Self::BitAnd, "&"),
        (Self::BitOr, "|"),
        (Self::BitXor, "^"),
        (Self::Shl, "<<"),
        (Self::Shr, ">>"),
        (Self::Eq, "=="),
        (Self::Ne, "!="),
        (Self::Lt, "<"),
        (Self::Le, "<="),
        (Self::Gt, ">"),
        (Self::Ge, ">="),
        (Self::Neg, "-"),
        (Self::Not, "!"),
    ];

    /// Its symbol in Rust.
    pub fn symbol(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether it gives a `bool` for any operands.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// The number by which the runtime's trait knows it, or its form with `=`.
    pub const fn code(self, assigns: bool) -> u32 {
        2 * self as u32 + assigns as u32
    }
}
