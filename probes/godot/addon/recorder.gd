extends "idle_recorder.gd"
## Records and shows frames. It names the library's class, so it is loaded only where that exists.

enum Save { NONE, RUNNING, DONE, FAILED }

const Overlay := preload("overlay.gd")
const Settings := preload("settings.gd")
const Viewports := preload("viewports.gd")

var _key: Key = KEY_NONE
var _overlay: Overlay = null
var _viewports: Viewports = Viewports.new()
var _is_sampling: bool = false
var _is_save_untold: bool = false


func _ready() -> void:
	set_process(false)
	var budget_ms: float = Settings.value_of("budget_ms")
	var folder: String = Settings.value_of("folder")
	var keep_starts: bool = Settings.value_of("keep_starts")
	var spikes: bool = Settings.value_of("spikes")
	_key = OS.find_keycode_from_string(str(Settings.value_of("key")))
	GpulapNative.configure(budget_ms, ProjectSettings.globalize_path(folder), keep_starts, spikes)
	_describe_run()
	if GpulapNative.is_under_command():
		_start_sampling()


func _input(event: InputEvent) -> void:
	var key: InputEventKey = event as InputEventKey
	if key and key.pressed and not key.echo and _key and key.get_keycode_with_modifiers() == _key:
		toggle()


# It runs only while a save does.
func _process(_delta: float) -> void:
	_tell_of_save(false)


func _exit_tree() -> void:
	close()
	if _is_sampling:
		_stop_sampling()
	_tell_of_save(true)


func open() -> void:
	if _overlay or suppressed:
		return
	_tell_of_save(true)
	_overlay = Overlay.new()
	get_parent().add_child(_overlay)
	if not _is_sampling:
		_start_sampling()


func close() -> void:
	if not _overlay:
		return
	_overlay.queue_free()
	_overlay = null
	if not GpulapNative.is_under_command():
		_stop_sampling()


func toggle() -> void:
	if _overlay:
		close()
	else:
		open()


func is_recording() -> bool:
	return GpulapNative.is_open()


func begin_scope(scope_name: String) -> int:
	return GpulapNative.begin_scope(scope_name)


func end_scope(token: int) -> void:
	GpulapNative.end_scope(token)


func mark(marker_name: String) -> void:
	GpulapNative.add_marker(marker_name)


func count(counter_name: String, amount: float) -> void:
	GpulapNative.add_to_counter(counter_name, amount)


func set_counter(counter_name: String, value: float) -> void:
	GpulapNative.set_counter(counter_name, value)


func _describe_run() -> void:
	var renderer: String = ProjectSettings.get_setting_with_override(
		"rendering/renderer/rendering_method"
	)
	# From Godot 4.4 on, the server knows of a fallback or a choice on the command line.
	if RenderingServer.has_method("get_current_rendering_method"):
		renderer = RenderingServer.call("get_current_rendering_method")
	GpulapNative.set_run_text("project", str(ProjectSettings.get_setting("application/config/name")))
	GpulapNative.set_run_text("godot_version", str(Engine.get_version_info()["string"]))
	GpulapNative.set_run_text("renderer", renderer)
	GpulapNative.set_run_text("display_driver", DisplayServer.get_name())
	GpulapNative.set_run_text("gpu", RenderingServer.get_video_adapter_name())
	GpulapNative.set_run_text("gpu_vendor", RenderingServer.get_video_adapter_vendor())


func _describe_segment() -> void:
	var scene: Node = get_tree().current_scene
	GpulapNative.set_segment_text("scene", scene.scene_file_path if scene else "")
	GpulapNative.set_segment_number("time_scale", Engine.time_scale)
	GpulapNative.set_segment_number("fps_cap", Engine.max_fps)


func _start_sampling() -> void:
	_is_sampling = true
	_describe_segment()
	GpulapNative.open_segment(Engine.get_process_frames())
	_viewports.start(get_tree())
	get_tree().process_frame.connect(_on_frame_boundary)


func _stop_sampling() -> void:
	_is_sampling = false
	get_tree().process_frame.disconnect(_on_frame_boundary)
	_viewports.observe()
	GpulapNative.close_segment()
	_viewports.stop()
	_is_save_untold = true
	set_process(true)


func _on_frame_boundary() -> void:
	if is_recording():
		_viewports.observe()
	else:
		_describe_segment()  # gpulap record may open one at this boundary
	GpulapNative.mark_frame(Engine.get_process_frames())


func _tell_of_save(wait: bool) -> void:
	var state: int = GpulapNative.check_save(wait)
	if state == Save.RUNNING or not _is_save_untold:
		return
	_is_save_untold = false
	set_process(false)
	var text: String = GpulapNative.describe_save()
	if state == Save.DONE:
		print("gpulap: saved ", text)
		saved.emit(text)
	elif state == Save.FAILED:
		push_error("gpulap: %s. The frames are kept, and the next close tries again." % text)
		save_failed.emit(text)
