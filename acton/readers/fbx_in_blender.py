"""Run by Blender, with its own Python: writes an FBX file's largest skeleton and its animations into a folder.

The arguments are the file, the folder, and the most coordinates allowed. `fbx` reads what is written.
"""

import json
import sys
from array import array
from pathlib import Path


def main(file: str, folder: str, most_numbers: str) -> None:
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=file, use_image_search=False)
    scene, armatures = bpy.context.scene, [each for each in bpy.data.objects if each.type == "ARMATURE"]
    if not armatures:
        raise ValueError("it has no skeleton")
    armature = max(armatures, key=lambda each: len(each.data.bones))
    for mesh in [each for each in bpy.data.objects if each.type == "MESH" and not each.children]:
        bpy.data.objects.remove(mesh)  # skinning it in every frame would take most of the time
    bones, waiting = [], [bone for bone in reversed(armature.pose.bones) if not bone.parent]
    while waiting:
        bones.append(waiting.pop())
        waiting += reversed(bones[-1].children)

    def write(name: str, frames: range) -> None:
        if 3 * len(frames) * len(bones) > int(most_numbers):
            raise ValueError("it is too long; split it")
        with Path(folder, name).open("wb") as out:
            for frame in frames:
                scene.frame_set(frame)
                for bone in bones:
                    place, (w, x, y, z), _ = (armature.matrix_world @ bone.matrix).decompose()
                    array("f", [x, y, z, w, *place]).tofile(out)

    # The importer makes an action for each take and object, and calls it OBJECT|TAKE.
    actions = [each for each in bpy.data.actions if each.name.startswith(armature.name + "|")]
    played, frames = armature.animation_data_create(), {}
    played.action, armature.data.pose_position = None, "REST"
    write("rest", range(1))
    armature.data.pose_position = "POSE"
    for number, action in enumerate(actions):
        played.action, (first, last) = action, map(round, action.frame_range)
        if getattr(action, "slots", None):  # since Blender 4.4
            played.action_slot = action.slots[0]
        write(str(number), range(first, last + 1))
        frames[action.name[len(armature.name) + 1 :]] = last + 1 - first
    names = [bone.name for bone in bones]
    parents = [names.index(bone.parent.name) if bone.parent else -1 for bone in bones]
    found = {"names": names, "parents": parents, "frames": frames, "skeletons": len(armatures)}
    found["fps"] = scene.render.fps / scene.render.fps_base
    Path(folder, "rig.json").write_text(json.dumps(found), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1 :])
