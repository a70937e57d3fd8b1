/* Clocked nodes. Programs include <streamclk.h> instead. */

#ifndef STREAMCLK_NODE_H
#define STREAMCLK_NODE_H

/* ---- What compiled code and the runtime library agree on */

/* A compiled node. The plan starts with the version of its format. */
typedef struct sclk_node_info {
  const __INT64_TYPE__ *plan;
  const void *const *functions;
  const char *name;
} sclk_node_info;

/* ARGUMENTS has the address of each plain value, and of each port or sclk_array. */
void sclk_node_reset_(const sclk_site *site, const sclk_node_info *node, void *state);
int sclk_node_run_(const sclk_site *site, const sclk_node_info *node, void *state,
                   void *const *arguments);
int sclk_node_flush_(const sclk_site *site, const sclk_node_info *node, void *state,
                     void *const *arguments);
void sclk_node_call_(const sclk_site *site, const sclk_node_info *node, void *const *arguments,
                     sclk_team_ *team);

#ifndef SCLK_BUILDING_RUNTIME

/* ---- Declaration words and types */

#define sclk_node __attribute__((streamclk("node")))
#define sclk_clock(word) __attribute__((streamclk("clock", sclk_pin_(word))))
#define sclk_signature(text) __attribute__((streamclk("signature", text)))

#define sclk_state(node) __typeof__(*sclk_state_of_(node))
#define sclk_port(...)                                                                             \
  struct {                                                                                         \
    __typeof__(__VA_ARGS__) *data;                                                                 \
    size_t count;                                                                                  \
  }

/* ---- Calls that the plugin carries out */

SCLK_INTRINSIC_(int, sclk_when);
SCLK_INTRINSIC_(int, sclk_merge);
SCLK_INTRINSIC_(int, sclk_buffer);
SCLK_INTRINSIC_(int, sclk_fby);
SCLK_INTRINSIC_(int, sclk_delay);
SCLK_INTRINSIC_(void *, sclk_window);
SCLK_INTRINSIC_(int, sclk_ungroup);

SCLK_INTRINSIC_(int, sclk_pin_);
SCLK_INTRINSIC_(void *, sclk_state_of_);
SCLK_INTRINSIC_(void, sclk_reset);
SCLK_INTRINSIC_(int, sclk_run);
SCLK_INTRINSIC_(int, sclk_flush);

#endif

#endif
