extern "C++" {
#include <hipkern/wmma/all.h>
}
