/* GCC's headers, in an order that compiles, and all that differs between GCC 11 and 16.
   Every plugin file includes this first, and no other header of GCC's. */

#ifndef STREAMCLK_PLUGIN_GCC_H
#define STREAMCLK_PLUGIN_GCC_H

/* Before GCC's headers, which forbid the name calloc. */
#include <isl/ctx.h>

#include <dlfcn.h>

/* GCC has an enum of this name, which the plugin has no use for; passes/ has a type. */
#define ir_type gcc_ir_type

#define INCLUDE_MEMORY
#include "gcc-plugin.h"
#include "bversion.h"

/* Trees and the target. */
#include "backend.h"
#include "target.h"
#include "rtl.h"
#include "tree.h"
#include "memmodel.h"
#include "tm_p.h"
#include "stringpool.h"
#include "attribs.h"
#include "fold-const.h"
#include "stor-layout.h"
#include "varasm.h"
#include "calls.h"
#include "builtins.h"
#include "real.h"
#include "convert.h"
#include "tree-iterator.h"
#include "tree-nested.h"
#include "langhooks.h"

/* The C front end. It must come before the diagnostics, whose format checking it extends. */
#include "c-family/c-common.h"
#include "c-family/c-pragma.h"
#include "c-tree.h"
#include "cpplib.h"
#include "incpath.h"

/* GIMPLE, SSA and loops. */
#include "gimple.h"
#include "cfghooks.h"
#include "tree-pass.h"
#include "ssa.h"
#include "cgraph.h"
#include "context.h"
#include "pass_manager.h"
#include "cfganal.h"
#include "cfgloop.h"
#include "cfgloopmanip.h"
#include "gimple-iterator.h"
#include "gimple-walk.h"
#include "gimple-fold.h"
#include "gimple-predict.h"
#include "gimplify.h"
#include "gimplify-me.h"
#include "internal-fn.h"
#include "vec-perm-indices.h"
#include "tree-vector-builder.h"
#include "alias.h"
#include "except.h"
#include "tree-cfg.h"
#include "tree-cfgcleanup.h"
#include "tree-dfa.h"
#include "tree-eh.h"
#include "tree-inline.h"
#include "tree-into-ssa.h"
#include "tree-ssa.h"
#include "tree-ssa-loop.h"
#include "tree-ssa-loop-manip.h"
#include "tree-ssa-loop-niter.h"
#include "tree-chrec.h"
#include "tree-scalar-evolution.h"

/* Diagnostics, dumps and options. */
#include "diagnostic.h"
#include "gcc-rich-location.h"
#include "substring-locations.h"
#include "dumpfile.h"
#include "tree-pretty-print.h"
#include "gimple-pretty-print.h"
#include "print-tree.h"
#include "opts.h"
#include "file-prefix-map.h"
#include "output.h"
#include "timevar.h"
#include "toplev.h"

#undef ir_type

/* ---- Differences between versions of GCC */

#define GCC_MAJOR (BUILDING_GCC_VERSION / 1000)

/* GCC 11 takes a select apart if its comparison has lanes of another width, and may then turn a
   true lane into -1 where 1 was chosen. */
constexpr bool gcc_selects_across_widths = GCC_MAJOR >= 12;

/* From optabs-tree.h, which needs a header that not every distribution installs. */
enum optab_subtype : unsigned;
bool target_supports_op_p(tree type, tree_code code, optab_subtype = optab_subtype());
bool supportable_convert_operation(tree_code code, tree to, tree from, tree_code *used);

/* A load of the lanes that MASK selects from a vector of TYPE at ADDRESS. The others are zero. */
inline gcall *build_masked_load(tree address, tree alignment, tree mask,
                                [[maybe_unused]] tree type) {
#if GCC_MAJOR >= 15
  return gimple_build_call_internal(IFN_MASK_LOAD, 4, address, alignment, mask,
                                    build_zero_cst(type));
#else
  return gimple_build_call_internal(IFN_MASK_LOAD, 3, address, alignment, mask);
#endif
}

/* Where the macro of an expansion was used. */
inline location_t macro_expansion_point(const line_map_macro *expansion) {
#if GCC_MAJOR >= 14
  return expansion->get_expansion_point_location();
#else
  return MACRO_MAP_EXPANSION_POINT_LOCATION(expansion);
#endif
}

/* Tells the C front end that TYPE depends on a run-time size. Before GCC 13 it looks for itself. */
inline void mark_variably_modified([[maybe_unused]] tree type) {
#if GCC_MAJOR >= 13
  C_TYPE_VARIABLY_MODIFIED(type) = 1;
#endif
}

/* One VALUE of an array's initialiser usually stands for one item. Since GCC 15 it may be a run of
   bytes, from #embed or a long list. These give the count of its items, and one of them. */
inline int64_t items_in_run([[maybe_unused]] tree value) {
#if GCC_MAJOR >= 15
  if (TREE_CODE(value) == RAW_DATA_CST)
    return RAW_DATA_LENGTH(value);
#endif
  return 1;
}

inline tree item_of_run(tree value, [[maybe_unused]] int64_t index) {
#if GCC_MAJOR >= 15
  if (TREE_CODE(value) == RAW_DATA_CST)
    return build_int_cst(TREE_TYPE(value), RAW_DATA_UCHAR_ELT(value, index));
#endif
  return value;
}

/* ---- Which compiler the plugin runs in

   It is also loaded into cc1plus, f951 and lto1, which lack the symbols of the C front end. The
   build makes those references weak, so they are null there: ask before using one. */

/* Whether the plugin runs in the C compiler, rather than in that of another language or in lto1. */
inline bool compiling_c() {
  return lang_GNU_C();
}

/* Whether it runs in the C or the C++ compiler, which share the preprocessor and the pragmas. */
inline bool compiling_c_family() {
  return lang_GNU_C() || lang_GNU_CXX();
}

#endif
