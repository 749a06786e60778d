// The numbers of cuFFT and hipFFT, which kernels prepare for those.
#ifndef HIPKERN_PARTS_FFT_H
#define HIPKERN_PARTS_FFT_H

typedef float cufftReal, hipfftReal;
typedef double cufftDoubleReal, hipfftDoubleReal;
typedef float2 cufftComplex, hipfftComplex;
typedef double2 cufftDoubleComplex, hipfftDoubleComplex;

#endif
