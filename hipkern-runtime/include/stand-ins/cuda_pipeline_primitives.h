#include <hipkern/parts/memory.h>
