"""The files that people upload to an app. apps/runtime/files.py says who may have one."""
