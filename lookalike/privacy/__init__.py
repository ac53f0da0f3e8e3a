"""Opt-outs and erasure, which reach into everything below."""
