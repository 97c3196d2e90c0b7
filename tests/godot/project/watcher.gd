extends Node
## Tells the test how far the game has come, and takes a screenshot on P.

var _was_recording: bool = false


func _process(_delta: float) -> void:
	if Engine.get_process_frames() % 5 == 0 or Gpulap.is_recording() != _was_recording:
		_was_recording = Gpulap.is_recording()
		print("tick recording=", _was_recording)


func _input(event: InputEvent) -> void:
	var key: InputEventKey = event as InputEventKey
	if key and key.pressed and key.keycode == KEY_P:
		var image: Image = get_viewport().get_texture().get_image()
		image.save_png("res://screenshot.png")
		print("corner=", image.get_pixel(14, 14).get_luminance())
