extends Node
## What the autoload calls. This form does nothing, and stands in where the library is absent.

@warning_ignore("unused_signal")
signal saved(path: String)
@warning_ignore("unused_signal")
signal save_failed(reason: String)

var suppressed: bool = false


func open() -> void:
	pass


func close() -> void:
	pass


func toggle() -> void:
	pass


func is_recording() -> bool:
	return false


func begin_scope(_scope_name: String) -> int:
	return 0


func end_scope(_token: int) -> void:
	pass


func mark(_marker_name: String) -> void:
	pass


func count(_counter_name: String, _amount: float) -> void:
	pass


func set_counter(_counter_name: String, _value: float) -> void:
	pass
