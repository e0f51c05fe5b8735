# The LAC appendix's Tables 1 to 5, label fractions, linear probes, and LAC as a tokenizer.
# One generator feeds the pre-trainings, and each of those several fine-tunings. Each is trained once.
include: [lac_generator, lac_labels, lac_views, lac_recognition, lac_tokens]
