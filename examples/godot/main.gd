extends Node3D
## A spinning ring with a stutter on demand, to show what a capture tells.

const STUTTER_MSEC: int = 400

@onready var _ring: Node3D = $Ring


func _process(delta: float) -> void:
	var scope: int = Gpulap.begin_scope("Spin")
	_ring.rotate(Vector3(1, 1, 0).normalized(), delta)
	Gpulap.end_scope(scope)
	Gpulap.set_counter("nodes", get_tree().get_node_count())


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if key.pressed and key.keycode == KEY_SPACE:
		_rebuild_level()
	elif key.pressed and key.keycode == KEY_W:
		_open_window()


func _rebuild_level() -> void:
	var scope: int = Gpulap.begin_scope("Rebuild level")
	Gpulap.mark("level_rebuilt")
	OS.delay_msec(STUTTER_MSEC)
	Gpulap.end_scope(scope)


func _open_window() -> void:
	var window: Window = Window.new()
	window.name = "Inventory"
	window.title = "Inventory"
	window.position = Vector2i(30, 200)
	window.size = Vector2i(160, 90)
	window.unfocusable = true
	window.close_requested.connect(window.queue_free)
	add_child(window, true)
