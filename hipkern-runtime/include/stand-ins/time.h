#include <hipkern/parts/clocks.h>
