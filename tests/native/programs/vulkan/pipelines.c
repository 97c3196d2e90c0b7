#include "helpers.h"

#include "churn_comp.h"
#include "cover_vert.h"
#include "rays_rgen.h"
#include "shade_frag.h"

static const VkFormat TARGET_FORMAT = VK_FORMAT_R8G8B8A8_UNORM;
static const VkRect2D WHOLE_TARGET = {{0, 0}, {TARGET_SIDE, TARGET_SIDE}};
static const VkSpecializationMapEntry FIRST_CONSTANT = {0, 0, sizeof(uint32_t)};

static VkPipelineShaderStageCreateInfo make_stage(const gpu *self, VkShaderStageFlagBits kind,
                                                  const uint32_t *code, size_t bytes,
                                                  const VkSpecializationInfo *constants) {
  VkShaderModule module;
  CHECK(vkCreateShaderModule(
      self->device,
      &(VkShaderModuleCreateInfo){INFO(SHADER_MODULE_CREATE_INFO), NULL, 0, bytes, code}, NULL,
      &module));
  return (VkPipelineShaderStageCreateInfo){
      INFO(PIPELINE_SHADER_STAGE_CREATE_INFO), NULL, 0, kind, module, "main", constants};
}

VkPipeline make_compute(const gpu *self, const char *name, uint32_t iterations) {
  const VkSpecializationInfo constants = {1, &FIRST_CONSTANT, sizeof iterations, &iterations};
  const VkComputePipelineCreateInfo info = {
      INFO(COMPUTE_PIPELINE_CREATE_INFO), .layout = self->layout,
      .stage =
          make_stage(self, VK_SHADER_STAGE_COMPUTE_BIT, churn_comp, sizeof churn_comp, &constants)};
  VkPipeline pipeline;
  CHECK(vkCreateComputePipelines(self->device, NULL, 1, &info, NULL, &pipeline));
  vkDestroyShaderModule(self->device, info.stage.module, NULL);
  name_object(self, VK_OBJECT_TYPE_PIPELINE, pipeline, name);
  return pipeline;
}

