extends Node
## Drives the add-on from a script, in place of the example's scene.


func _ready() -> void:
	Gpulap.end_scope(Gpulap.begin_scope("hidden"))
	await _frames(3)
	var still: SubViewport = SubViewport.new()
	still.name = "Still"
	still.render_target_update_mode = SubViewport.UPDATE_DISABLED
	add_child(still)
	Engine.time_scale = 0.5

	Gpulap.open()
	await _frames(2)
	still.render_target_update_mode = SubViewport.UPDATE_ONCE
	Gpulap.count_still()
	var waiting: int = Gpulap.begin_scope("awaits")
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(_work))
	await _frames(3)
	Gpulap.end_scope(waiting)
	Gpulap.end_scope(waiting)
	Gpulap.begin_scope("never ended")
	still.queue_free()
	get_tree().paused = true
	await _frames(3)
	Gpulap.suppressed = true
	Gpulap.open()
	await _frames(3)

	Gpulap.suppressed = false
	Gpulap.open()
	await _frames(2)
	get_tree().quit()


func _work() -> void:
	var scope: int = Gpulap.begin_scope("wörker")
	OS.delay_msec(5)
	Gpulap.end_scope(scope)


func _frames(count: int) -> void:
	for frame: int in count:
		await get_tree().process_frame
