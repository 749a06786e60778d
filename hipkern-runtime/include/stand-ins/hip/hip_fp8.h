extern "C++" {
#include <hipkern/parts/fp8.h>
}