// It adds to the target, so the result shows every draw.
VkPipeline make_painter(const gpu *self, const char *name, uint32_t iterations, VkRenderPass pass,
                        uint32_t view_mask) {
  const VkSpecializationInfo constants = {1, &FIRST_CONSTANT, sizeof iterations, &iterations};
  const VkPipelineShaderStageCreateInfo stages[] = {
      make_stage(self, VK_SHADER_STAGE_VERTEX_BIT, cover_vert, sizeof cover_vert, NULL),
      make_stage(self, VK_SHADER_STAGE_FRAGMENT_BIT, shade_frag, sizeof shade_frag, &constants)};
  const VkPipelineRenderingCreateInfo rendering = {INFO(PIPELINE_RENDERING_CREATE_INFO),
                                                   .viewMask = view_mask, .colorAttachmentCount = 1,
                                                   .pColorAttachmentFormats = &TARGET_FORMAT};
  const VkPipelineColorBlendAttachmentState adding = {
      true, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR, .colorWriteMask = 0xF};
  VkPipeline pipeline;
  CHECK(vkCreateGraphicsPipelines(
      self->device, NULL, 1,
      &(VkGraphicsPipelineCreateInfo){
          INFO(GRAPHICS_PIPELINE_CREATE_INFO), pass ? NULL : &rendering, 0, 2, stages,
          &(VkPipelineVertexInputStateCreateInfo){INFO(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
          &(VkPipelineInputAssemblyStateCreateInfo){INFO(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                    .topology =
                                                        VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
          .pViewportState =
              &(VkPipelineViewportStateCreateInfo){
                  INFO(PIPELINE_VIEWPORT_STATE_CREATE_INFO), NULL, 0, 1,
                  &(VkViewport){0, 0, TARGET_SIDE, TARGET_SIDE, 0, 1}, 1, &WHOLE_TARGET},
          .pRasterizationState =
              &(VkPipelineRasterizationStateCreateInfo){
                  INFO(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
          .pMultisampleState = &(
              VkPipelineMultisampleStateCreateInfo){INFO(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
          .pColorBlendState =
              &(VkPipelineColorBlendStateCreateInfo){INFO(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                     .attachmentCount = 1, .pAttachments = &adding},
          .layout = self->layout, .renderPass = pass},
      NULL, &pipeline));
  name_object(self, VK_OBJECT_TYPE_PIPELINE, pipeline, name);
  return pipeline;
}

VkRenderPass make_render_pass(const gpu *self, uint32_t view_mask, VkFramebuffer *framebuffer) {
  const VkRenderPassMultiviewCreateInfo views = {INFO(RENDER_PASS_MULTIVIEW_CREATE_INFO),
                                                 .subpassCount = 1, .pViewMasks = &view_mask};
  const VkAttachmentDescription attachment = {0, TARGET_FORMAT, VK_SAMPLE_COUNT_1_BIT,
                                              .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                              .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
  const VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                        .pColorAttachments =
                                            &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
  VkRenderPass pass;
  CHECK(vkCreateRenderPass(self->device,
                           &(VkRenderPassCreateInfo){INFO(RENDER_PASS_CREATE_INFO), &views, 0, 1,
                                                     &attachment, 1, &subpass, 0, NULL},
                           NULL, &pass));
  CHECK(vkCreateFramebuffer(self->device,
                            &(VkFramebufferCreateInfo){INFO(FRAMEBUFFER_CREATE_INFO), NULL, 0, pass,
                                                       1, &self->target.view, TARGET_SIDE,
                                                       TARGET_SIDE, 1},
                            NULL, framebuffer));
  return pass;
}

VkPipeline make_ray_tracer(const gpu *self, const char *name,
                           VkStridedDeviceAddressRegionKHR *table) {
  enum { HANDLE_BYTES = 32, ALIGNMENT = 64 }; // as the extension requires, and the most it allows
  const VkPipelineShaderStageCreateInfo stage =
      make_stage(self, VK_SHADER_STAGE_RAYGEN_BIT_KHR, rays_rgen, sizeof rays_rgen, NULL);
  const VkRayTracingShaderGroupCreateInfoKHR group = {
      INFO(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR), .closestHitShader = VK_SHADER_UNUSED_KHR,
      .anyHitShader = VK_SHADER_UNUSED_KHR, .intersectionShader = VK_SHADER_UNUSED_KHR};
  VkPipeline pipeline;
  CHECK(DEVICE_FUNCTION(self, vkCreateRayTracingPipelinesKHR)(
      self->device, NULL, NULL, 1,
      &(VkRayTracingPipelineCreateInfoKHR){INFO(RAY_TRACING_PIPELINE_CREATE_INFO_KHR), NULL, 0, 1,
                                           &stage, 1, &group, 1, .layout = self->layout},
      NULL, &pipeline));
  name_object(self, VK_OBJECT_TYPE_PIPELINE, pipeline, name);
  const buffer handles = make_buffer(self, NULL,
                                     VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                                         VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                                     2 * ALIGNMENT);
  const VkDeviceAddress address = vkGetBufferDeviceAddress(
      self->device,
      &(VkBufferDeviceAddressInfo){INFO(BUFFER_DEVICE_ADDRESS_INFO), NULL, handles.handle});
  const size_t offset = -address % ALIGNMENT;
  CHECK(DEVICE_FUNCTION(self, vkGetRayTracingShaderGroupHandlesKHR)(
      self->device, pipeline, 0, 1, HANDLE_BYTES, (char *)handles.bytes + offset));
  *table = (VkStridedDeviceAddressRegionKHR){address + offset, HANDLE_BYTES, HANDLE_BYTES};
  return pipeline;
}

void dispatch(const gpu *self, VkCommandBuffer commands, VkPipeline pipeline, uint32_t groups) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->layout, 0, 1, &self->set,
                          0, NULL);
  vkCmdDispatch(commands, groups, 1, 1);
}

void begin_rendering(const gpu *self, VkCommandBuffer commands, VkRenderingFlags flags,
                     uint32_t view_mask) {
  const VkRenderingAttachmentInfo colour = {INFO(RENDERING_ATTACHMENT_INFO),
                                            .imageView = self->target.view,
                                            .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  vkCmdBeginRendering(commands, &(VkRenderingInfo){INFO(RENDERING_INFO), NULL, flags, WHOLE_TARGET,
                                                   1, view_mask, 1, &colour, NULL, NULL});
}

void paint(VkCommandBuffer commands, VkPipeline pipeline, uint32_t triangles) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  vkCmdDraw(commands, 3 * triangles, 1, 0, 0);
}
