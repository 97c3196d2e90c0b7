## The add-on's project settings.

const PREFIX: String = "gpulap/"
const DEFAULTS: Dictionary = {
	"budget_ms": 25.0,
	"folder": "user://performance",
	"keep_starts": false,
	"key": "F3",
	"spikes": false,
}


static func value_of(key: String) -> Variant:
	return ProjectSettings.get_setting(PREFIX + key, DEFAULTS[key])
