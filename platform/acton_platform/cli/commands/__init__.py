"""One module per command, holding a function of its name. Heavy imports go inside it, so that help is instant."""

SECTIONS = {
    "From recordings to tokens": ("inspect", "fit", "tokenize", "report", "lexicon"),
    "For animation": ("export", "retarget"),
    "Without a model": ("count",),
    "With a tokenizer": ("tag", "search", "align", "compose", "usage"),
    "With labelled actions": ("detect", "finetune", "segment"),
    "With a generator (fit method=lac_generator)": ("combine", "direction", "latents"),
    "Experiments": ("fetch", "sweep", "compare", "submit", "cluster"),
    "Housekeeping": ("cache",),
}
"""Every command, as `acton --help` lists them."""
