"""Run by Blender: imports each file of a JSON list of jobs, saves its joints' positions, and exports it again."""

import json
import sys
from pathlib import Path

import bpy
import numpy
from io_anim_bvh import import_bvh

# Debian 12's add-ons are older than its numpy and its Python, and import no file at all without these.
numpy.bool = bool
import_bvh.open = lambda path, *_, **__: Path(path).open()  # noqa: SIM115

for job in json.loads(Path(sys.argv[-1]).read_text()):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, file = bpy.context.scene, job["file"]
    scene.render.fps = job["fps"]
    if file.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=file, global_scale=job["metres"])
    else:
        bpy.ops.import_scene.gltf(filepath=file)
    armature = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    first, poses = int(file.endswith(".bvh")), []
    scene.frame_start, scene.frame_end = first, first + job["frames"] - 1
    for frame in range(first, scene.frame_end + 1):
        scene.frame_set(frame)
        poses.append({bone.name: (armature.matrix_world @ bone.head)[:] for bone in armature.pose.bones})
    Path(file + ".json").write_text(json.dumps(poses))
    scene.frame_set(first)
    bpy.context.view_layer.objects.active = armature
    if file.endswith(".bvh"):
        bpy.ops.export_anim.bvh(filepath=file + ".again.bvh", frame_start=first, frame_end=scene.frame_end)
    else:
        bpy.ops.export_scene.gltf(filepath=file + ".again.glb")
        bpy.ops.export_scene.gltf(filepath=file + ".again.gltf", export_format="GLTF_SEPARATE")
    bpy.ops.export_scene.fbx(filepath=file + ".again.fbx", bake_anim_simplify_factor=0)
