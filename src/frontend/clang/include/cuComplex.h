#ifndef ACCSIM_CUCOMPLEX_H
#define ACCSIM_CUCOMPLEX_H

typedef struct float2 { float x, y; } float2, cuFloatComplex, cuComplex;
typedef struct double2 { double x, y; } double2, cuDoubleComplex;

static inline cuFloatComplex make_cuFloatComplex(float x, float y) { cuFloatComplex z = {x, y}; return z; }
static inline cuFloatComplex make_cuComplex(float x, float y) { return make_cuFloatComplex(x, y); }
static inline cuDoubleComplex make_cuDoubleComplex(double x, double y) { cuDoubleComplex z = {x, y}; return z; }
static inline float cuCrealf(cuFloatComplex z) { return z.x; }
static inline float cuCimagf(cuFloatComplex z) { return z.y; }
static inline double cuCreal(cuDoubleComplex z) { return z.x; }
static inline double cuCimag(cuDoubleComplex z) { return z.y; }

#endif
