#include "probe/recorder/labels.h"

#include "base/array.h"

// In a pattern, "#" is a number, "?" is any text, and "*" is the text to keep. What is kept is
// matched again, since engines wrap one label in another.
static const char *const BOILERPLATE[] = {
    // three.js
    "renderPipeline_*_#", "computePipeline_compute_*", "computePipeline_compute", "computeGroup_?",
    "NodeBuffer_#",
    // Babylon.js
    "[#|#] - RTT - RenderPass", "[#|#] - * - RenderPass", "[#|#] - *", "BabylonWebGPUDevice#_*",
    "Texture#D_#x#x#_?", "Texture#D_*_#x#x#_?", "RenderPipeline_?_samples#?", "vertex:*",
    "fragment:*", "compute:*", "[object Object]", "DataBufferUniqueId=?",
    // PlayCanvas
    "RenderPipeline-#", "RenderPipelineDescr-#", "ComputePipeline-#", "ComputePipelineDescr-#",
    "ComputePass-*", "Pass:RenderPass*", "Pass:_RenderPass*", "RenderPass?:?Shader?", "QuadRender",
    "Camera: ?, Layer: ?", "Vertex:Shader Id # (?) *", "Fragment:Shader Id # (?) *",
    "Compute:Shader Id # (?) *", "*-proc",
    // PixiJS
    "PIXI Pipeline (*)", "PIXI Pipeline",
    // Dawn, on Vulkan
    "DawnDbg=#;*", "Dawn_InternalTexture_*", "Dawn_ComputePipeline_*", "Dawn_RenderPipeline_*",
    "Dawn_ShaderModule_*", "Dawn_TextureView_*", "Dawn_Buffer_*", "Dawn_?",
    // Godot
    "* (L#) (?)", "* (L#)", "Command Graph", "Command graph", "RID:#", "RID:# View",
    // TypeGPU
    "<unnamed>", "<unnamed> - ?"};

static const char *const STAGE_WORDS[] = {"main", "vertex",  "vert", "vs", "fragment", "frag",
                                          "fs",   "compute", "comp", "cs", "shader",   "unnamed"};

// A pattern has at most three wildcards, which bounds the recursion.
// NOLINTNEXTLINE(misc-no-recursion)
static bool matches(const char *pattern, const char *at, const char *end, lap_str *kept) {
  for (; *pattern; pattern++) {
    if (*pattern == '*' || *pattern == '?') {
      for (const char *rest = end; rest >= at; rest--) {
        if (!matches(pattern + 1, rest, end, kept)) continue;
        if (*pattern == '*') *kept = (lap_str){at, (size_t)(rest - at)};
        return true;
      }
      return false;
    }
    if (at == end || (*pattern == '#' ? !lap_is_digit(*at) : *at != *pattern)) return false;
    at++;
    while (*pattern == '#' && at < end && lap_is_digit(*at)) at++;
  }
  return at == end;
}

lap_str lap_label_meaning(lap_str label) {
  for (size_t i = 0; i < LAP_COUNT_OF(BOILERPLATE) && label.size; i++) {
    lap_str kept = LAP_STR("");
    if (matches(BOILERPLATE[i], label.data, label.data + label.size, &kept)) label = kept;
  }
  return label;
}

// The length of the stage word that the text starts with, in either case, or 0.
static size_t stage_word_size(const char *at, const char *end) {
  for (size_t i = 0; i < LAP_COUNT_OF(STAGE_WORDS); i++) {
    const char *word = STAGE_WORDS[i];
    size_t size = 0;
    while (word[size] && at + size < end && (at[size] | 0x20) == word[size]) size++;
    if (!word[size]) return size;
  }
  return 0;
}

lap_label_worth lap_shader_name_worth(lap_str name) {
  const char *end = name.data + name.size;
  for (const char *at = name.data; at < end;) {
    const bool is_letter = ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z') || (*at & 0x80);
    const size_t size = is_letter ? stage_word_size(at, end) : 1;
    lap_str unused;
    if (!size)
      return matches("?NodeMaterial?", name.data, end, &unused) ||
                     matches("Mesh?Material?", name.data, end, &unused)
                 ? LAP_LABEL_GENERIC
                 : LAP_LABEL_GIVEN;
    at += size;
  }
  return LAP_LABEL_EMPTY;
}

bool lap_label_is_layer(lap_str name) {
  // TensorFlow.js labels a pipeline with the class that wrote its shader, as "Conv2DMMProgram".
  // The others are the convolutions of ONNX Runtime.
  static const char *const LAYERS[] = {"?Program", "Conv2dMM", "Conv2DMatMul", "GroupedConv?",
                                       "ConvTranspose2D?"};
  if (!name.size || name.data[0] < 'A' || name.data[0] > 'Z' || lap_str_contains(name, " "))
    return false;
  lap_str unused;
  for (size_t i = 0; i < LAP_COUNT_OF(LAYERS); i++)
    if (matches(LAYERS[i], name.data, name.data + name.size, &unused)) return true;
  return false;
}
