extends CanvasLayer
## Press F3 to see a frame graph and record. Press it again to save.
##
## Scopes, markers and counters may be used from any thread, and do nothing while it is hidden.

## A capture was written to [param path].
signal saved(path: String)
## A save failed. Its frames are kept, and the next close tries again.
signal save_failed(reason: String)

const IdleRecorder := preload("idle_recorder.gd")
const TOP_LAYER: int = 128

## While true the key does nothing, and nothing is shown or recorded, as for a screenshot.
var suppressed: bool = false:
	set(value):
		suppressed = value
		_recorder.suppressed = value
		if suppressed:
			close()

var _recorder: IdleRecorder = _create_recorder()


func _init() -> void:
	layer = TOP_LAYER
	process_mode = Node.PROCESS_MODE_ALWAYS
	_recorder.saved.connect(saved.emit)
	_recorder.save_failed.connect(save_failed.emit)
	add_child(_recorder, false, Node.INTERNAL_MODE_BACK)


## Shows the overlay and opens a segment.
func open() -> void:
	_recorder.open()


## Hides the overlay, and saves the segment in the background.
func close() -> void:
	_recorder.close()


func toggle() -> void:
	_recorder.toggle()


func is_recording() -> bool:
	return _recorder.is_recording()


## Starts timing. Pass the result to [method end_scope], on the same thread.
func begin_scope(scope_name: String) -> int:
	return _recorder.begin_scope(scope_name)


func end_scope(token: int) -> void:
	_recorder.end_scope(token)


## Says that something happened in this frame.
func mark(marker_name: String) -> void:
	_recorder.mark(marker_name)


## Adds to a counter, which starts each frame at 0.
func count(counter_name: String, amount: float = 1.0) -> void:
	_recorder.count(counter_name, amount)


func set_counter(counter_name: String, value: float) -> void:
	_recorder.set_counter(counter_name, value)


## Counts a request for a still image, which also marks the frame still_generated.
func count_still() -> void:
	count("still_count")


func _create_recorder() -> IdleRecorder:
	if not ClassDB.class_exists(&"GpulapNative"):
		print("gpulap: its library is not loaded on this system, so nothing is recorded.")
		return IdleRecorder.new()
	var own_script: Script = get_script()
	var recorder: GDScript = load(own_script.resource_path.get_base_dir().path_join("recorder.gd"))
	return recorder.new()
