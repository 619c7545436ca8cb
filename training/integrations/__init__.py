"""For other libraries: the parts of `training.sb3`, and a checkpoint as a plain module or as ONNX."""
