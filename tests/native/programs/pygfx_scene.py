"""A plain pygfx scene that prints a hash of its last picture. Usage: pygfx_scene.py KIND FRAMES"""

import ctypes
import hashlib
import sys

import pygfx as gfx

if sys.argv[1] == "window":
    from rendercanvas.glfw import RenderCanvas, loop

    canvas = RenderCanvas(size=(160, 120), update_mode="fastest", present_method="screen")
else:
    from rendercanvas.offscreen import RenderCanvas

    canvas = RenderCanvas(size=(160, 120))

renderer = gfx.WgpuRenderer(canvas)
cube = gfx.Mesh(gfx.box_geometry(1, 1, 1), gfx.MeshPhongMaterial(color="#336699"))
scene = gfx.Scene().add(cube, gfx.AmbientLight(), gfx.DirectionalLight())
camera = gfx.PerspectiveCamera(70, 4 / 3)
camera.local.z = 3
frames_left = int(sys.argv[2])


def draw():
    global frames_left
    if frames_left == 0:
        # Closing this window crashes inside its libraries, with or without a probe.
        ctypes.CDLL(None).exit(0)
    frames_left -= 1
    cube.local.euler_y = frames_left / 10
    renderer.render(scene, camera)
    if frames_left == 0:
        print(hashlib.sha256(renderer.snapshot().tobytes()).hexdigest(), flush=True)


canvas.request_draw(draw)
if sys.argv[1] == "window":
    loop.run()
else:
    while frames_left:
        canvas.draw()
