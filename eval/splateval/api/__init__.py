"""The functions that `import splateval` offers."""
