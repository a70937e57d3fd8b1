/* What the target is like: its vector units and caches, and how a program asks for them. Nothing
   outside this file depends on the kind of CPU. */

#include "plugin/emit/emitter.h"

#include "plugin/arguments.h"

/* The `host` of a vector unit that is chosen at run time. */
struct optional_unit {
  isa_unit argument;
  const char *attribute;
  const char *features[5]; /* for __builtin_cpu_supports, up to a null */
};

static const ir_isa no_vectors = {"scalar", 0, 0, 0, nullptr, 0};

#ifdef TARGET_AVX2

static const bool is_x86 = true;

static const optional_unit optional_avx512 = {
    ISA_UNIT_AVX512,
    "avx512f,avx512vl,avx512bw,avx512dq,prefer-vector-width=512",
    {"avx512f", "avx512vl", "avx512bw", "avx512dq"}};
static const optional_unit optional_avx2 = {ISA_UNIT_AVX2, "avx2", {"avx2"}};

static const ir_isa wider_units[] = {{"AVX-512", 64, 32, 8, &optional_avx512, 0},
                                     {"AVX2", 32, 16, 32, &optional_avx2, 0}};

static bool has_all(tree parent, HOST_WIDE_INT features) {
  tree node = parent ? DECL_FUNCTION_SPECIFIC_TARGET(parent) : NULL_TREE;
  const cl_target_option *target = TREE_TARGET_OPTION(node ? node : target_option_default_node);
  return (target->x_ix86_isa_flags & features) == features;
}

static const ir_isa *own_unit(tree parent) {
  static const ir_isa avx512 = {"AVX-512", 64, 32, 8, nullptr, 0};
  static const ir_isa avx2 = {"AVX2", 32, 16, 32, nullptr, 0};
  static const ir_isa sse2 = {"SSE2", 16, 16, 0, nullptr, 32};
  /* With the x87 unit, scalars and vectors would round differently. */
  if (!TARGET_64BIT || !TARGET_SSE_MATH || !has_all(parent, OPTION_MASK_ISA_SSE2))
    return &no_vectors;
  if (has_all(parent, OPTION_MASK_ISA_AVX512F | OPTION_MASK_ISA_AVX512VL |
                          OPTION_MASK_ISA_AVX512BW | OPTION_MASK_ISA_AVX512DQ))
    return &avx512;
  return has_all(parent, OPTION_MASK_ISA_AVX2) ? &avx2 : &sse2;
}

/* -march=native passes an -mno option for each unit that the CPU lacks. */
static bool is_wanted(isa_unit unit) {
  HOST_WIDE_INT feature = unit == ISA_UNIT_AVX2 ? OPTION_MASK_ISA_AVX2 : OPTION_MASK_ISA_AVX512F;
  const cl_target_option *target = TREE_TARGET_OPTION(target_option_default_node);
  bool is_turned_off = target->x_ix86_isa_flags_explicit & ~target->x_ix86_isa_flags & feature;
  return (arguments.isa_units & unit) && (arguments.isa_is_given || !is_turned_off);
}

static void add_wider_units(ir_machine *machine, const ir_isa *own) {
  for (const ir_isa &unit : wider_units)
    if (unit.vector_bytes > own->vector_bytes &&
        is_wanted(((const optional_unit *)unit.host)->argument))
      machine->isas[machine->isa_count++] = &unit;
}

static bool prefers_shorter_vectors(const ir_isa *own) {
  return own->vector_bytes == 64 &&
         (prefer_vector_width_type == PVW_AVX256 || prefer_vector_width_type == PVW_AVX128);
}

bool has_fused_multiply_add(tree parent) {
  return has_all(parent, OPTION_MASK_ISA_FMA) || has_all(parent, OPTION_MASK_ISA_FMA4) ||
         has_all(parent, OPTION_MASK_ISA_AVX512F);
}

#else

static const bool is_x86 = false;

static const ir_isa *own_unit(tree) {
#ifdef GCC_AARCH64_H
  static const ir_isa unit = {"NEON", 16, 32, 0, nullptr, 0};
#else
  static const ir_isa unit = {"128-bit SIMD", 16, 16, 0, nullptr, 0};
#endif
  tree vector = build_vector_type(double_type_node, 2);
  if (!VECTOR_MODE_P(TYPE_MODE(vector)) || !target_supports_op_p(vector, MULT_EXPR))
    return &no_vectors;
  return &unit;
}

static void add_wider_units(ir_machine *, const ir_isa *) {
}

static bool prefers_shorter_vectors(const ir_isa *) {
  return false;
}

bool has_fused_multiply_add(tree) {
  return true;
}

#endif

/* GCC's figure in KiB if that is plausible. It gives the last level's size for the second's on
   some CPUs, and a small one where it does not know. */
