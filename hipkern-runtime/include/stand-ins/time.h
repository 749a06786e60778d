extern "C++" {
#include <hipkern/parts/clocks.h>
}
