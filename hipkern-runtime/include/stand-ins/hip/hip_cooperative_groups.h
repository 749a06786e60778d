extern "C++" {
#include <hipkern/parts/groups.h>
}
