## Follows every viewport in the tree, and reads its timers. It does nothing outside start and stop.

var _tree: SceneTree
var _viewports: Array[Viewport] = []
var _draw_requests: Dictionary = {}  # by viewport, as they were before the latest draw


func start(tree: SceneTree) -> void:
	var began_usec: int = Time.get_ticks_usec()
	_tree = tree
	_tree.node_added.connect(_on_node_added)
	_tree.node_removed.connect(_on_node_removed)
	RenderingServer.frame_pre_draw.connect(_note_draw_requests)
	_add_below(_tree.root)
	_charge_since(began_usec)


func stop() -> void:
	_tree.node_added.disconnect(_on_node_added)
	_tree.node_removed.disconnect(_on_node_removed)
	RenderingServer.frame_pre_draw.disconnect(_note_draw_requests)
	for viewport: Viewport in _viewports.duplicate():
		_on_node_removed(viewport)


## Idle viewports are read too, since the times of a single draw arrive frames later.
func observe() -> void:
	var began_usec: int = Time.get_ticks_usec()
	for viewport: Viewport in _viewports:
		var rid: RID = viewport.get_viewport_rid()
		var size: Vector2i = viewport.get("size")
		var was_requested: bool = (
			_draw_requests[viewport] if viewport in _draw_requests else _is_set_to_draw(viewport)
		)
		GpulapNative.observe_viewport(
			viewport.get_instance_id(),
			size.x,
			size.y,
			was_requested,
			RenderingServer.viewport_get_measured_render_time_cpu(rid),
			RenderingServer.viewport_get_measured_render_time_gpu(rid)
		)
	_draw_requests.clear()
	_charge_since(began_usec)


func _add_below(node: Node) -> void:
	if node is Viewport:
		_add(node as Viewport)
	for child: Node in node.get_children(true):
		_add_below(child)


func _add(viewport: Viewport) -> void:
	if viewport in _viewports or not viewport.is_inside_tree():
		return
	_viewports.append(viewport)
	RenderingServer.viewport_set_measure_render_time(viewport.get_viewport_rid(), true)
	GpulapNative.register_viewport(
		viewport.get_instance_id(), str(viewport.get_path()), viewport.name
	)


func _on_node_added(node: Node) -> void:
	if node is Viewport:
		var began_usec: int = Time.get_ticks_usec()
		_add(node as Viewport)
		_charge_since(began_usec)


func _on_node_removed(node: Node) -> void:
	if node is Viewport:
		var viewport: Viewport = node
		_viewports.erase(viewport)
		RenderingServer.viewport_set_measure_render_time(viewport.get_viewport_rid(), false)
		GpulapNative.unregister_viewport(viewport.get_instance_id())


# The server turns a viewport that updates once off as it draws it, so this cannot wait.
func _note_draw_requests() -> void:
	var began_usec: int = Time.get_ticks_usec()
	for viewport: Viewport in _viewports:
		_draw_requests[viewport] = _is_set_to_draw(viewport)
	_charge_since(began_usec)


static func _is_set_to_draw(viewport: Viewport) -> bool:
	if viewport is Window:
		return (viewport as Window).visible
	var rid: RID = viewport.get_viewport_rid()
	return RenderingServer.viewport_get_update_mode(rid) != RenderingServer.VIEWPORT_UPDATE_DISABLED


static func _charge_since(began_usec: int) -> void:
	GpulapNative.add_overhead(Time.get_ticks_usec() - began_usec)
