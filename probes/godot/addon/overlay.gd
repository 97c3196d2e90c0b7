extends Control
## The frame graph. It is drawn again four times a second, and costs nothing in between.

const REDRAW_MSEC: int = 250
const MARGIN: float = 10.0
const BAR_WIDTH: float = 2.0
const GRAPH_HEIGHT: float = 64.0
const TEXT_HEIGHT: float = 44.0
const FONT_SIZE: int = 14
const BUDGET_HEIGHT: float = 0.5  # of the graph
const BACKGROUND: Color = Color(0.06, 0.07, 0.09, 0.88)
const WITHIN_BUDGET: Color = Color(0.35, 0.72, 0.95)
const OVER_BUDGET: Color = Color(1.0, 0.42, 0.3)

var _drawn_msec: int = 0


func _init() -> void:
	mouse_filter = Control.MOUSE_FILTER_IGNORE
	position = Vector2(MARGIN, MARGIN)
	size = Vector2(GpulapNative.count_bars() * BAR_WIDTH, TEXT_HEIGHT + GRAPH_HEIGHT)
	size += 2 * position


# By the wall clock, as a Timer would follow the game's time scale.
func _process(_delta: float) -> void:
	if Time.get_ticks_msec() - _drawn_msec >= REDRAW_MSEC:
		queue_redraw()


func _draw() -> void:
	_drawn_msec = Time.get_ticks_msec()
	draw_rect(Rect2(Vector2.ZERO, size), BACKGROUND)
	draw_multiline_string(
		ThemeDB.fallback_font,
		Vector2(MARGIN, MARGIN + FONT_SIZE),
		GpulapNative.describe_frames(),
		HORIZONTAL_ALIGNMENT_LEFT,
		-1,
		FONT_SIZE
	)
	var bottom: float = size.y - MARGIN
	for bar: int in GpulapNative.count_bars():
		var share: float = GpulapNative.get_bar(bar)
		if share >= 0:
			var height: float = maxf(share * GRAPH_HEIGHT, 1.0)
			var area: Rect2 = Rect2(MARGIN + bar * BAR_WIDTH, bottom - height, BAR_WIDTH, height)
			draw_rect(area, OVER_BUDGET if share > BUDGET_HEIGHT else WITHIN_BUDGET)
	var budget_y: float = bottom - BUDGET_HEIGHT * GRAPH_HEIGHT
	draw_rect(Rect2(MARGIN, budget_y, size.x - 2 * MARGIN, 1.0), Color(1, 1, 1, 0.6))
