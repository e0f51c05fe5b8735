"""Generated motion, written in other people's file formats and in the datasets' official layouts.

A file's writer takes (people, frames, joints, dims) with NaN for whoever is absent. A dataset's writer takes a
generated corpus, and gives back the takes that it wrote, under their new names and with class numbers as labels.
"""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from acton.corpora.corpus import Interval
from acton.datasets.smarthome import CROSS_VIEW_CLASSES
from acton.motion.geometry import core_point

LCRNET_ORDER = [
    *(
        f"{side}_{joint}"
        for joint in ("ankle", "knee", "hip", "wrist", "elbow", "shoulder")
        for side in ("right", "left")
    ),
    "head",
]


def as_kinect(recording):
    """(people, frames, 25, 3), three metres from the sensor."""

    def point(name):
        return core_point(recording.positions, recording.skeleton, name)

    hips, neck = ((point(f"left_{joint}") + point(f"right_{joint}")) / 2 for joint in ("hip", "shoulder"))
    joints = [hips, (hips + neck) / 2, (neck + point("head")) / 2, point("head")]
    tips = []
    for side in ("left", "right"):
        shoulder, elbow, wrist = (point(f"{side}_{joint}") for joint in ("shoulder", "elbow", "wrist"))
        joints += [shoulder, elbow, wrist, wrist + 0.2 * (wrist - elbow)]
        tips += [wrist + 0.5 * (wrist - elbow), wrist + 0.3 * (wrist - elbow)]
    for side in ("left", "right"):
        hip, knee, ankle = (point(f"{side}_{joint}") for joint in ("hip", "knee", "ankle"))
        joints += [hip, knee, ankle, ankle + 0.1 * (ankle - knee)]
    return np.stack([*joints, neck, *tips], axis=2) + np.array([0, -1, 3])


def as_lcrnet(recording):
    """(people, frames, 13, 2) in an image of 640 x 480."""
    body = np.stack([core_point(recording.positions, recording.skeleton, name) for name in LCRNET_ORDER], axis=2)
    return body[..., :2] * [200, -200] + [320, 440]


def present(people):
    """For each frame, (person, pose) of those who are in it."""
    return [
        [(at, pose) for at, pose in enumerate(frame) if not np.isnan(pose).all()] for frame in people.swapaxes(0, 1)
    ]


def write_pku(path, people):
    two = np.zeros((people.shape[1], 2, 25, 3))
    two[:, : len(people)] = np.nan_to_num(people.swapaxes(0, 1))
    np.savetxt(path, two.reshape(-1, 150), fmt="%.7g")
    return path


def write_ntu(path, people):
    lines = [people.shape[1]]
    for frame in present(people):
        lines.append(len(frame))
        for person, pose in frame:
            lines += [f"{72057594037931101 + person} 0 1 1 1 1 0 0.02 0.05 2", 25]
            lines += [f"{x:.7g} {y:.7g} {z:.7g} 277.4 191.8 1036.2 519.1 -0.2 0.05 0.96 -0.1 2" for x, y, z in pose]
    path.write_text("".join(f"{line}\r\n" for line in lines), newline="")
    return path


def write_lcrnet(path, people):
    frames = [[{"cumscore": 5.0, "pose2d": pose.T.ravel().tolist()} for _, pose in frame] for frame in present(people)]
    path.write_text(json.dumps({"njts": 13, "K": 20, "frames": frames}))
    return path


def write_mmpose(path, people, names=None):
    frames = [
        {
            "frame_id": number,
            "instances": [{"keypoints": pose.tolist(), "keypoint_scores": [0.9] * len(pose)} for _, pose in frame],
        }
        for number, frame in enumerate(present(people), 1)
    ]
    meta = {"dataset_name": "coco", "keypoint_id2name": dict(enumerate(names or ()))}
    path.write_text(json.dumps({"meta_info": meta, "instance_info": frames}))
    return path


def write_openpose(folder, people):
    folder.mkdir(parents=True)
    for number, frame in enumerate(present(people)):
        scored = [np.nan_to_num(np.c_[pose, 0.9 + 0 * pose[:, 0]]) for _, pose in frame]
        stored = {"version": 1.3, "people": [{"pose_keypoints_2d": pose.ravel().tolist()} for pose in scored]}
        (folder / f"video_{number:012}_keypoints.json").write_text(json.dumps(stored))
    return folder


def renamed(corpus, name_of, label_of):
    """`label_of` takes a class's number, counted from 0."""
    classes = sorted({interval.label for take in corpus for interval in take.intervals})
    return [
        replace(
            take,
            recording=replace(take.recording, name=name_of(number, take)),
            intervals=tuple(
                Interval(start, end, label_of(classes.index(label))) for start, end, label in take.intervals
            ),
        )
        for number, take in enumerate(corpus)
    ]


