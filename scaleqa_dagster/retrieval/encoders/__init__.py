"""Text to vectors: static models, and transformers in PyTorch or as ONNX."""
