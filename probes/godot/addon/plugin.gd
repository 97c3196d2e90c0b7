@tool
extends EditorPlugin
## Adds the Gpulap autoload, and shows its settings under Project Settings.

const AUTOLOAD: String = "Gpulap"
const Settings := preload("settings.gd")


func _enter_tree() -> void:
	for key: String in Settings.DEFAULTS:
		var setting: String = Settings.PREFIX + key
		if not ProjectSettings.has_setting(setting):
			ProjectSettings.set_setting(setting, Settings.DEFAULTS[key])
		ProjectSettings.set_initial_value(setting, Settings.DEFAULTS[key])
		ProjectSettings.set_as_basic(setting, true)


func _enable_plugin() -> void:
	var script: Script = get_script()
	add_autoload_singleton(AUTOLOAD, script.resource_path.get_base_dir().path_join("gpulap.gd"))


func _disable_plugin() -> void:
	remove_autoload_singleton(AUTOLOAD)
