extern "C++" {
#include <hipkern/parts/memory.h>
}
