/* Lets the plain form of a kernel call use threads. The library does not link to libgomp, so the
   call's site hands it the function that starts a team. */

#include "plugin/gcc.h"

#include "plugin/streams/runs.h"

static bool calls(const gimple *statement, const char *name) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), name);
}

static gcall *call_with_team(const gimple *plain) {
  static tree functions[2];
  bool is_shared = calls(plain, "sclk_shared_call_");
  tree &function = functions[is_shared];
  if (!function)
    function = build_fn_decl(is_shared ? "sclk_shared_call_on_threads_" : "sclk_call_on_threads_",
                             build_function_type_list(void_type_node, const_ptr_type_node,
                                                      const_ptr_type_node, const_ptr_type_node,
                                                      const_ptr_type_node, NULL_TREE));
  TREE_NOTHROW(function) = TREE_NOTHROW(gimple_call_fndecl(plain));
  tree team = build_fold_addr_expr(builtin_decl_explicit(BUILT_IN_GOMP_PARALLEL));
  gcall *call = gimple_build_call(function, 4, gimple_call_arg(plain, 0), gimple_call_arg(plain, 1),
                                  gimple_call_arg(plain, 2), team);
  gimple_set_location(call, gimple_location(plain));
  gimple_move_vops(call, const_cast<gimple *>(plain));
  return call;
}

void give_site_a_team(tree site) {
  function *fn = DECL_STRUCT_FUNCTION(site);
  if (!fn || !fn->cfg || !gimple_in_ssa_p(fn))
    return;
  push_cfun(fn);
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (calls(gsi_stmt(at), "sclk_call_") || calls(gsi_stmt(at), "sclk_shared_call_"))
        gsi_replace(&at, call_with_team(gsi_stmt(at)), true);
  cgraph_edge::rebuild_edges();
  pop_cfun();
}
