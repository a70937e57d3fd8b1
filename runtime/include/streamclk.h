/* Streams, kernels, graphs and nodes for C. The words and most of the calls below mean something
   only to the streamclk plugin; the manual describes them. A name that ends in _ is not for
   programs. */

#ifndef STREAMCLK_H
#define STREAMCLK_H

#ifdef __cplusplus
#error "<streamclk.h> is for C: put streams in a C file, and call its functions from C++"
#elif defined __STREAMCLK__ || defined SCLK_BUILDING_RUNTIME
#elif defined __clang__ || defined __INTELLISENSE__
#define SCLK_IN_EDITOR_
#else
#error "<streamclk.h> needs its plugin: compile with gcc -fplugin=streamclk.so"
#pragma GCC diagnostic ignored "-Wattributes" /* Dozens of warnings would bury that error. */
#endif

#include <streamclk/base.h>
#include <streamclk/byname.h>

#include <streamclk/abi.h>

#ifndef SCLK_BUILDING_RUNTIME

/* ---- Declaration words */

#define sclk_kernel __attribute__((streamclk("kernel")))
#define sclk_memstream __attribute__((streamclk("memstream")))
#define sclk_stream __attribute__((streamclk("stream")))
#define sclk_out __attribute__((streamclk("out")))
#define sclk_inout __attribute__((streamclk("inout")))
#define sclk_mout __attribute__((streamclk("mout")))
#define sclk_reduce __attribute__((streamclk("reduce")))
#define sclk_accumulate(op) __attribute__((streamclk("accumulate", #op)))
#define SCLK_ANY sclk_any_()

#define sclk_block __attribute__((streamclk("block")))
#define sclk_export __attribute__((streamclk("export")))
#define sclk_preds(...) __attribute__((streamclk("preds", ##__VA_ARGS__)))
#define sclk_graph(...) __attribute__((streamclk("kernel"), streamclk("graph", ##__VA_ARGS__)))

/* ---- Calls that the plugin carries out. It checks their arguments itself. */

#ifndef SCLK_IN_EDITOR_
#define SCLK_INTRINSIC_(result, name) __attribute__((streamclk("intrinsic"))) result name(int, ...)
#elif defined __clang__
#define SCLK_INTRINSIC_(result, name) result name(...) __attribute__((__overloadable__))
#else
#define SCLK_INTRINSIC_(result, name) result name()
#endif

SCLK_INTRINSIC_(int, sclk_any_);
SCLK_INTRINSIC_(void *, sclk_alloc);
SCLK_INTRINSIC_(void, sclk_reshape);
SCLK_INTRINSIC_(size_t, sclk_dim);
SCLK_INTRINSIC_(size_t, sclk_inner_dim_);
SCLK_INTRINSIC_(size_t, sclk_count);

SCLK_INTRINSIC_(void *, sclk_view);
SCLK_INTRINSIC_(void *, sclk_strided);
SCLK_INTRINSIC_(void *, sclk_slice);
SCLK_INTRINSIC_(void *, sclk_soa);
SCLK_INTRINSIC_(void *, sclk_bounded);

SCLK_INTRINSIC_(size_t, sclk_index);
SCLK_INTRINSIC_(void *, sclk_at);
SCLK_INTRINSIC_(double, sclk_random);
SCLK_INTRINSIC_(void, sclk_push);

SCLK_INTRINSIC_(void, sclk_copy);
SCLK_INTRINSIC_(void, sclk_domain);
SCLK_INTRINSIC_(void, sclk_group);
SCLK_INTRINSIC_(void, sclk_stencil);
SCLK_INTRINSIC_(void, sclk_group_ext);
SCLK_INTRINSIC_(void, sclk_stencil_ext);
SCLK_INTRINSIC_(void, sclk_flatten);
SCLK_INTRINSIC_(void, sclk_take_skip);
SCLK_INTRINSIC_(void, sclk_replicate);
SCLK_INTRINSIC_(void, sclk_repeat);
SCLK_INTRINSIC_(void, sclk_cat);
SCLK_INTRINSIC_(void, sclk_interleave);
SCLK_INTRINSIC_(void, sclk_scatter);
SCLK_INTRINSIC_(void, sclk_gather);

#include <streamclk/inline.h>

#endif

#include <streamclk/node.h>

#ifdef SCLK_IN_EDITOR_
#include <streamclk/editor.h>
#endif

#endif
