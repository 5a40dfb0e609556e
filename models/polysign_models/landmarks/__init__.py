"""Turns MediaPipe's landmark networks into the ONNX files that the tracker runs."""
