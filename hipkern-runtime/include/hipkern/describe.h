// Describes a variable's type in words of data, which the host reads out of the code: see abi/declared.rs.
//
// C++ cannot list a struct's fields. So the host gives a vocabulary: the patterns of the numbers and
// vectors that Rust has, and every name in the source that may be a field's. Each is tried in turn.
#ifndef HIPKERN_DESCRIBE_H
#define HIPKERN_DESCRIBE_H

#include <hipkern/signature.h>

// No trait tells `__constant__` from `__device__`, so here it shows as an alignment. A cubin says it itself.
#define HIPKERN_CONSTANT_MARK 4096
#if defined(HIPKERN_AMD)
#undef __constant__
#define __constant__ __attribute__((constant, aligned(HIPKERN_CONSTANT_MARK)))
#elif defined(HIPKERN_CPU)
#undef __constant__
#define __constant__ __attribute__((aligned(HIPKERN_CONSTANT_MARK)))
#endif

namespace hipkern {
namespace describe {

typedef unsigned long long word;

// With a size of 1 it only counts.
template <int Size> struct text {
    word words[Size];
    int used;

    HIPKERN_DEVICE constexpr void put(word next) {
        if (used < Size) words[used] = next;
        used++;
    }
};

// Mirrors `Shape` in abi/declared.rs.
enum shape : word { plain, pointer, array, anything, too_deep };

// Types can point to themselves, so only so many pointers are followed.
constexpr int most_pointers = 3;

template <class Type, class = void> struct is_complete : like::number<0> {};
template <class Type> struct is_complete<Type, decltype(void(sizeof(Type) + sizeof(Type*)))> : like::number<1> {};

template <class Words, int Pointers, class Type, bool = is_complete<Type>::value && Pointers <= most_pointers> struct node;

// What a pointer or an array leads to.
template <class Words, int Pointers, class Type> struct inside {
    template <class Text> HIPKERN_DEVICE static constexpr void to(Text& out) { out.put(plain); }
};
template <class Words, int Pointers, class Type> struct inside<Words, Pointers, Type*> {
    template <class Text> HIPKERN_DEVICE static constexpr void to(Text& out) {
        out.put(pointer);
        node<Words, Pointers + 1, typename like::bare<Type>::type>::to(out);
    }
};
template <class Words, int Pointers, class Type, usize Count> struct inside<Words, Pointers, Type[Count]> {
    template <class Text> HIPKERN_DEVICE static constexpr void to(Text& out) {
        out.put(array);
        out.put(Count);
        node<Words, Pointers, typename like::bare<Type>::type>::to(out);
    }
};
template <class Words, int Pointers, template <class, usize> class Array, class Type, usize Count>
struct inside<Words, Pointers, Array<Type, Count>> : inside<Words, Pointers, Type[Count]> {};

struct no_field {
    template <class Words, int Pointers, class Text> HIPKERN_DEVICE static constexpr void to(Text&) {}
};
template <int Name, usize Offset, class Type> struct field {
    template <class Words, int Pointers, class Text> HIPKERN_DEVICE static constexpr void to(Text& out) {
        out.put(Name + 1);
        out.put(Offset);
        node<Words, Pointers, typename like::bare<Type>::type>::to(out);
    }
};

// `type` is `void` if `Member` points to a field. A method has no size.
template <bool> struct when {};
template <> struct when<true> { typedef void type; };
template <class Member> struct if_field {};
template <class Type, class Owner> struct if_field<Type Owner::*> : when<is_complete<Type>::value != 0> {};

// Declares `hipkern_field_##number`, which tries the name `name` on a struct.
#define HIPKERN_FIELD_NAME(number, name)                                                                             \
    template <class hipkern_type, class = void> struct hipkern_field_##number : hipkern::describe::no_field {};       \
    template <class hipkern_type>                                                                                    \
    struct hipkern_field_##number<hipkern_type, hipkern::describe::hipkern_if_field<decltype(&hipkern_type::name)>> \
        : hipkern::describe::field<number, HIPKERN_OFFSET_OF(hipkern_type, name), decltype(hipkern_type::name)> {};
template <class Member> using hipkern_if_field = typename if_field<Member>::type;

template <template <class, class> class... Names> struct names {
    template <class Words, int Pointers, class Type, class Text>
    HIPKERN_DEVICE static constexpr void to(Text& out, like::number<1>) {
        const int all[] = {0, (Names<Type, void>::template to<Words, Pointers>(out), 0)...};
        (void)all;
    }
    template <class Words, int Pointers, class Type, class Text>
    HIPKERN_DEVICE static constexpr void to(Text&, like::number<0>) {}
};

template <class Type, class... Patterns> HIPKERN_DEVICE constexpr word fitting(like::list<Patterns...>) {
    const bool fits[] = {!like::compare<Patterns, Type>::value...};
    word bits = 0;
    for (usize index = 0; index < sizeof...(Patterns); index++) bits |= word(fits[index]) << index;
    return bits;
}

// Stands for a template's parameter.
template <int Index> struct hipkern_hole { float hipkern_unused; };

// Stands for a kernel, where none is wanted.
HIPKERN_DEVICE void hipkern_nothing();

// What only `hipkern bind` asks for. Mirrors `Details` in abi/declared.rs.
template <bool Wanted, class Type> struct details {
    template <class Text> HIPKERN_DEVICE static constexpr void to(Text&) {}
};
template <class Type> struct points_to_const : like::number<0> {};
template <class Type> struct points_to_const<Type*> : like::same<Type, const Type> {};
template <class Type> HIPKERN_DEVICE constexpr const char* name_of() { return __PRETTY_FUNCTION__; }
template <class Type> struct details<true, Type> {
    template <class Text> HIPKERN_DEVICE static constexpr void to(Text& out) {
        out.put(alignof(Type));
        out.put(points_to_const<Type>::value);
        out.put(__is_trivially_copyable(Type) && (__is_standard_layout(Type) || __is_aggregate(Type)));
        if (__is_class(Type) || __is_union(Type))
            for (const char* next = name_of<Type>(); *next; next++) out.put((unsigned char)*next);
        out.put(0);
    }
};

template <class Leaves, class Names, bool Detailed> struct vocabulary {
    static constexpr bool is_detailed = Detailed;
    typedef Leaves leaves;
    typedef Names names;
};

// The patterns that fit it, its size, any details, its shape, and its fields up to a 0.
template <class Words, int Pointers, class Type, bool> struct node {
    template <class Text> HIPKERN_DEVICE static constexpr void to(Text& out) {
        out.put(fitting<Type>(typename Words::leaves()));
        out.put(sizeof(Type));
        details<Words::is_detailed, Type>::to(out);
        inside<Words, Pointers, Type>::to(out);
        Words::names::template to<Words, Pointers, Type>(out, like::number<(__is_class(Type) || __is_union(Type))>());
        out.put(0);
    }
};
template <class Words, int Pointers, class Type> struct node<Words, Pointers, Type, false> {
    template <class Text> HIPKERN_DEVICE static constexpr void to(Text& out) {
        out.put(0);
        out.put(0);
        out.put(like::same<Type, void>::value ? anything : Pointers > most_pointers ? too_deep : plain);
        out.put(0);
    }
};

// Whether no kernel can write it, and its type.
template <int Size, class Words, class Type, usize Align> HIPKERN_DEVICE constexpr text<Size> write() {
    text<Size> out = {};
    out.put(like::same<Type, const Type>::value || (Align == HIPKERN_CONSTANT_MARK && alignof(Type) != Align));
    node<Words, 0, typename like::bare<Type>::type>::to(out);
    return out;
}

template <class Words, class Type, usize Align> struct variable {
    static constexpr int size = write<1, Words, Type, Align>().used;
    HIPKERN_DEVICE static constexpr text<size> hipkern_text() { return write<size, Words, Type, Align>(); }
};

// The type of each parameter.
template <class Words, class Kernel> struct signature;
template <class Words, class... Types> struct signature<Words, void (*)(Types...)> {
    template <int Size> HIPKERN_DEVICE static constexpr text<Size> write() {
        text<Size> out = {};
        out.put(sizeof...(Types));
        const int all[] = {0, (node<Words, 0, typename like::bare<Types>::type>::to(out), 0)...};
        return (void)all, out;
    }
    HIPKERN_DEVICE static constexpr auto hipkern_text() { return write<write<1>().used>(); }
};

}  // namespace describe
}  // namespace hipkern

#endif
