/* Finds the shared memstream that an expression is part of, and works out checked addresses in it.
 */

#include "plugin/gcc.h"

#include "plugin/shared/shared.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

tree variable_reached(tree pointer) {
  pointer = unconverted(pointer);
  if (is_taken(pointer) || TREE_CODE(pointer) == POINTER_PLUS_EXPR)
    return variable_reached(TREE_OPERAND(pointer, 0));
  if (TREE_CODE(pointer) == COMPOUND_EXPR)
    return variable_reached(TREE_OPERAND(pointer, 1));
  if (TREE_CODE(pointer) != ADDR_EXPR)
    return is_pointer_memstream(pointer) || is_connector(pointer) ? pointer : NULL_TREE;
  tree base = base_of(TREE_OPERAND(pointer, 0));
  if (INDIRECT_REF_P(base))
    return variable_reached(TREE_OPERAND(base, 0));
  return DECL_P(base) && !is_pointer_memstream(base) ? base : NULL_TREE;
}

tree shared_whole(tree expression) {
  tree base = base_of(expression);
  tree whole = INDIRECT_REF_P(base)         ? variable_reached(TREE_OPERAND(base, 0))
               : is_pointer_memstream(base) ? NULL_TREE
                                            : base;
  return is_shared(whole) ? whole : NULL_TREE;
}

tree start_of_shared(tree whole) {
  tree start = is_pointer_memstream(whole) ? whole
               : referenced_by(whole)      ? referenced_by(whole)
                                           : address_of(whole);
  return build1(NOP_EXPR, ptr_type_node, start);
}

/* ---- Addresses. Each is null once an index has been out of range. None holds a SAVE_EXPR of its
   own, because GCC may have put a read in several arms of a condition. */

static tree indexed(address_draft *d, tree address, tree index, tree extent, tree stride) {
  return runtime_call(d->where, "sclk_shared_index_",
                      {d->site, string_constant(name_of(d->member ? d->member : d->whole)),
                       index_constant(d->dimension++), address, index,
                       extent ? extent : TYPE_MAX_VALUE(ptrdiff_type_node), stride});
}

static tree moved(const address_draft *d, tree address, tree bytes) {
  return integer_zerop(bytes) ? address
                              : runtime_call(d->where, "sclk_shared_member_", {address, bytes});
}

/* The sum of what POINTER adds to the memstream that it comes from. */
static tree offset_in(tree pointer) {
  pointer = unconverted(pointer);
  if (TREE_CODE(pointer) == COMPOUND_EXPR)
    return build2(COMPOUND_EXPR, sizetype, TREE_OPERAND(pointer, 0),
                  offset_in(TREE_OPERAND(pointer, 1)));
  if (TREE_CODE(pointer) != POINTER_PLUS_EXPR)
    return size_zero_node;
  return build2(PLUS_EXPR, sizetype, offset_in(TREE_OPERAND(pointer, 0)), TREE_OPERAND(pointer, 1));
}

/* The row at POINTER of a memstream that is a pointer underneath. */
static tree row_address(address_draft *d, tree pointer) {
  named_array array;
  find_array(d->whole, &array);
  tree size = fold_convert(ptrdiff_type_node, TYPE_SIZE_UNIT(array.row_type));
  tree index =
      build2(TRUNC_DIV_EXPR, ptrdiff_type_node, fold_convert(ptrdiff_type_node, offset_in(pointer)),
             fold_build2(MAX_EXPR, ptrdiff_type_node, size, index_constant(1)));
  return indexed(d, start_of_shared(d->whole), index, array.extent, size);
}

tree checked_address(address_draft *d, tree lvalue) {
  if (INDIRECT_REF_P(lvalue))
    return row_address(d, TREE_OPERAND(lvalue, 0));
  if (!handled_component_p(lvalue))
    return start_of_shared(d->whole);
  tree outer = TREE_OPERAND(lvalue, 0), size = TYPE_SIZE_UNIT(TREE_TYPE(lvalue));
  tree address = checked_address(d, outer);
  switch (TREE_CODE(lvalue)) {
  case ARRAY_REF:
    return indexed(d, address, TREE_OPERAND(lvalue, 1), extent_of(TREE_TYPE(outer)), size);
  case COMPONENT_REF:
    d->member = TREE_OPERAND(lvalue, 1);
    d->dimension = 0;
    return moved(d, address, byte_position(TREE_OPERAND(lvalue, 1)));
  case IMAGPART_EXPR:
    return moved(d, address, size);
  default:
    return address;
  }
}

/* ---- sclk_owner */

tree call_owner(location_t where, tree, vec<tree, va_gc> *arguments) {
  const char *usage = "write sclk_owner(memstream, index, ...), with an index for each dimension";
  tree subject = vec_safe_is_empty(arguments) ? void_node : (*arguments)[0];
  named_array array = {};
  bool is_array = subject != void_node && find_array(subject, &array);
  tree whole = is_array ? variable_reached(subject) : shared_whole(unconverted(subject));
  if (!is_shared(whole))
    return refuse(where, "the first argument of sclk_owner is not a shared memstream", usage);
  address_draft d = {where, describe_site(where), whole, 0, NULL_TREE};
  tree address = taken(is_array ? folded(subject) : address_of(folded(unconverted(subject))));
  tree extent = array.extent, row = array.row_type;
  for (unsigned i = 1; i < arguments->length(); i++) {
    if (!extent || !INTEGRAL_TYPE_P(TREE_TYPE((*arguments)[i])))
      return refuse(where,
                    extent ? "an index of sclk_owner is not an integer"
                           : "sclk_owner is given more indices than there are dimensions",
                    usage);
    address = indexed(&d, address, folded((*arguments)[i]), extent, TYPE_SIZE_UNIT(row));
    extent = TREE_CODE(row) == ARRAY_TYPE ? extent_of(row) : NULL_TREE;
    row = TREE_TYPE(row);
  }
  return runtime_call(where, "sclk_shared_owner_",
                      {d.site, taken(start_of_shared(whole)), address});
}
