"""The examples that end each command's help, and its entry in docs/commands.md: what it is for, then the line."""

EXAMPLES: dict[str, dict[str, str]] = {
    "inspect": {
        "See how a file is read, and draw some of its poses": "take.bvh --draw take.png",
        "Describe an array that states neither its rate nor its joints": "poses.npy fps=30 layout=coco17 --json",
        "Start an index.csv for a folder": "my_takes --write-index",
    },
    "fit": {
        "Learn actons from a folder": "my_takes --out model",
        "Choose the values of K, and give the arms and legs actons of their own": (
            "my_takes --out model 'lexicon.sizes=[20,50]' 'parts=[arms,legs]'"
        ),
        "Train the paper's method": "my_takes --out tan method=tan size=paper",
    },
    "tokenize": {
        "Write a row for each segment": "model my_takes --k 50 --out tokens.csv",
        "Write an ELAN document for each recording": "model my_takes --out 'elan/{name}.eaf'",
        "Draw named actons on a video": "model clip.mp4 --names names.csv --out labelled.mp4",
    },
    "report": {
        "Look at a video, with a model that is fitted on the spot": "clip.mp4 --out report.html",
        "Show a model's actons beside detected actions": "model my_takes --detections detections.csv --out report.html",
    },
    "lexicon": {
        "Check the lexicon of 50 actons": "model my_takes --k 50 --out actons.csv",
        "Compare it with a fit from another seed": "model my_takes --against model_1",
    },
    "export": {
        "Cut a clip out of a take": "take.bvh@2.5-4 --out kick.bvh",
        "Write a clip for each hit of a search": "my_takes --rows hits.csv --out 'clips/{name}_{row}.glb'",
        "Keep a video's poses": "clip.mp4 --out poses.npz",
    },
    "retarget": {
        "Put a motion on a character's rig": "walk.c3d hero.glb --out walk_as_hero.glb",
        "See a motion from the side, with a generator": "gen walk.bvh --view 90 --out side.gif",
    },
    "count": {
        "Count whatever repeats in a video": "clip.mp4 --out repetitions.csv --plot repetitions.png",
        "Count one movement, given an example of it": "my_takes --like take.bvh@2-4 --out repetitions.csv",
    },
    "search": {
        "Find where else two seconds of a take occur": "model take.bvh@2-4 my_takes --top 20 --out hits.csv",
        "Find each take's best hit, on either side": "model kick.bvh my_takes --per-take --mirror --out hits.csv",
        "Find a filmed movement in motion capture": "model clip.mp4@2-4 my_takes --out hits.csv",
    },
    "align": {
        "See where a pupil differs from the teacher": (
            "model teacher.bvh pupil.bvh@2- --out pairs.csv --animation both.gif"
        ),
    },
    "compose": {
        "Make a minute of new motion": "model my_takes --seconds 60 --out dance.bvh",
        "Dance some actons in order": "model my_takes --actons 3,17,3,8 --out phrase.gif",
        "Perform a table of tokens on a character": "model my_takes --tokens tokens.csv --rig hero.glb --out dance.glb",
    },
    "usage": {
        "Find the actons that differ between groups": "model my_takes --by group --k 30 --out usage.csv",
        "Plot the differences between two of them": "model my_takes --groups novice expert --plot usage.pdf",
    },
    "tag": {
        "Label the takes from the few that have a label in index.csv": "model my_takes --out tags.csv",
        "Sort takes that have no labels into eight groups": "model my_takes --groups 8 --out groups.csv",
    },
    "detect": {
        "Find the actions of segments.csv in the other recordings": "model my_takes --out detections.csv",
    },
    "finetune": {
        "Learn to label frames from segments.csv": "model my_takes --out tuned",
        "Train only the last layer, on a tenth of the labels": "model my_takes --out probed mode=probe labelled=0.1",
    },
    "segment": {
        "Label the actions in a new take": "tuned new_take.bvh --out actions.csv",
    },
    "combine": {
        "Wave while walking": "gen wave.bvh walk.bvh --out both.gif",
    },
    "direction": {
        "See what one direction does to the mean pose": "gen walk.bvh --number 3 --still --out direction3.gif",
    },
    "latents": {
        "See whether a generator tells motion from view": "gen my_takes --out latents.png",
    },
    "fetch": {
        "Get the model that finds poses in video": "pose-model",
        "Get the TAN paper's dataset": "aistpp",
    },
    "sweep": {
        "Make the TAN paper's tables on the generated corpus": "default",
        "Make one table on your own data, with three seeds": "table3 data=my_takes 'seeds=[0,1,2]'",
        "List the trials of your own sweep": "mine.yaml --dry-run",
    },
    "compare": {
        "Compare two sweeps with one variant": "table1 table3 --reference tan",
        "Write two metrics as a LaTeX table": "default --metrics nmi,f2 --k 50,100 --out table.tex",
    },
    "submit": {
        "Run a sweep on the local cluster": "table2 size=tiny",
        "Run it on another cluster, four trials to a GPU": (
            "table2 data=my_takes gpus=0.25 tracking_uri=http://mlflow:5000 --address http://head:8265"
        ),
    },
    "cluster": {
        "Start one": "start",
        "Stop it, and keep its runs": "stop",
    },
    "cache": {
        "Show the size and limit of each cache": "",
        "Delete the datasets that were fetched": "--clear datasets",
    },
}


def example_lines(command: str) -> list[str]:
    """As a shell script, with a comment above each example."""
    examples = [(f"# {purpose}.", f"acton {command} {words}".strip()) for purpose, words in EXAMPLES[command].items()]
    return [line for example in examples for line in example]
