"""The server's Hive without its database: routing, access rules, the store, timers and feeds.

The gate runs it in memory and live Hives run it on the database, so examples test the real rules.
"""
