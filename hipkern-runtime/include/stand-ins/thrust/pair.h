#include <hipkern/std/thrust.h>
