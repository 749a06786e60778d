// Each vendor's names for the other's texture and surface handles. The CPU has no textures.
#ifndef HIPKERN_PARTS_TEXTURES_H
#define HIPKERN_PARTS_TEXTURES_H

#if defined(HIPKERN_AMD)
typedef hipTextureObject_t cudaTextureObject_t, CUtexObject;
typedef hipSurfaceObject_t cudaSurfaceObject_t, CUsurfObject;
#elif defined(HIPKERN_NVIDIA)
typedef cudaTextureObject_t hipTextureObject_t, CUtexObject;
typedef cudaSurfaceObject_t hipSurfaceObject_t, CUsurfObject;
#endif

#endif
