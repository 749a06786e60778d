// `WarpReduce` and `WarpScan`. all.h includes this.

template <class Type, int Lanes = HIPKERN_CUB_WARP, int = 0> struct WarpReduce {
    struct TempStorage { char unused; };
    hipkern::collective::warp<Lanes> team{Lanes};

    HIPKERN_FUNCTION WarpReduce(TempStorage&) {}

    template <class Combine> HIPKERN_FUNCTION Type Reduce(Type value, Combine combine, int valid = Lanes) {
        return team.reduce(value, combine, valid);
    }
    HIPKERN_FUNCTION Type Sum(Type value, int valid = Lanes) { return Reduce(value, HIPKERN_CUB::Sum(), valid); }

    template <class Combine, class Flag> HIPKERN_FUNCTION Type TailSegmentedReduce(Type value, Flag is_last, Combine combine) {
        return Reduce(value, combine, first_of(flags(is_last != 0)) + 1);
    }
    template <class Combine, class Flag> HIPKERN_FUNCTION Type HeadSegmentedReduce(Type value, Flag is_first, Combine combine) {
        return Reduce(value, combine, first_of(flags(is_first != 0) & ~1ull));
    }
    template <class Flag> HIPKERN_FUNCTION Type TailSegmentedSum(Type value, Flag is_last) {
        return TailSegmentedReduce(value, is_last, HIPKERN_CUB::Sum());
    }
    template <class Flag> HIPKERN_FUNCTION Type HeadSegmentedSum(Type value, Flag is_first) {
        return HeadSegmentedReduce(value, is_first, HIPKERN_CUB::Sum());
    }

private:
    // Those of the caller and the lanes behind it.
    HIPKERN_FUNCTION hipkern::wave::lane_bits flags(bool own) {
        return hipkern::wave::ballot(hipkern::wave::exactly(team.mask()), own) >> hipkern::wave::lane();
    }
    HIPKERN_FUNCTION int first_of(hipkern::wave::lane_bits flags) {
        return flags ? team.rank + hipkern::wave::lowest(flags) : Lanes;
    }
};

template <class Type, int Lanes = HIPKERN_CUB_WARP, int = 0> struct WarpScan {
    struct TempStorage { char unused; };
    hipkern::collective::warp<Lanes> team{Lanes};

    HIPKERN_FUNCTION WarpScan(TempStorage&) {}

    HIPKERN_FUNCTION Type Broadcast(Type value, unsigned lane) { return team.shuffle(hipkern::wave::from_lane, value, lane); }

    template <class Combine> HIPKERN_FUNCTION void Scan(Type value, Type& inclusive, Type& exclusive, Combine combine) {
        inclusive = team.scan(value, combine);
        exclusive = team.shuffle(hipkern::wave::from_below, inclusive, 1);
    }
    template <class Combine>
    HIPKERN_FUNCTION void Scan(Type value, Type& inclusive, Type& exclusive, Type first, Combine combine) {
        Scan(team.rank == 0 ? (Type)combine(first, value) : value, inclusive, exclusive, combine);
        if (team.rank == 0) exclusive = first;
    }

    template <class Combine> HIPKERN_FUNCTION void InclusiveScan(Type value, Type& out, Combine combine) {
        out = team.scan(value, combine);
    }
    template <class Combine> HIPKERN_FUNCTION void InclusiveScan(Type value, Type& out, Combine combine, Type& total) {
        out = team.scan(value, combine);
        total = Broadcast(out, Lanes - 1);
    }

    template <class Combine> HIPKERN_FUNCTION void ExclusiveScan(Type value, Type& out, Combine combine) {
        Scan(value, value, out, combine);
    }
    template <class Combine> HIPKERN_FUNCTION void ExclusiveScan(Type value, Type& out, Combine combine, Type& total) {
        Scan(value, value, out, combine);
        total = Broadcast(value, Lanes - 1);
    }
    template <class Combine, class = decltype(hipkern::standard::declval<Combine&>()(*(Type*)0, *(Type*)0))>
    HIPKERN_FUNCTION void ExclusiveScan(Type value, Type& out, Type first, Combine combine) {
        Scan(value, value, out, first, combine);
    }
    template <class Combine>
    HIPKERN_FUNCTION void ExclusiveScan(Type value, Type& out, Type first, Combine combine, Type& total) {
        ExclusiveScan(value, out, combine, total);
        out = team.rank == 0 ? first : (Type)combine(first, out);
    }

    template <class... Total> HIPKERN_FUNCTION void InclusiveSum(Type value, Type& out, Total&... total) {
        InclusiveScan(value, out, Sum(), total...);
    }
    template <class... Total> HIPKERN_FUNCTION void ExclusiveSum(Type value, Type& out, Total&... total) {
        ExclusiveScan(value, out, Type(), Sum(), total...);
    }
};
