/* The pass. It runs once per file, just after GCC's early optimisations: small functions have been
   inlined and the code is in SSA form, but loops still have the shape that the user gave them. That
   point is reached at every -O level and before anything is written for -flto, and not again in
   lto1. */

#include "plugin/gcc.h"

#include "plugin/marks/marks.h"
#include "plugin/nodes/nodes.h"
#include "plugin/marks/trace.h"
#include "plugin/pass.h"
#include "plugin/streams/streams.h"

/* All that the pass does, in order. No function is current on entry, and none may be on return. */
static void transform_file() {
  nodes_transform_file();
  marks_transform_file(/*stream_callers=*/true);
  streams_transform();
  marks_transform_file(/*stream_callers=*/false);
  trace_finish();
}

namespace {

const pass_data streamclk_pass_data = {
    SIMPLE_IPA_PASS,
    "streamclk",
    OPTGROUP_LOOP, /* Its remarks answer to -fopt-info-loop. */
    TV_PLUGIN_RUN,
    0, /* properties required */
    0, /* properties provided */
    0, /* properties destroyed */
    0, /* things to do before */
    0, /* things to do after */
};

struct streamclk_pass : simple_ipa_opt_pass {
  explicit streamclk_pass(gcc::context *context)
      : simple_ipa_opt_pass(streamclk_pass_data, context) {
  }

  bool gate(function *) final {
    return compiling_c_family() && !seen_error();
  }

  unsigned execute(function *) final {
    transform_file();
    return 0;
  }
};

} // namespace

void pass_register(const char *plugin) {
  register_pass_info placement = {new streamclk_pass(g), "opt_local_passes", 1,
                                  PASS_POS_INSERT_AFTER};
  register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &placement);
}
