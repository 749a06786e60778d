extern "C++" {
#include <hipkern/parts/f16.h>
}
