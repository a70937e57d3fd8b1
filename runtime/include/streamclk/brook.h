/* Brook's own spelling. Its words are common ones, so include this after every other header;
   <streamclk/brook-end.h> removes them again. */

#include <streamclk.h>

#ifndef STREAMCLK_BROOK_H
#define STREAMCLK_BROOK_H

#define kernel sclk_kernel
#define stream sclk_stream
#define memstream sclk_memstream
#define out sclk_out
#define mout sclk_mout
#define reduce sclk_reduce

#define push(element) sclk_push(element)
#define alloc_memstream(...) sclk_alloc(__VA_ARGS__)
#define reshape(...) sclk_reshape(__VA_ARGS__)
#define dim(array, dimension) sclk_inner_dim_(array, dimension)

#define streamDomain sclk_domain
#define streamGroup sclk_group
#define streamStencil sclk_stencil
#define streamGroupExt sclk_group_ext
#define streamStencilExt sclk_stencil_ext
#define streamFlatten sclk_flatten
#define streamStride sclk_take_skip
#define streamReplicate sclk_replicate
#define streamRepeat sclk_repeat
#define streamCat sclk_cat
#define streamMerge sclk_interleave
#define streamScatterOp sclk_scatter
#define streamGatherOp sclk_gather
#define StreamCat sclk_cat
#define StreamMerge sclk_interleave
#define StreamScatterOp sclk_scatter
#define StreamGatherOp sclk_gather
#define streamGlobalAlloc sclk_global_alloc
#define streamGlobalFree sclk_global_free

#define STREAM_BOUNDS_HALO SCLK_HALO
#define STREAM_BOUNDS_PERIODIC SCLK_PERIODIC
#define STREAM_BOUNDS_CLAMP SCLK_CONSTANT
#define STREAM_GROUP_HALO SCLK_HALO
#define STREAM_GROUP_PERIODIC SCLK_PERIODIC
#define STREAM_GROUP_CLAMP SCLK_CONSTANT

#endif
