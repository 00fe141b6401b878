"""The registry's rules, and the audit that holds a site to them. It needs no Django and no private key."""
