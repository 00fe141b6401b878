"""What work earns, as whole-number arithmetic on registry entries. The server and the audit both run it."""
