// Rust's library imports this DLL, which Wine 8 does not have.
#include <windows.h>

#include <bcrypt.h>

__declspec(dllexport) BOOL ProcessPrng(BYTE* bytes, SIZE_T count) {
    return BCRYPT_SUCCESS(BCryptGenRandom(NULL, bytes, count, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
}
