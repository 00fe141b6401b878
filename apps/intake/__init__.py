"""How an answer becomes jobs for the gate. The site and a contributor's own computer follow the same rules."""
