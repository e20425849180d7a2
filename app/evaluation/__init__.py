"""Measure how well each strategy finds the evidence for a set of questions."""