static int64_t cache_bytes(int figure, int least, int most, int usual) {
  return INT64_C(1024) * (figure >= least && figure <= most ? figure : usual);
}

ir_machine emit_machine(tree parent) {
  ir_machine machine = {};
  const ir_isa *own = own_unit(parent);
  if (own->vector_bytes > 0 && (!compiling_c_family() || flag_hosted))
    add_wider_units(&machine, own);
  machine.isas[machine.isa_count++] = own;
  machine.gcc_holds_back = prefers_shorter_vectors(own);
  machine.line_bytes = MAX(param_l1_cache_line_size, 64);
  machine.l1_bytes = cache_bytes(param_l1_cache_size, 16, 128, 32);
  machine.l2_bytes = cache_bytes(param_l2_cache_size, 256, 2048, 1024);
  machine.exact_loads =
      (flag_sanitize & (SANITIZE_ADDRESS | SANITIZE_HWADDRESS | SANITIZE_THREAD)) != 0;
  machine.page_bytes = is_x86 && !machine.exact_loads ? 4096 : 0;
  /* Above the last level of most CPUs, which GCC does not know. */
  machine.bypass_bytes = is_x86 && !machine.exact_loads ? INT64_C(48) << 20 : 0;
  return machine;
}

const char *loop_alignment() {
  return is_x86 ? "32" : nullptr;
}

const char *isa_attribute(const ir_isa *isa) {
  return isa && isa->host ? ((const optional_unit *)isa->host)->attribute : nullptr;
}

/* The target's own built-in function of that name, or null. */
static tree target_builtin(const char *name) {
  tree identifier = get_identifier(name);
  for (unsigned code = 0;; code++) {
    tree decl = targetm.builtin_decl(code, true);
    if (decl == error_mark_node)
      return NULL_TREE;
    if (decl && DECL_NAME(decl) == identifier)
      return decl;
  }
}

static tree put_supports(emitter *out, const char *feature) {
  tree name = build_string_literal(strlen(feature) + 1, feature);
  tree test = targetm.fold_builtin(target_builtin("__builtin_cpu_supports"), 1, &name, false);
  tree result = new_local(TREE_TYPE(test), nullptr);
  gimplify_assign(result, test, &out->body);
  return put_comparison(out, NE_EXPR, result, zero_of(TREE_TYPE(test)));
}

/* Every such CPU has SSE2. If that is denied, this runs before libgcc's constructor. */
static void put_cpu_detection(emitter *out) {
  tree ready = new_label(out);
  tree early = put_operation(out, BIT_NOT_EXPR, boolean_type_node, put_supports(out, "sse2"));
  put_jump_unless(out, early, ready);
  put(out, gimple_build_predict(PRED_COLD_LABEL, NOT_TAKEN));
  put_call(out, gimple_build_call(target_builtin("__builtin_cpu_init"), 0), void_type_node);
  put_label(out, ready);
}

tree put_cpu_has(emitter *out, const ir_isa *isa, bool may_call) {
  if (!isa_attribute(isa))
    return boolean_true_node;
  if (may_call)
    put_cpu_detection(out);
  tree all = boolean_true_node;
  for (const char *const *each = ((const optional_unit *)isa->host)->features; *each; each++)
    all = put_operation(out, BIT_AND_EXPR, boolean_type_node, put_supports(out, *each), all);
  return all;
}

static vec<tree, va_gc> *asm_operand(const char *constraint, tree value) {
  tree name = build_tree_list(NULL_TREE, build_string((int)strlen(constraint) + 1, constraint));
  vec<tree, va_gc> *operands = nullptr;
  vec_safe_push(operands, build_tree_list(name, value));
  return operands;
}

/* The same value, in a register of that constraint, with its origin hidden from the optimisers. */
static tree put_hidden(emitter *out, tree value, const char *constraint) {
  tree hidden = new_local(TREE_TYPE(value), nullptr);
  put(out, gimple_build_asm_vec("", asm_operand("0", value), asm_operand(constraint, hidden),
                                nullptr, nullptr));
  return put_single(out, hidden);
}

/* Most tunings would repeat the load in each instruction that uses it, as if that were free. A long
   vector often straddles two cache lines, and then it is not. */
tree put_in_register(emitter *out, tree loaded) {
  bool is_long = tree_to_uhwi(TYPE_SIZE(TREE_TYPE(loaded))) > SHORTEST_VECTOR_BITS;
  return is_x86 && is_long ? put_hidden(out, loaded, "=v") : loaded;
}

tree put_hidden_mask(emitter *out, tree mask) {
  if (!is_x86)
    return mask;
  return put_view(out, TREE_TYPE(mask), put_hidden(out, put_mask_bits(out, mask), "=Yk"));
}

