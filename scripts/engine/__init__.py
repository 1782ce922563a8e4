"""Runs any recipe: plans a build, maps its steps over the rows, and reports."""
