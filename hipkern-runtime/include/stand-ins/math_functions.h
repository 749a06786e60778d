// The prelude has what device code can use of this header.
