extern "C++" {
#include <hipkern/copies/groups.h>
}
