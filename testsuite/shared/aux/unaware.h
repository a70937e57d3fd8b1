#ifndef UNAWARE_H
#define UNAWARE_H

#include <streamclk.h>

sclk_kernel void halve(sclk_stream double x, sclk_out double r);
double halve_and_add(sclk_stream double t[]);

#endif
