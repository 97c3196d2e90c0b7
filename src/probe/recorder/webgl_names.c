// WebGL has no labels, so names come from what engines leave behind. docs/webgl.md gives the rules.
#include "probe/recorder/labels.h"
#include "probe/recorder/state.h"
#include "probe/recorder/webgl.h"

// Babylon.js puts the stage first, and PixiJS last.
static const char *const STAGE_PREFIXES[] = {"vertex:", "fragment:"};
static const char *const STAGE_SUFFIXES[] = {"-vertex", "-fragment"};
// What engines call a shader that the program did not name.
static const char *const NO_NAMES[] = {"ShaderMaterial", "RawShaderMaterial", "pixi-program",
                                       "undefined", "[object Object]"};
// Programs that draw a scene, in which one quad may be all that is in view.
static const char *const SCENE_PROGRAMS[] = {
    "batch", "graphics", "mesh",      "particle",       "default",
    "pbr",   "sprites",  "particles", "SpriteMaterial", "tiling-sprite-shader"};

static bool is_one_of(lap_str name, const char *const *names, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (lap_str_is(name, names[i])) return true;
  return false;
}

// PixiJS numbers the programs of one name after the stage, as in "blur-fragment-2".
static lap_str without_stage(lap_str name) {
  size_t end = name.size;
  while (end && lap_is_digit(name.data[end - 1])) end--;
  end = end && end < name.size && name.data[end - 1] == '-' ? end - 1 : name.size;
  for (size_t i = 0; i < LAP_COUNT_OF(STAGE_PREFIXES); i++) {
    const lap_str prefix = lap_str_of(STAGE_PREFIXES[i]), suffix = lap_str_of(STAGE_SUFFIXES[i]);
    if (lap_str_starts_with(name, prefix.data))
      return (lap_str){name.data + prefix.size, name.size - prefix.size};
    if (end >= suffix.size &&
        lap_str_equal((lap_str){name.data + end - suffix.size, suffix.size}, suffix))
      return (lap_str){name.data, end - suffix.size};
  }
  return name;
}

lap_str lap_gl_shader_name(lap_str name, lap_str type) {
  name = without_stage(name);
  if (!name.size) name = type;
  return is_one_of(name, NO_NAMES, LAP_COUNT_OF(NO_NAMES)) ? LAP_STR("") : name;
}

// Whether a program's label says what an effect does.
static bool names_effect(lap_str label) {
  return lap_shader_name_worth(label) == LAP_LABEL_GIVEN &&
         !is_one_of(label, SCENE_PROGRAMS, LAP_COUNT_OF(SCENE_PROGRAMS));
}

// Engines give depth buffers to the targets of effects too, so an effect is known by its one
// full-screen draw. Any other pass draws whatever is in view, and is named by its target alone.
static lap_string_id name_pass(lap_recorder *recorder, const lap_gl_pass *pass) {
  lap_names *names = &recorder->names;
  if (pass->framebuffer_label) return pass->framebuffer_label;
  const lap_str label = lap_strings_get(&names->strings, lap_names_former(names, pass->program));
  const bool is_quad =
      !pass->is_part && pass->draws == 1 && pass->triangles >= 1 && pass->triangles <= 2;
  if (is_quad && names_effect(label)) return lap_names_shown(names, pass->program);
  if (pass->attachment_label) return pass->attachment_label;

  // Unnamed effects take turns on their targets, so their programs tell them apart.
  const bool is_effect = is_quad && lap_shader_name_worth(label) == LAP_LABEL_EMPTY &&
                         !(pass->target_facts & LAP_TARGET_IS_CANVAS);
  lap_pass_clues clues;
  lap_pass_clues_begin(&clues, names, LAP_COMMAND_RENDER, 0);
  lap_pass_clues_target(&clues, names, 0, pass->shape, is_effect ? 0 : pass->target_facts);
  if (is_effect) {
    clues.target = lap_names_join(names, lap_names_intern(names, LAP_STR("effect on")),
                                  LAP_JOIN_WORDS, pass->shape ? pass->shape : LAP_WORD_TEXTURE);
    lap_pass_clues_pipeline(&clues, names, pass->program);
  }
  return lap_names_shown(
      names, lap_name_pass(&recorder->pass_names, names, &clues, recorder->splits.plan_count));
}

void lap_gl_pass_end(lap_recorder *recorder, lap_encoder_id id, const lap_gl_pass *pass) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (!encoder || !encoder->pass.is_open) return;
  lap_pass_clues *clues = &encoder->pass.clues;
  if (!clues->label) clues->label = clues->given_label = name_pass(recorder, pass);
  lap_pass_end(recorder, id);
}
