#define BIAS (SCALE + 1)
