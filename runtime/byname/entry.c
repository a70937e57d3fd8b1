/* Calls a description's entry, whose C type is only known now, through libffi. */

#include "runtime/byname/byname.h"

#if SCLK_HAVE_FFI
#include <ffi.h>
#endif

static void call_directly(const invocation *call) {
  if (call->info->kind == SCLK_IS_NODE)
    sclk_node_call_(&call->trap->site, call->info->code_, call->addresses, NULL);
  else
    sclk_call_(&call->trap->site, call->info->code_, call->addresses);
}

#if SCLK_HAVE_FFI

static ffi_type *passed_type(const sclk_parameter_info *p) {
  if (!(p->flags & SCLK_BY_VALUE_) || p->role == SCLK_PARAMETER_POINTER)
    return &ffi_type_pointer;
  if (p->type->kind == SCLK_TYPE_REAL)
    return p->type->size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
  bool is_signed = p->type->kind == SCLK_TYPE_SIGNED;
  switch (p->type->size) {
  case 1:
    return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
  case 2:
    return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
  case 4:
    return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
  default:
    return is_signed ? &ffi_type_sint64 : &ffi_type_uint64;
  }
}

void sclk_call_entry(const invocation *call, const ptrdiff_t *extents) {
  enum {
    LEADING = 2 /* the site and the extents */
  };
  const sclk_info *info = call->info;
  void *site = &call->trap->site;
  ffi_type *types[LEADING + info->parameter_count];
  void *values[LEADING + info->parameter_count];
  types[0] = types[1] = &ffi_type_pointer;
  values[0] = &site;
  values[1] = &extents;
  for (int i = 0; i < info->parameter_count; i++) {
    const sclk_parameter_info *p = &info->parameters[i];
    types[LEADING + i] = passed_type(p);
    values[LEADING + i] = p->flags & SCLK_BY_VALUE_ ? call->addresses[i] : &call->addresses[i];
  }
  ffi_cif interface;
  if (!info->entry_)
    call_directly(call);
  else if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, LEADING + info->parameter_count,
                        &ffi_type_void, types) == FFI_OK)
    ffi_call(&interface, info->entry_, NULL, values);
  else
    sclk_fault_(site, SCLK_ERROR_TYPE, "libffi cannot pass the parameters of '%s'", info->name);
}

#else

/* Without libffi, calls take the plain form. */
void sclk_call_entry(const invocation *call, const ptrdiff_t *extents) {
  (void)extents;
  call_directly(call);
}

#endif
