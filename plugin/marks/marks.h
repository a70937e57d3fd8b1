/* Marked loops: the pragmas and the attribute, and their part of the pass. */

#ifndef STREAMCLK_PLUGIN_MARKS_MARKS_H
#define STREAMCLK_PLUGIN_MARKS_MARKS_H

/* Adds the marks to C and C++. PLUGIN is the name that GCC knows us by. */
void marks_register(const char *plugin);

/* Hands each marked region of the file to the pipeline, and splices in what comes back. Functions
   that call kernels are STREAM_CALLERS, and must come before those calls are fused. The others come
   after, since kernels may call them. */
void marks_transform_file(bool stream_callers);

#endif
