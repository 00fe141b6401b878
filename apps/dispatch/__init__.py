"""Finds work for whoever asks, or says why there is none."""
