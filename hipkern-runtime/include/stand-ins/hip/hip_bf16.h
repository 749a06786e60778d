extern "C++" {
#include <hipkern/parts/bf16.h>
}