/* GCC's general form merges into an undefined register, which then stays live for nothing. */
tree put_zeroing_load(emitter *out, tree type, tree address, tree mask) {
  if (!is_x86 || !is_bit_mask(TREE_TYPE(mask)))
    return NULL_TREE;
  static const char *const lanes[] = {"qi", "hi", "si", "di"};
  tree decl = target_builtin(arena_format(out->memory, "__builtin_ia32_loaddqu%s%d_mask",
                                          lanes[exact_log2(element_precision(type) / 8)],
                                          (int)tree_to_uhwi(TYPE_SIZE(type))));
  if (!decl)
    return NULL_TREE;
  tree parameters = TYPE_ARG_TYPES(TREE_TYPE(decl));
  tree numbers = TREE_TYPE(TREE_TYPE(decl));
  tree bits_type = TREE_VALUE(TREE_CHAIN(TREE_CHAIN(parameters)));
  /* GCC 11 and 12 take this for a blend with memory. Given a constant mask they may read the whole
     vector, so they must not see the mask's value. */
  tree bits = put_hidden(out, put_cast(out, bits_type, put_mask_bits(out, mask)), "=Yk");
  gcall *call = gimple_build_call(decl, 3, address, zero_of(numbers), bits);
  return put_view(out, type, put_call(out, call, numbers));
}

tree put_byte_signs(emitter *out, tree vector) {
  if (!is_x86)
    return NULL_TREE;
  int bytes = (int)tree_to_uhwi(TYPE_SIZE_UNIT(TREE_TYPE(vector)));
  tree decl = bytes > 32 ? NULL_TREE
                         : target_builtin(bytes == 32 ? "__builtin_ia32_pmovmskb256"
                                                      : "__builtin_ia32_pmovmskb128");
  if (!decl)
    return NULL_TREE;
  vector = put_view(out, TREE_VALUE(TYPE_ARG_TYPES(TREE_TYPE(decl))), vector);
  return put_call(out, gimple_build_call(decl, 1, vector), integer_type_node);
}

/* ---- Threads */

bool has_atomic_words() {
  return POINTER_SIZE == 64 || is_x86;
}

static gasm *volatile_asm(const char *text, vec<tree, va_gc> *inputs, vec<tree, va_gc> *outputs) {
  vec<tree, va_gc> *clobbers = nullptr;
  vec_safe_push(clobbers, build_tree_list(NULL_TREE, build_string(sizeof "memory", "memory")));
  gasm *statement = gimple_build_asm_vec(text, inputs, outputs, clobbers, nullptr);
  gimple_asm_set_volatile(statement, true);
  return statement;
}

void put_uncached_store(emitter *out, tree place, tree vector) {
  put(out, gimple_build_asm_vec("%vmovntps {%1, %0|%0, %1}", asm_operand("v", vector),
                                asm_operand("=m", place), nullptr, nullptr));
}

void put_store_fence(emitter *out) {
  put(out, volatile_asm("sfence", nullptr, nullptr));
}

void put_pause(emitter *out) {
  put(out, volatile_asm(is_x86 ? "rep nop" : "", nullptr, nullptr));
}

/* <fenv.h> would need libm, which a marked loop does not. */
void put_modes_transfer(emitter *out, tree address, bool saves) {
  address = put_single(out, address);
#if defined TARGET_AVX2
  /* long double, and the C library's idea of the rounding mode, follow the x87 unit. */
  const char *const texts[][2] = {{"fldcw %0", "fnstcw %0"}, {"ldmxcsr %0", "stmxcsr %0"}};
  for (int unit = 0; unit < (TARGET_SSE ? 2 : 1); unit++) {
    tree word = memory_at(unit == 0 ? uint16_type_node : uint32_type_node, address, 4 * unit, 0);
    put(out, volatile_asm(texts[unit][saves], saves ? nullptr : asm_operand("m", word),
                          saves ? asm_operand("=m", word) : nullptr));
  }
#elif defined GCC_AARCH64_H
  tree word = new_local(uint64_type_node, nullptr),
       place = memory_at(uint64_type_node, address, 0, 0);
  if (saves) {
    put(out, volatile_asm("mrs %0, fpcr", nullptr, asm_operand("=r", word)));
    put_assignment(out, place, word);
  } else {
    put_assignment(out, word, place);
    put(out, volatile_asm("msr fpcr, %0", asm_operand("r", word), nullptr));
  }
#else
  tree type = build_function_type_list(integer_type_node, ptr_type_node, NULL_TREE);
  put(out, gimple_build_call(build_fn_decl(saves ? "fegetenv" : "fesetenv", type), 1, address));
#endif
}
