#include <hipkern/parts/assert.h>
