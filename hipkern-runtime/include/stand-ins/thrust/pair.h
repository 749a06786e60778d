extern "C++" {
#include <hipkern/std/thrust.h>
}
