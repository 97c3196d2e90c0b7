// Decides whether a command reads or writes a resource. A host reports what the API told it, and
// passes the answer on to lap_graph_use. An access of 0 means that the resource is not used.
#ifndef LAP_PROBE_RECORDER_ACCESS_H
#define LAP_PROBE_RECORDER_ACCESS_H

#include "probe/recorder/wgsl.h"

typedef enum { LAP_LOAD_OP_NONE, LAP_LOAD_OP_CLEAR, LAP_LOAD_OP_LOAD } lap_load_op;

// The first pair is about a colour attachment or the depth aspect, and the second about the
// stencil.
unsigned lap_attachment_access(lap_load_op load, bool is_read_only, lap_load_op stencil_load,
                               bool stencil_is_read_only);

// Facts about one entry of a bind group.
enum {
  LAP_BINDING_HAS_STORAGE_USAGE = 1, // of the buffer or texture that is bound
  LAP_BINDING_HAS_LAYOUT = 2,        // the program declared the layout, which gives the rest
  LAP_BINDING_IS_STORAGE_BUFFER = 4, // of the type "storage", not "read-only-storage"
  LAP_BINDING_IS_STORAGE_TEXTURE = 8,
  LAP_BINDING_TEXTURE_IS_READ_ONLY = 16,
  LAP_BINDING_TEXTURE_IS_READ_WRITE = 32
};

// What a pipeline's shaders do with a binding. `shaders` comes from lap_wgsl_accesses for each
// stage. If they do not tell, this gives all that the layout allows, with LAP_ACCESS_ASSUMED.
unsigned lap_bound_resource_access(const lap_binding_accesses *shaders, uint32_t group,
                                   uint32_t binding, unsigned facts);

#endif
