// What passes and dispatches are called.
#include "probe/recorder/labels.h"
#include "probe/recorder/wgsl.h"
#include "support/fake_gpu.h"
#include "support/reports.h"

#include <stdio.h>

static void push(fake_gpu *gpu, const fake_encoder *encoder, const char *name) {
  lap_group_push(gpu->recorder, encoder->id, fake_name(gpu, name));
}

TEST(a_pass_is_named_by_its_label_else_its_pipelines) {
  static const char *const PIPELINES[] = {"sky", "ground", "sky"};
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  fake_next_frame(gpu);
  fake_encoder encoder = fake_begin(gpu, 1);
  for (int pass = 0; pass < 2; pass++) {
    fake_open_pass(gpu, &encoder, LAP_COMMAND_RENDER, pass ? NULL : "scene", 10);
    for (size_t i = 0; i < LAP_COUNT_OF(PIPELINES); i++)
      lap_pass_pipeline(gpu->recorder, encoder.id, fake_name(gpu, PIPELINES[i]));
    lap_pass_end(gpu->recorder, encoder.id);
  }
  fake_open_pass(gpu, &encoder, LAP_COMMAND_RENDER, NULL, 10);
  lap_pass_pipeline(
      gpu->recorder, encoder.id,
      lap_recorder_pipeline_name(
          gpu->recorder,
          &(lap_pipeline_facts){.entry_points = {fake_name(gpu, "vs"), fake_name(gpu, "fs")}}));
  fake_pass(gpu, &encoder, NULL, 10);
  fake_submit(gpu, &encoder);
  fake_finish(gpu);
  const lap_json_value commands = json_at(fake_row(gpu, 0), "gpu.commands");
  assert_json(commands, "0.name", "\"scene\"");
  assert_json(commands, "1.name", "\"ground, sky\"");
  assert_json(commands, "2.name", "\"vs + fs\"");
  assert_json(commands, "3.name", "\"render pass\"");
  fake_destroy(gpu);
}

static test_report report_grouped_frames(lap_detail detail, lap_detail report_detail) {
  fake_gpu *gpu = fake_create(detail, 1);
  for (int frame = 0; frame < 20; frame++) {
    fake_next_frame(gpu);
    fake_encoder encoder = fake_begin(gpu, 1);
    push(gpu, &encoder, "post");
    push(gpu, &encoder, "bloom");
    for (int i = 0; i < 3; i++) fake_pass(gpu, &encoder, "blur", 1000000);
    lap_group_pop(gpu->recorder, encoder.id);
    lap_group_pop(gpu->recorder, encoder.id);
    fake_open_pass(gpu, &encoder, LAP_COMMAND_COMPUTE, "step", 0);
    push(gpu, &encoder, "sim");
    for (int i = 0; i < 5; i++) fake_dispatch(gpu, &encoder, "advect", 300000);
    fake_dispatch(gpu, &encoder, "project", 500000);
    lap_group_pop(gpu->recorder, encoder.id);
    fake_submit(gpu, &encoder);
  }
  fake_finish(gpu);
  test_report report =
      report_with(lap_text_view(&gpu->rows), SIZE_MAX, report_detail, (lap_summary_options){0});
  fake_destroy(gpu);
  return report;
}

TEST(each_detail_divides_the_same_busy_time) {
  static const char *const EXPECTED[LAP_DETAIL_COUNT] = {
      "[{\"name\":\"blur\",\"ms\":3,\"calls\":3},{\"name\":\"step\",\"ms\":2,\"calls\":1}]",
      "[{\"name\":\"post › bloom\",\"ms\":3,\"calls\":3},{\"name\":\"sim\",\"ms\":2,\"calls\":1}]",
      "[{\"name\":\"post › bloom › blur\",\"ms\":3,\"calls\":3},{\"name\":\"sim › "
      "advect\",\"ms\":1.5,\"calls\":5},{\"name\":\"sim › project\",\"ms\":0.5,\"calls\":1}]",
  };
  for (lap_detail detail = 0; detail <= LAP_DETAIL_DISPATCH; detail++) {
    test_report recorded_so = report_grouped_frames(detail, LAP_DETAIL_DISPATCH);
    test_report reported_so = report_grouped_frames(LAP_DETAIL_DISPATCH, detail);
    assert_json(recorded_so.json, "gpu.parts", EXPECTED[detail]);
    assert_json(reported_so.json, "gpu.parts", EXPECTED[detail]);
    assert_json(recorded_so.json, "frames.split", detail == LAP_DETAIL_DISPATCH ? "3" : "0");
    report_free(&recorded_so);
    report_free(&reported_so);
  }
}

static void submit_numbered(fake_gpu *gpu, const char *before, int number, const char *after,
                            uint64_t ticks) {
  char label[64];
  snprintf(label, sizeof label, "%s%d%s", before, number, after);
  fake_submit_pass(gpu, label, ticks);
}

