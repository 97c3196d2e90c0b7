@tool
extends EditorPlugin


func _ready() -> void:
	await get_tree().create_timer(0.5).timeout
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	EditorInterface.set_plugin_enabled("gpulap", true)
	ProjectSettings.save()
	get_tree().quit()
