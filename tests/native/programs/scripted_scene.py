"""Makes the WebGPU calls of a JSON file, as tests/web/pages/scripted_scene.js does."""

import json
import re
import sys
import time
from pathlib import Path

import wgpu

scene = json.loads(Path(sys.argv[1]).read_text())
device = wgpu.gpu.request_adapter_sync().request_device_sync()
objects = {"device": device, "code": "\n".join(scene["code"])}


def snake_case(name):
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def resolve(value):
    if isinstance(value, dict):
        return {snake_case(key): resolve(each) for key, each in value.items()}
    if isinstance(value, list):
        return [resolve(each) for each in value]
    return objects[value[1:]] if isinstance(value, str) and value[0] == "$" else value


def make(calls):
    for target, method, args, *result in calls:
        function, values = getattr(objects[target], snake_case(method)), resolve(args)
        has_descriptor = values and isinstance(values[0], dict)
        made = function(**values[0]) if has_descriptor else function(*values)
        objects.update(zip(result, [made]))


make(scene["setup"])
for _ in range(20):
    objects["encoder"] = device.create_command_encoder()
    make(scene["frame"])
    device.queue.submit([objects["encoder"].finish()])
    time.sleep(0.05)
