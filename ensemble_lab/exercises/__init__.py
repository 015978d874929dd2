"""The exercises: one module for each notebook, named like it without its number.

These modules hold the reference answers. If you are taking the course, try the hints first.
"""
