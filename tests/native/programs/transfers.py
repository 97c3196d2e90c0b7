# Each step uploads, copies and reads back known bytes, and then waits for the GPU.
import wgpu

MIB = 1 << 20
device = wgpu.gpu.request_adapter_sync().request_device_sync()
usage = wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST
source = device.create_buffer(label="terrain", size=8 * MIB, usage=usage)
target = device.create_buffer(label="history", size=8 * MIB, usage=usage)
texture = device.create_texture(
    label="sky", size=(512, 256, 1), format="rgba16float", usage=wgpu.TextureUsage.COPY_DST
)
destroyed = device.create_buffer(label="destroyed", size=64 * MIB, usage=usage)
destroyed.destroy()
for step in range(20):
    device.queue.write_buffer(source, 0, bytes([step]) * (8 * MIB))
    encoder = device.create_command_encoder()
    encoder.copy_buffer_to_buffer(source, 0, target, 0, 8 * MIB)
    device.queue.submit([encoder.finish()])
    print(bytes(device.queue.read_buffer(target, 0, 4)))