TEST(frame_counters_fold_and_indices_stay_apart) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  for (int frame = 0; frame < 40; frame++) {
    fake_next_frame(gpu);
    submit_numbered(gpu, "shadow (frame ", 95 + frame, ")", 6000);
    submit_numbered(gpu, "mip ", 1, "", 5000);
    submit_numbered(gpu, "mip ", 2, "", 4000);
    submit_numbered(gpu, "f", frame, " cascade 0", 3000);
    submit_numbered(gpu, "f", frame, " cascade 1", 2000);
    submit_numbered(gpu, "ping ", frame % 2, "", 1000);
  }
  fake_finish(gpu);
  test_report report = report_of(lap_text_view(&gpu->rows));
  static const char *const NAMES[] = {"shadow (frame #)", "mip 1",  "mip 2", "f# cascade 0",
                                      "f# cascade 1",     "ping 0", "ping 1"};
  assert_int_equal(json_length_at(report.json, "gpu.parts"), LAP_COUNT_OF(NAMES));
  lap_json_iterator parts = lap_json_items(json_at(report.json, "gpu.parts"));
  lap_json_value part;
  for (size_t i = 0; lap_json_next_item(&parts, &part); i++)
    assert_true(lap_json_is(json_at(part, "name"), NAMES[i]));
  assert_json(fake_row(gpu, 0), "gpu.commands.0.label", "\"shadow (frame 95)\"");
  report_free(&report);
  fake_destroy(gpu);
}

TEST(labels_made_anew_in_every_frame_do_not_fill_memory) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  gpu->keeps_only_last_row = true;
  for (int frame = 0; frame < 30000; frame++) {
    fake_next_frame(gpu);
    submit_numbered(gpu, "frame ", frame, "", 1000);
  }
  fake_next_frame(gpu);
  fake_submit_copy(gpu);
  fake_wait(gpu, LAP_SECOND_NS);
  assert_in_range(lap_recorder_strings(gpu->recorder)->entries.count, 1, 4096);
  assert_json(fake_row(gpu, 0), "gpu.commands.0.name", "\"frame #\"");
  assert_json(fake_row(gpu, 0), "gpu.commands.0.label", "\"frame 29999\"");
  fake_destroy(gpu);
}

TEST(engines_boilerplate_and_ids_are_dropped) {
  static const char *const CASES[][2] = {
      {"renderPipeline_Bloom_separable_23", "Bloom_separable"},
      {"computePipeline_compute_forces", "forces"},
      {"computeGroup_676", ""},
      {"[812|4] - sun_shadowMap - RenderPass", "sun_shadowMap"},
      {"[812|4] - MainRenderPass", "MainRenderPass"},
      {"BabylonWebGPUDevice0_Texture2D_glow_64x64x1_womips_rgba8unorm_samples1", "glow"},
      {"fragment:water", "water"},
      {"DataBufferUniqueId=247-Geometry_1380aba1_position_CopyDst_Vertex_size48", ""},
      {"RenderPipeline_bgra8unorm_nodepth_samples1_textureState0", ""},
      {"PIXI Pipeline (batch)", "batch"},
      {"shadow_2", "shadow_2"}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++)
    assert_text_equal(lap_label_meaning(lap_str_of(CASES[i][0])), CASES[i][1]);
  assert_int_equal(lap_shader_name_worth(LAP_STR("vertexMain + fs_main (2)")), LAP_LABEL_EMPTY);
  assert_int_equal(lap_shader_name_worth(LAP_STR("MeshBasicNodeMaterial")), LAP_LABEL_GENERIC);
  assert_int_equal(lap_shader_name_worth(LAP_STR("composite")), LAP_LABEL_GIVEN);
}

static void use_pipeline(fake_gpu *gpu, const fake_encoder *encoder, const char *label,
                         const char *code) {
  const lap_pipeline_facts facts = {.label = fake_name(gpu, label),
                                    .entry_points = {fake_name(gpu, "main")},
                                    .code_hash = (uint32_t)strlen(code),
                                    .compute_code = lap_str_of(code)};
  lap_pass_pipeline(gpu->recorder, encoder->id, lap_recorder_pipeline_name(gpu->recorder, &facts));
}

static void draw_into(fake_gpu *gpu, fake_encoder *encoder, const char *target, unsigned facts) {
  fake_open_pass(gpu, encoder, LAP_COMMAND_RENDER, NULL, 1000);
  lap_pass_target(gpu->recorder, encoder->id, fake_name(gpu, target), 0, facts);
}

