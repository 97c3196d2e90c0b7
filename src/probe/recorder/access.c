#include "probe/recorder/access.h"

static unsigned aspect_access(lap_load_op load, bool is_read_only) {
  return is_read_only               ? LAP_ACCESS_READ
         : load == LAP_LOAD_OP_LOAD ? LAP_ACCESS_READ_WRITE
         : load                     ? LAP_ACCESS_WRITE
                                    : 0;
}

// Programs mark the stencil read-only when the format has none. That is no read of the depth.
unsigned lap_attachment_access(lap_load_op load, bool is_read_only, lap_load_op stencil_load,
                               bool stencil_is_read_only) {
  return aspect_access(load, is_read_only) |
         aspect_access(stencil_load, stencil_is_read_only && !load);
}

static unsigned most_access(unsigned facts) {
  if (!(facts & LAP_BINDING_HAS_LAYOUT))
    return facts & LAP_BINDING_HAS_STORAGE_USAGE ? LAP_ACCESS_READ_WRITE : LAP_ACCESS_READ;
  if (facts & (LAP_BINDING_IS_STORAGE_BUFFER | LAP_BINDING_TEXTURE_IS_READ_WRITE))
    return LAP_ACCESS_READ_WRITE;
  return facts & LAP_BINDING_IS_STORAGE_TEXTURE && !(facts & LAP_BINDING_TEXTURE_IS_READ_ONLY)
             ? LAP_ACCESS_WRITE
             : LAP_ACCESS_READ;
}

unsigned lap_bound_resource_access(const lap_binding_accesses *shaders, uint32_t group,
                                   uint32_t binding, unsigned facts) {
  unsigned known = 0, possible = 0;
  LAP_EACH (const lap_binding_access, each, *shaders) {
    if (each->group == group && each->binding == binding)
      known |= each->access;
    else if ((each->group == group || each->group == LAP_UNKNOWN_BINDING) &&
             (each->binding == binding || each->binding == LAP_UNKNOWN_BINDING))
      possible |= each->access;
  }
  possible &= most_access(facts);
  return known ? known : possible ? possible | LAP_ACCESS_ASSUMED : 0;
}
