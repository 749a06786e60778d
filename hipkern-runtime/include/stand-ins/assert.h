extern "C++" {
#include <hipkern/parts/assert.h>
}
