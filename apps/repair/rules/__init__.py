"""The rules of a repair run. They do no I/O: a driver answers their cards and carries out their wants."""
