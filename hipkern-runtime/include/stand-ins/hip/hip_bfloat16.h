extern "C++" {
#include <hipkern/parts/legacy_bf16.h>
}
