#include <hipkern/parts/groups.h>