TEST(a_pass_keeps_one_name_of_its_own_while_its_materials_change) {
  static const char *const NAMES[] = {"output",           "blur",   "blur (2)",
                                      "render to canvas", "forces", "main → cells"};
  fake_gpu *gpu = fake_create(LAP_DETAIL_DISPATCH, 1);
  for (int frame = 0; frame < 6; frame++) {
    fake_next_frame(gpu);
    fake_encoder encoder = fake_begin(gpu, 1);
    draw_into(gpu, &encoder, "output", LAP_TARGET_HAS_DEPTH);
    if (frame % 3 != 1) use_pipeline(gpu, &encoder, "renderPipeline_wood_7", "");
    if (frame % 3 != 0) use_pipeline(gpu, &encoder, "renderPipeline_zinc_8", "");
    draw_into(gpu, &encoder, "ping", 0);
    use_pipeline(gpu, &encoder, "renderPipeline_blur_9", "narrow");
    draw_into(gpu, &encoder, "ping", 0);
    use_pipeline(gpu, &encoder, "renderPipeline_blur_10", "wide");
    draw_into(gpu, &encoder, NULL, LAP_TARGET_IS_CANVAS);
    use_pipeline(gpu, &encoder, NULL, "");
    fake_open_pass(gpu, &encoder, LAP_COMMAND_COMPUTE, "computeGroup_676", 1000);
    use_pipeline(gpu, &encoder, "computePipeline_compute_forces", "");
    lap_pass_dispatch(gpu->recorder, encoder.id);
    fake_open_pass(gpu, &encoder, LAP_COMMAND_COMPUTE, NULL, 1000);
    use_pipeline(gpu, &encoder, NULL,
                 "var<storage, read> old: u32; var<storage, read_write> cells: u32;");
    lap_pass_dispatch(gpu->recorder, encoder.id);
    fake_submit(gpu, &encoder);
  }
  fake_finish(gpu);
  for (uint32_t frame = 0; frame < 6; frame++) {
    size_t i = 0;
    LAP_JSON_EACH_ITEM (command, json_at(fake_row(gpu, frame), "gpu.commands"))
      assert_text_equal(lap_json_str(json_at(command, "name"), &(lap_text){0}), NAMES[i++]);
    assert_int_equal(i, LAP_COUNT_OF(NAMES));
  }
  assert_json(fake_row(gpu, 0), "gpu.commands.4.label", "\"computeGroup_676\"");
  assert_true(
      lap_str_contains(lap_text_view(&gpu->rename_rows),
                       "\"output\",\"former\":\"renderPipeline_wood_7, renderPipeline_zinc_8\""));
  fake_destroy(gpu);
}

TEST(the_layers_of_a_network_stay_apart_though_they_share_a_pipeline) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_DISPATCH, 1);
  for (int frame = 0; frame < 4; frame++) {
    fake_next_frame(gpu);
    fake_encoder encoder = fake_begin(gpu, 1);
    fake_open_pass(gpu, &encoder, LAP_COMMAND_COMPUTE, NULL, 0);
    fake_dispatch(gpu, &encoder, "Conv2DMMProgram", 1000000);
    fake_dispatch(gpu, &encoder, "Conv2DMMProgram", 3000000);
    fake_submit(gpu, &encoder);
  }
  fake_finish(gpu);
  assert_json(fake_row(gpu, 0), "gpu.commands.1.name", "\"Conv2DMMProgram (2)\"");
  assert_json(fake_row(gpu, 3), "gpu.commands.0.shares.0.name", "\"Conv2DMMProgram\"");
  assert_json(fake_row(gpu, 3), "gpu.commands.0.shares.1.name", "\"Conv2DMMProgram (2)\"");
  fake_destroy(gpu);
}

TEST(an_entry_point_is_found_past_comments_and_attributes) {
  const lap_str code =
      LAP_STR("// @compute fn no() {}\n/* /* @compute */ fn nor() {} */ fn helper() {}\n@vertex fn "
              "vs() {}\n@workgroup_size(8) @compute\n  fn\tstep_2 () {}");
  assert_text_equal(lap_wgsl_entry_point(code, LAP_STAGE_COMPUTE), "step_2");
  assert_text_equal(lap_wgsl_entry_point(code, LAP_STAGE_VERTEX), "vs");
  assert_text_equal(lap_wgsl_entry_point(code, LAP_STAGE_FRAGMENT), "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pass_is_named_by_its_label_else_its_pipelines),
      cmocka_unit_test(each_detail_divides_the_same_busy_time),
      cmocka_unit_test(frame_counters_fold_and_indices_stay_apart),
      cmocka_unit_test(labels_made_anew_in_every_frame_do_not_fill_memory),
      cmocka_unit_test(engines_boilerplate_and_ids_are_dropped),
      cmocka_unit_test(a_pass_keeps_one_name_of_its_own_while_its_materials_change),
      cmocka_unit_test(the_layers_of_a_network_stay_apart_though_they_share_a_pipeline),
      cmocka_unit_test(an_entry_point_is_found_past_comments_and_attributes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