def write_pku_mmd_folder(corpus, folder):
    """The corpus's split is the cross-subject one. Views go round L, M, R, and cross-view tests on M."""
    takes = renamed(corpus, lambda number, _: f"{number + 2:04}-{'LMR'[number % 3]}", lambda kind: str(kind + 1))
    skeletons, labels = folder / "Data/PKU_Skeleton_Renew", folder / "Label/Train_Label_PKU_final"
    for made in (skeletons, labels, folder / "Split"):
        made.mkdir(parents=True)
    for take in takes:
        write_pku(skeletons / f"{take.name}.txt", as_kinect(take.recording))
        (labels / f"{take.name}.txt").write_text("".join(f"{i.label},{i.start},{i.end},1\n" for i in take.intervals))
    for name, is_test in {"subject": lambda t: t.split == "test", "view": lambda t: t.name.endswith("M")}.items():
        train, test = ("".join(f"{t.name}, " for t in takes if is_test(t) == wanted) for wanted in (False, True))
        (folder / f"Split/cross-{name}.txt").write_text(f"Training videos: \n{train}\nValidataion videos: \n{test}\n")
    return takes


def write_annotations(path, takes, in_seconds=False):
    videos = {}
    for take in takes:
        unit = take.recording.fps if in_seconds else 1
        videos[take.name] = {
            "subset": "testing" if take.split == "test" else "training",
            "duration": take.recording.frames / unit,
            "actions": [[int(label.lstrip("c")), start / unit, end / unit] for start, end, label in take.intervals],
        }
    path.write_text(json.dumps(videos))


def write_tsu_folder(corpus, folder):
    subjects = sorted({take.subject for take in corpus})
    takes = renamed(corpus, lambda number, take: f"P{subjects.index(take.subject) + 2:02}T{number:02}C01", str)
    (folder / "Skeleton").mkdir(parents=True)
    for take in takes:
        write_lcrnet(folder / "Skeleton" / f"results_{take.name}_lcrnet+v3d.json", as_lcrnet(take.recording))
    write_annotations(folder / "smarthome_CS_51.json", takes)
    by_view = [replace(take, split="test" if number % 3 == 1 else "train") for number, take in enumerate(takes)]
    write_annotations(folder / "smarthome_CV_51.json", by_view)
    return takes


def write_charades_folder(corpus, folder, as_csv=False):
    takes = renamed(corpus, lambda number, _: f"V{number:04}", "c{:03}".format)
    (folder / "poses").mkdir(parents=True)
    for take in takes:
        write_lcrnet(folder / "poses" / f"{take.name}.json", as_lcrnet(take.recording))
    if not as_csv:
        write_annotations(folder / "charades.json", takes, in_seconds=True)
        return takes
    for split in ("train", "test"):
        rows = [
            {
                "id": take.name,
                "subject": take.subject,
                "script": "A person dances; then, stops.",
                "actions": ";".join(
                    f"{label} {start / fps:.2f} {end / fps:.2f}" for start, end, label in take.intervals
                ),
                "length": take.recording.frames / fps,
            }
            for take in takes
            if take.split == split and (fps := take.recording.fps)
        ]
        pd.DataFrame(rows).to_csv(folder / f"Charades_v1_{split}.csv", index=False)
    return takes


def trimmed(corpus, subjects, name_of):
    """A take for each interval. `subjects` has each split's numbers for performers, and `name_of` gives the name and
    the label from the clip's number, its performer's and its class's."""
    classes = sorted({interval.label for take in corpus for interval in take.intervals})
    performers = sorted({take.subject for take in corpus})
    clips = []
    for take in corpus:
        numbers = subjects[take.split]
        for start, end, kind in take.intervals:
            subject = numbers[performers.index(take.subject) % len(numbers)]
            name, label = name_of(len(clips), subject, classes.index(kind))
            recording = replace(take.recording, name=name, positions=take.recording.positions[:, start:end])
            clips.append(replace(take, recording=recording, label=label, intervals=()))
    return clips


def write_ntu_folder(corpus, folder, extended=False):
    """The corpus's split is the cross-subject one. Cameras go round, as do set-ups, of which `extended` has 120's."""
    setups = (1, 2, 18, 19) if extended else (1, 2)

    def name_of(number, subject, kind):
        setup, label = setups[number % len(setups)], f"A{kind + 1:03}"
        return f"S{setup:03}C{number % 3 + 1:03}P{subject:03}R{number // 6 + 1:03}{label}", label

    clips = trimmed(corpus, {"train": (1, 2, 4, 5, 8, 9, 13), "test": (3, 6, 7, 10, 11)}, name_of)
    for clip in clips:
        archive = folder / ("nturgb+d_skeletons" if clip.name < "S018" else "nturgb+d_skeletons120")
        archive.mkdir(parents=True, exist_ok=True)
        write_ntu(archive / f"{clip.name}.skeleton", as_kinect(clip.recording))
    return clips


def write_smarthome_folder(corpus, folder):
    """The corpus's split is the cross-subject one. Cameras go round 1, 2, 3, 5; class 0 is in no other split."""
    labels = ["Cook.Stir", *sorted(CROSS_VIEW_CLASSES)]

    def name_of(number, subject, kind):
        label = labels[kind % len(labels)]
        return f"{label}_p{subject:02}_r{number:02}_v01_c{(1, 2, 3, 5)[number % 4]:02}", label

    clips = trimmed(corpus, {"train": (3, 4, 6, 7, 9, 12, 13), "test": (2, 10, 11, 14, 16)}, name_of)
    (folder / "json").mkdir(parents=True)
    for clip in clips:
        write_lcrnet(folder / "json" / f"{clip.name}.json", as_lcrnet(clip.recording))
    return clips
