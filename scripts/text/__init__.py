"""Small pure checks on text, shared by the recipes."""
