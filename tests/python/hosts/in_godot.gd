# Godot runs this after it has imported the project's GLB files. It prints what it finds in each.
extends SceneTree


func describe(node, to_world, found):
	if node is Spatial:
		to_world = to_world * node.transform
	found.nodes.append(node.name)
	if node is CollisionShape:
		found.shapes.append(node.shape.get_class())
	if node is MeshInstance:
		found.placements += 1
		found.meshes[node.mesh.get_instance_id()] = true
		for surface in node.mesh.get_surface_count():
			describe_surface(node.mesh, surface, to_world, found)
	for child in node.get_children():
		describe(child, to_world, found)


func describe_surface(mesh, surface, to_world, found):
	var arrays = mesh.surface_get_arrays(surface)
	var points = arrays[Mesh.ARRAY_VERTEX]
	var colours = arrays[Mesh.ARRAY_COLOR]
	var indices = arrays[Mesh.ARRAY_INDEX]
	found.triangles += indices.size() / 3
	for index in indices:
		found.top = max(found.top, to_world.xform(points[index]).y)
		found.red += colours[index].r if colours else 1.0
	var material = mesh.surface_get_material(surface)
	if material and material.resource_name:
		var colour = material.albedo_color
		found.materials[material.resource_name] = [colour.r, colour.g, colour.b]


func _init():
	var all = {}
	var folder = Directory.new()
	folder.open("res://")
	folder.list_dir_begin(true)
	var file = folder.get_next()
	while file:
		if file.ends_with(".glb"):
			var found = {"nodes": [], "shapes": [], "placements": 0, "meshes": {}, "triangles": 0,
					"top": -INF, "red": 0.0, "materials": {}}
			var scene = load("res://" + file).instance()
			describe(scene, Transform(), found)
			scene.free()
			all[file.get_basename()] = found
		file = folder.get_next()
	print("FOUND ", to_json(all))
	quit()
