"""Plays a script of tests/support/random_passes.js, and prints each outcome that each case had."""

import array
import hashlib
import json
import re
import sys
from pathlib import Path

from wgpu.backends.wgpu_native import extras

import wgpu

STAGES = wgpu.ShaderStage.FRAGMENT

script = json.loads(Path(sys.argv[1]).read_text())
device = wgpu.gpu.request_adapter_sync().request_device_sync(
    required_features=["push-constants"], required_limits={"max-push-constant-size": 16}
)
objects = {"device": device, "queue": device.queue}


def snake_case(name):
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def resolve(value):
    if isinstance(value, dict):
        for name, code in (("Float32Array", "f"), ("Uint32Array", "I")):
            if name in value:
                return array.array(code, value[name])
        return {snake_case(key): resolve(each) for key, each in value.items()}
    if isinstance(value, list):
        return [resolve(each) for each in value]
    return objects[value[1:]] if isinstance(value, str) and value[0] == "$" else value


def call(target, method, values):
    if method == "setImmediates":
        return extras.set_push_constants(target, STAGES, values[0], 4 * len(values[1]), values[1])
    if method == "createPipelineLayout":
        return extras.create_pipeline_layout(
            target,
            bind_group_layouts=values[0]["bind_group_layouts"],
            push_constant_layouts=[{"visibility": STAGES, "start": 0, "end": 16}],
        )
    function = getattr(target, snake_case(method))
    has_descriptor = len(values) == 1 and isinstance(values[0], dict)
    return function(**values[0]) if has_descriptor else function(*values)


def make(calls):
    for target, method, args, *result in calls:
        objects.update(zip(result, [call(objects[target], method, resolve(args))]))


def encode(calls):
    """Returns the buffer of results, and the command buffer or the error."""
    results = objects["results"] = device.create_buffer(
        size=script["resultBytes"], usage="MAP_READ|COPY_DST"
    )
    objects["encoder"] = device.create_command_encoder()
    try:
        make(calls)
        return results, objects["encoder"].finish(), None
    except wgpu.GPUError as error:
        return results, None, re.sub(r"Id\([^)]*\)", "", str(error))


make(script["setup"])
outcomes = {name: [] for name in script["cases"]}
for _ in range(12):
    encoded = {name: encode(calls) for name, calls in script["cases"].items()}
    device.queue.submit([commands for _, commands, _ in encoded.values() if commands])
    for name, (results, _, error) in encoded.items():
        results.map_sync("READ")
        data = bytes(results.read_mapped())
        outcome = {
            "error": error,
            "shades": len(set(data)),
            "pixels": hashlib.sha256(data).hexdigest(),
        }
        if outcome not in outcomes[name]:
            outcomes[name].append(outcome)
print(json.dumps(outcomes))
