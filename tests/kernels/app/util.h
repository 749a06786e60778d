#pragma once

#define CHECK(call) do { if (call != cudaSuccess) throw std::runtime_error(#call); } while (0)
#define BOTH __host__ __device__
#define PASTE(name, number) name##_##number

template <class T> struct Span {
    T* data;
    int count;

    BOTH int size() const { return count; }
    BOTH T& operator[](int i) const { return data[i]; }
    /*<*/std::vector<T> download() const {
        std::vector<T> all(count);
        CHECK(cudaMemcpy(all.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return all;
    }/*>*/
};

/*<*/template <class T> std::ostream& operator<<(std::ostream& out, Span<T> span) { return out << span.size(); }/*>*/

// To lose any of these would change the result, and be no error.
template <class T> BOTH int offset(T) { return 1; }
BOTH inline int offset(unsigned) { return 7; }
template <class T> struct Extra { static constexpr int value = 10; };
template <> struct Extra<unsigned> { static constexpr int value = 20; };

__device__ inline int bias_500() { return 500; }
