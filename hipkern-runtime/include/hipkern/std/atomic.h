// `cuda::atomic_ref` and `cuda::atomic`: relaxed operations that reach the whole system, between fences of their scope.
#ifndef HIPKERN_STD_ATOMIC_H
#define HIPKERN_STD_ATOMIC_H

#include <hipkern/parts/atomics.h>
#include <hipkern/std/cuda.h>

namespace hipkern {
namespace orders {
enum memory_order {
    memory_order_relaxed,
    memory_order_consume,
    memory_order_acquire,
    memory_order_release,
    memory_order_acq_rel,
    memory_order_seq_cst
};
}  // namespace orders
}  // namespace hipkern

namespace cuda {

using namespace hipkern::orders;
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };

HIPKERN_FALLBACK void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
    if (order == memory_order_relaxed) return;
    if (scope == thread_scope_system) __threadfence_system();
    else if (scope == thread_scope_device) __threadfence();
    else __threadfence_block();
}

}  // namespace cuda

namespace hipkern {
namespace atomic {

#if defined(HIPKERN_NVIDIA)
#define HIPKERN_EITHER(on_nvidia, elsewhere) on_nvidia
#else
#define HIPKERN_EITHER(on_nvidia, elsewhere) (hipkern::poll(), elsewhere)
#endif

// `Holder::place()` is where the value is.
template <class Holder, class Type, cuda::thread_scope Scope> class operations {
    typedef bits_of<Type> Bits;
    typedef orders::memory_order Order;
    static constexpr Order strict = orders::memory_order_seq_cst;

    HIPKERN_FUNCTION Bits* at() const { return (Bits*)static_cast<const Holder*>(this)->place(); }

    template <class Access> HIPKERN_FUNCTION Type fenced(Order order, Access access) const {
        if (order >= orders::memory_order_release) cuda::atomic_thread_fence(order, Scope);
        const Bits found = access();
        if (order != orders::memory_order_release) cuda::atomic_thread_fence(order, Scope);
        return bit_cast<Type>(found);
    }

    HIPKERN_FUNCTION Bits read() const { return HIPKERN_EITHER(*(volatile Bits*)at(), __atomic_load_n(at(), __ATOMIC_RELAXED)); }
    HIPKERN_FUNCTION Bits swap(Bits expected, Bits value) const {
        return HIPKERN_EITHER(atomicCAS_system(at(), expected, value), swap_if(at(), expected, value));
    }

    template <class Change> HIPKERN_FUNCTION Type changed(Order order, Change change) const {
        return fenced(order, [&] {
            for (Bits seen = read();;) {
                const Bits found = swap(seen, bit_cast<Bits, Type>(change(bit_cast<Type>(seen))));
                if (found == seen) return found;
                seen = found;
            }
        });
    }

public:
    typedef Type value_type;
    static constexpr bool is_always_lock_free = true;

    HIPKERN_FUNCTION Type load(Order order = strict) const { return fenced(order, [&] { return read(); }); }
    HIPKERN_FUNCTION operator Type() const { return load(); }
    HIPKERN_FUNCTION void store(Type value, Order order = strict) const {
        const Bits bits = bit_cast<Bits>(value);
        fenced(order, [&] { return HIPKERN_EITHER(*(volatile Bits*)at() = bits, __atomic_store_n(at(), bits, __ATOMIC_RELAXED)), bits; });
    }

    HIPKERN_FUNCTION bool compare_exchange_strong(Type& expected, Type value, Order order = strict,
                                                  Order failure = orders::memory_order_relaxed) const {
        const Bits wanted = bit_cast<Bits>(expected);
        const Order both = order != orders::memory_order_relaxed && failure != orders::memory_order_relaxed ? strict
                           : order < failure ? failure : order;
        expected = fenced(both, [&] { return swap(wanted, bit_cast<Bits>(value)); });
        return bit_cast<Bits>(expected) == wanted;
    }
    template <class... Orders> HIPKERN_FUNCTION bool compare_exchange_weak(Type& expected, Type value, Orders... orders) const {
        return compare_exchange_strong(expected, value, orders...);
    }

#define HIPKERN_ON_BITS(name, on_nvidia, builtin)                                                              \
    HIPKERN_FUNCTION Type name(Type value, Order order = strict) const {                                       \
        const Bits bits = bit_cast<Bits>(value);                                                               \
        return fenced(order, [&] { return HIPKERN_EITHER(on_nvidia(at(), bits), builtin(at(), bits, __ATOMIC_RELAXED)); }); \
    }
    HIPKERN_ON_BITS(exchange, atomicExch_system, __atomic_exchange_n)
    HIPKERN_ON_BITS(fetch_and, atomicAnd_system, __atomic_fetch_and)
    HIPKERN_ON_BITS(fetch_or, atomicOr_system, __atomic_fetch_or)
    HIPKERN_ON_BITS(fetch_xor, atomicXor_system, __atomic_fetch_xor)
    HIPKERN_ON_BITS(fetch_add_integer, atomicAdd_system, __atomic_fetch_add)
#undef HIPKERN_ON_BITS

    HIPKERN_FUNCTION Type fetch_add(Type value, Order order = strict) const {
        if (number<Type>::integer) return fetch_add_integer(value, order);
        return changed(order, [=](Type old) { return old + value; });
    }
    HIPKERN_FUNCTION Type fetch_sub(Type value, Order order = strict) const { return fetch_add(-value, order); }
    HIPKERN_FUNCTION Type fetch_min(Type value, Order order = strict) const {
        return changed(order, [=](Type old) { return value < old ? value : old; });
    }
    HIPKERN_FUNCTION Type fetch_max(Type value, Order order = strict) const {
        return changed(order, [=](Type old) { return old < value ? value : old; });
    }

#define HIPKERN_ASSIGNMENT(op, name) \
    HIPKERN_FUNCTION Type operator op##=(Type value) const { return name(value) op value; }
    HIPKERN_ASSIGNMENT(+, fetch_add) HIPKERN_ASSIGNMENT(-, fetch_sub)
    HIPKERN_ASSIGNMENT(&, fetch_and) HIPKERN_ASSIGNMENT(|, fetch_or) HIPKERN_ASSIGNMENT(^, fetch_xor)
#undef HIPKERN_ASSIGNMENT
    HIPKERN_FUNCTION Type operator++() const { return *this += 1; }
    HIPKERN_FUNCTION Type operator--() const { return *this -= 1; }
    HIPKERN_FUNCTION Type operator++(int) const { return fetch_add(1); }
    HIPKERN_FUNCTION Type operator--(int) const { return fetch_sub(1); }

    HIPKERN_FUNCTION void wait(Type old, Order order = strict) const {
        while (bit_cast<Bits>(load(order)) == bit_cast<Bits>(old)) {}
    }
    HIPKERN_FUNCTION void notify_one() const {}
    HIPKERN_FUNCTION void notify_all() const {}
};
#undef HIPKERN_EITHER

}  // namespace atomic
}  // namespace hipkern

namespace cuda {

template <class Type, thread_scope Scope = thread_scope_system>
struct atomic_ref : hipkern::atomic::operations<atomic_ref<Type, Scope>, Type, Scope> {
    Type* pointer;

    HIPKERN_FUNCTION explicit atomic_ref(Type& value) : pointer(&value) {}
    HIPKERN_FUNCTION Type* place() const { return pointer; }
    HIPKERN_FUNCTION Type operator=(Type value) const { return this->store(value), value; }
};

template <class Type, thread_scope Scope = thread_scope_system>
struct atomic : hipkern::atomic::operations<atomic<Type, Scope>, Type, Scope> {
    alignas(sizeof(Type)) mutable Type value;

    atomic() = default;
    atomic(const atomic&) = delete;
    HIPKERN_FUNCTION constexpr atomic(Type first) : value(first) {}
    HIPKERN_FUNCTION Type* place() const { return &value; }
    HIPKERN_FUNCTION Type operator=(Type next) { return this->store(next), next; }
};

namespace std {
using namespace hipkern::orders;
using cuda::atomic;
using cuda::atomic_ref;
using cuda::atomic_thread_fence;
}  // namespace std

}  // namespace cuda

#endif
