// Tells a name that a person gave from one that an engine generated, and takes engines' boilerplate
// and object ids out of a label.
#ifndef LAP_PROBE_RECORDER_LABELS_H
#define LAP_PROBE_RECORDER_LABELS_H

#include "base/text.h"

typedef enum {
  LAP_LABEL_EMPTY,   // it says nothing of this program, as "computeGroup_676" and "vs_main"
  LAP_LABEL_GENERIC, // it names a kind of thing, as "MeshBasicNodeMaterial"
  LAP_LABEL_GIVEN,
} lap_label_worth;

// The part of the label that means something. It is empty if an engine generated all of it.
lap_str lap_label_meaning(lap_str label);
// For the name of a pipeline, a shader or an entry point, after lap_label_meaning.
lap_label_worth lap_shader_name_worth(lap_str name);
// Whether a kernel is an operator of a neural network, so that each of its calls is another layer.
bool lap_label_is_layer(lap_str name);

#endif
