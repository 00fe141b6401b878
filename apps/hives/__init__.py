"""Live apps: releases, the inbox, records, runs, sockets and Celery tasks."""
